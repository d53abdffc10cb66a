// One dimension in double, on the device.
#include "harness/adapters.hpp"

namespace testing {
namespace {

using G = fp::Grid<1, double, fp::Cuda>;

const bool registered = register_grid<G, fp::Thomas, fp::ConjugateGradient<fp::RedBlackGaussSeidel>>();

}  // namespace
}  // namespace testing
