// Random grids, coefficients and boundaries, against a dense solve of the same discrete problem.
#include "harness/checks.hpp"
#include "harness/oracle.hpp"
#include "harness/random.hpp"

namespace testing {
namespace {

void for_each_seed(const std::function<void(const Setup&, Random&, const Mesh&)>& body, int on_host, int on_device) {
  for_each_setup([&](const Setup& setup) {
    for (int seed = 0; seed < (setup.on_host ? on_host : on_device); ++seed) {
      Random random(setup, seed);
      const Mesh mesh = random.mesh(setup.dim, setup.on_host ? 80 : setup.stationary() ? 8 : 30);
      INFO("seed ", seed, ": ", mesh.cells[0], " x ", mesh.cells[1], " x ", mesh.cells[2]);
      body(setup, random, mesh);
    }
  });
}

void check_poisson(const Setup& setup, Equation& poisson, const Problem& problem, const Values& guess) {
  const Reference reference = dense_poisson(problem, 0.3);
  poisson.set(guess);
  const Report report = poisson.run({.time = 0.3});
  CHECK(distance(poisson.get(), reference.values) <= reference.bound(setup));
  CHECK(setup.solver.starts_with(report.solver));
  CHECK(report.residual >= 0);
  if (!setup.single) CHECK(report.residual <= setup.tolerance());
}

void check_steps(const Setup& setup, Equation& diffusion, const Problem& problem, Scheme scheme, Random& random) {
  const bool is_explicit = scheme == Scheme::forward_euler;
  const Call call{stable_step(problem.mesh) * (is_explicit ? 1 : random.between(0.1, 40)), is_explicit ? 15 : 2, 0.3};
  const Values start = random.values(problem.mesh.count());
  const Reference reference = dense_steps(problem, scheme, start, call);
  INFO(std::string(name_of(scheme)));
  CHECK(distance(diffusion.after(start, call), reference.values) <= reference.bound(setup));
}

Problem solvable(Problem problem) {
  problem.remove_mean = true;
  return problem;
}

TEST_CASE("a Poisson solve agrees with a dense one, from any first guess") {
  for_each_seed(
      [](const Setup& setup, Random& random, const Mesh& mesh) {
        const Problem problem = solvable(random.scalar_problem(mesh, random.below(2) == 0));
        const double guess = std::array{0.0, 1.0, 1e6}[random.below(3)];
        check_poisson(setup, *setup.poisson(problem), problem, scaled(guess, random.values(mesh.count())));
      },
      40, 10);
}

TEST_CASE("a direct solve reaches round-off from a first guess that an iteration would accept") {
  for_each_setup([](const Setup& setup) {
    if (!setup.direct()) return;
    const Problem problem{.mesh = Mesh::cube(1, 2), .decay = 100, .source = 100, .sides = {{Kind::dirichlet, 1}}};
    check_poisson(setup, *setup.poisson(problem), problem, Values(2, 1 + setup.tolerance() / 2));
  });
}

TEST_CASE("each integrator's steps agree with dense ones") {
  for_each_seed(
      [](const Setup& setup, Random& random, const Mesh& mesh) {
        for (const Scheme scheme : all_schemes) {
          const Problem problem = random.scalar_problem(mesh, random.below(2) == 0);
          check_steps(setup, *setup.diffusion(problem, scheme), problem, scheme, random);
        }
      },
      12, 3);
}

TEST_CASE("after its setters, and with a new dt, an equation solves the new problem") {
  for_each_seed(
      [](const Setup& setup, Random& random, const Mesh& mesh) {
        const Problem first = solvable(random.scalar_problem(mesh, random.below(2) == 0));
        const Scheme scheme = all_schemes[random.below(4)];
        const auto diffusion = setup.diffusion(first, scheme);
        const auto poisson = setup.poisson(first);
        for (int change = 0; change < 3; ++change) {
          Problem next = change == 0 ? first : solvable(random.scalar_problem(mesh, random.below(2) == 0));
          next.capacity = first.capacity, next.decay = first.decay;
          if (change > 0) diffusion->replace(next), poisson->replace(next);
          check_steps(setup, *diffusion, next, scheme, random);
          check_poisson(setup, *poisson, next, poisson->get());
        }
      },
      10, 2);
}

TEST_CASE("a copy of an equation outlives its original") {
  for_each_seed(
      [](const Setup& setup, Random& random, const Mesh& mesh) {
        const Problem problem = solvable(random.scalar_problem(mesh, true));
        check_poisson(setup, *setup.copied_poisson(problem), problem, random.values(mesh.count()));
      },
      3, 2);
}

}  // namespace
}  // namespace testing
