// Two dimensions in float, on the CPU.
#include "harness/adapters.hpp"
#include "typed/fields.hpp"

namespace testing {
namespace {

using G = fp::Grid<2, float, LeanCpu>;

const bool registered = register_grid<G, fp::GaussSeidel, fp::ConjugateGradient<>,
                                      fp::ConjugateGradient<fp::GaussSeidel>, fp::ConjugateGradient<fp::Multigrid>>();

TEST_CASE_TEMPLATE_INVOKE(fields, G);

}  // namespace
}  // namespace testing
