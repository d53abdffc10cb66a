// Three dimensions in float, on the CPU.
#include "harness/adapters.hpp"
#include "harness/fixed_vectors.hpp"

namespace testing {
namespace {

using G = fp::Grid<3, float, WidestCpu>;

const bool registered = register_grid<G, fp::RedBlackGaussSeidel, fp::ConjugateGradient<fp::GaussSeidel>,
                                      fp::ConjugateGradient<fp::RedBlackGaussSeidel>>();

}  // namespace
}  // namespace testing
