// Three dimensions in double, on the CPU.
#include "harness/adapters.hpp"
#include "harness/fixed_vectors.hpp"
#include "typed/fields.hpp"
#include "typed/views.hpp"

namespace testing {
namespace {

using G = fp::Grid<3, double, WidestCpu>;

const bool registered = register_grid<G, fp::GaussSeidel, fp::Jacobi, fp::ConjugateGradient<fp::Multigrid>>();

TEST_CASE_TEMPLATE_INVOKE(fields, G);
TEST_CASE_TEMPLATE_INVOKE(views, G);

}  // namespace
}  // namespace testing
