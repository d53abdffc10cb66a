// Two dimensions in double, on the device.
#include "harness/adapters.hpp"
#include "typed/fields.hpp"
#include "typed/views.hpp"

namespace testing {
namespace {

using G = fp::Grid<2, double, fp::Cuda>;

const bool registered = register_grid<G, fp::RedBlackGaussSeidel, fp::ConjugateGradient<fp::Multigrid>>();

TEST_CASE_TEMPLATE_INVOKE(fields, G);
TEST_CASE_TEMPLATE_INVOKE(views, G);

}  // namespace
}  // namespace testing
