// Three dimensions in float, on the device.
#include "harness/adapters.hpp"
#include "typed/fields.hpp"

namespace testing {
namespace {

using G = fp::Grid<3, float, fp::Cuda>;

const bool registered = register_grid<G, fp::Jacobi, fp::ConjugateGradient<>>();

TEST_CASE_TEMPLATE_INVOKE(fields, G);

TEST_CASE("the device is spelt as the documentation shows it") {
  using Gpu = fp::Grid<3, float, fp::Cuda>;
  Gpu gpu_grid({.cells = {4, 3, 2}});
  fp::Diffusion<Gpu, fp::BackwardEuler<fp::RedBlackGaussSeidel>> smoke(gpu_grid, {.coefficient = 1e-4});
  fp::Field dye(gpu_grid, [](double x, double /*y*/, double /*z*/) { return x < 0.25 ? 1 : 0; });
  smoke.step(dye, 10);
  CHECK(fp::sample(dye, {0.375, 0.5, 0.5}) > 0.01);
  CHECK(fp::integral(dye) == doctest::Approx(0.25).scale(0).epsilon(1e-6));
}

}  // namespace
}  // namespace testing
