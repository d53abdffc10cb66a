// One dimension in float, on the CPU.
#include "harness/adapters.hpp"
#include "typed/fields.hpp"
#include "typed/views.hpp"

namespace testing {
namespace {

using G = fp::Grid<1, float, LeanCpu>;

const bool registered = register_grid<G, fp::Thomas, fp::GaussSeidel>();

TEST_CASE_TEMPLATE_INVOKE(fields, G);
TEST_CASE_TEMPLATE_INVOKE(views, G);

}  // namespace
}  // namespace testing
