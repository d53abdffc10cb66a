// Problems on which a small residual hides a large error, or round-off looks like failure.
#include "harness/checks.hpp"
#include "harness/oracle.hpp"

namespace testing {
namespace {

// Long along x, and two cells thick.
Mesh bar(int dim, Index n) { return {dim, {n, dim > 1 ? 2 : 1, dim > 2 ? 2 : 1}, {1, 2.0 / n, 2.0 / n}}; }

TEST_CASE("a faint source on a high boundary value still raises the solution") {
  for_each_setup([](const Setup& setup) {
    if (!setup.on_host && setup.stationary()) return;
    // |f| is a hundredth of the default tolerance beside the boundary's share of the right-hand side.
    const double f = 2e3 * setup.tolerance(), n = 32;
    const Problem problem{
        .mesh = bar(setup.dim, 32), .source = f, .sides = {{Kind::dirichlet, 300}, {Kind::dirichlet, 300}}};
    const Values exact =
        problem.mesh.tabulate([&](const Point& x) { return 300 + f * (x[0] * (1 - x[0]) / 2 + 1 / (8 * n * n)); });
    for (const double guess : {0, 300})
      CHECK(distance(setup.poisson(problem)->after(Values(exact.size(), guess)), exact) <=
            1e-4 * f + 2 * 300 * setup.epsilon());
  });
}

TEST_CASE("a boundary value reaches through layers that differ a millionfold") {
  for_each_setup([](const Setup& setup) {
    if (setup.stationary()) return;  // they would need 10^8 sweeps
    const Problem problem{.mesh = bar(setup.dim, 16),
                          .coefficient = [](const Point& x) { return static_cast<int>(4 * x[0]) % 2 == 0 ? 1e6 : 1; },
                          .sides = {{Kind::dirichlet, 1}}};
    const Values ones(problem.mesh.count(), 1);
    CHECK(distance(setup.poisson(problem)->after(Values(ones.size())), ones) <= 1e-4);
  });
}

TEST_CASE("a source that a coefficient of zero seals in is an error") {
  for_each_setup([](const Setup& setup) {
    Problem problem{.mesh = bar(setup.dim, 8),
                    .coefficient = [](const Point& x) { return x[0] > 0.4 && x[0] < 0.5 ? 0 : 1; },
                    .sides = {{Kind::dirichlet, 0}, {Kind::flux, 1}}};
    const auto poisson = setup.poisson(problem);
    CHECK_ERROR("solution", poisson->run({}));
    CHECK(largest(poisson->get()) == 0);
  });
}

TEST_CASE("a singular problem with an inclusion converges when its right-hand side is nearly all mean") {
  for_each_setup([](const Setup& setup) {
    if (setup.stationary()) return;
    Problem problem{.mesh = Mesh::cube(setup.dim, 5),
                    .coefficient = [](const Point& x) { return x[0] < 0.4 ? 100 : 1; },
                    .source = 100,
                    .sides = {{Kind::flux, 0.1}},
                    .remove_mean = true};
    problem.mesh.size[0] = 10;
    const Values p = setup.poisson(problem)->after(Values(problem.mesh.count()));
    problem.source = 0;
    const Reference reference = dense_poisson(problem, 0);
    // One rounding of f is relative to 100, ten thousand times the mean that the flux brings.
    CHECK(distance(p, reference.values) <= reference.bound(setup) + 1e4 * setup.epsilon() * largest(reference.values));
  });
}

TEST_CASE("a field decays to nothing with no error") {
  for_each_grid_type([](const Setup& setup) {
    Problem problem{.mesh = Mesh::cube(setup.dim, 3)};
    const auto diffusion = setup.diffusion(problem.enclose({Kind::dirichlet}), Scheme::backward_euler);
    // Each step divides it by about ten or more.
    const Values u = diffusion->after(Values(problem.mesh.count(), setup.single ? 1e-25 : 1e-285), {1, 30});
    CHECK(largest(u) < (setup.single ? 1e-36 : 1e-298));
  });
}

TEST_CASE("a coefficient may start from next to nothing") {
  for_each_grid_type([](const Setup& setup) {
    const Problem problem{.mesh = Mesh::cube(setup.dim, 3),
                          .coefficient = [](const Point& /*x*/, double t) { return t < 0.5 ? 1e-36 : 1; },
                          .sides = {{Kind::dirichlet, 1}}};
    const Values start(problem.mesh.count(), 2);
    const Call call{0.2, 4, 0};
    const Reference reference = dense_steps(problem, Scheme::backward_euler, start, call);
    CHECK(distance(setup.diffusion(problem, Scheme::backward_euler)->after(start, call), reference.values) <=
          reference.bound(setup));
  });
}

TEST_CASE("a right-hand side of zero is solvable in a closed box") {
  for_each_setup([](const Setup& setup) {
    const Problem problem{.mesh = Mesh::cube(setup.dim, 3)};
    CHECK(largest(setup.poisson(problem)->after(Values(problem.mesh.count(), 7))) == 0);
  });
}

}  // namespace
}  // namespace testing
