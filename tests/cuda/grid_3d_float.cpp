// Three dimensions in float, on the device.
#include "harness/adapters.hpp"
#include "typed/fields.hpp"

namespace testing {
namespace {

using G = fp::Grid<3, float, fp::Cuda>;

const bool registered = register_grid<G, fp::Jacobi, fp::ConjugateGradient<>>();

TEST_CASE_TEMPLATE_INVOKE(fields, G);

}  // namespace
}  // namespace testing
