// Small cases with known answers, each of which has tripped up solvers of this kind.
#include <algorithm>
#include <numbers>

#include "harness/checks.hpp"
#include "harness/oracle.hpp"

namespace testing {
namespace {

using std::numbers::pi;

const Mesh four_cells = Mesh::cube(1, 4);

// Against values worked out by hand, within what the default tolerance allows.
void check_solution(const Setup& setup, const Problem& problem, const Values& expected) {
  const Values p = setup.poisson(problem)->after(Values(expected.size()));
  CHECK(distance(p, expected) <= dense_poisson(problem, 0).bound(setup));
}

// `digits` is half a unit in the last place of `expected`, where that is rounded.
Values check_steps(const Setup& setup, const Problem& problem, Scheme scheme, const Values& start, const Call& call,
                   Index cell, double expected, double digits = 0) {
  const Values u = setup.diffusion(problem, scheme)->after(start, call);
  CHECK(std::abs(u[cell] - expected) <= digits + dense_steps(problem, scheme, start, call).bound(setup));
  return u;
}

TEST_CASE("an insulated Poisson problem has a zero-mean answer, or an error that gives its imbalance") {
  for_each_setup(1, [](const Setup& setup) {
    const Values answer{-1 / 8., -1 / 16., 1 / 16., 1 / 8.};
    check_solution(setup, {.mesh = four_cells, .source = Values{-1, -1, 1, 1}}, answer);
    check_solution(setup, {.mesh = four_cells, .source = Values{0, 0, 2, 2}, .remove_mean = true}, answer);
    const auto unsolvable = setup.poisson({.mesh = four_cells, .source = 1});
    CHECK_ERROR("imbalance is 1 ", unsolvable->after(answer));
    CHECK(same_bits(unsolvable->get(), answer));
  });
}

TEST_CASE("prime sizes converge, in about as many cycles as powers of two") {
  for_each_setup(2, [](const Setup& setup) {
    if (!setup.on_host && !setup.multigrid()) return;
    Problem problem{.mesh = {2, {37, 53, 1}},
                    .source = [](const Point& x) { return std::sin(pi * x[0]) * std::sin(pi * x[1]); }};
    const auto poisson = setup.poisson(problem.enclose({Kind::dirichlet}));
    const Index cycles = poisson->run({}).iterations;
    // f is the lowest mode, so the relative error is at most the relative residual; |p| is 22 times the centre.
    CHECK(std::abs(poisson->get()[18 + 37 * 26] - 0.0506832320) <= 5e-11 + 22 * 0.0507 * setup.tolerance());
    problem.mesh.cells = {32, 64, 1};
    if (setup.multigrid()) CHECK(2 * cycles <= 3 * setup.poisson(problem)->run({}).iterations);
  });
}

TEST_CASE("cells a hundred times wider than tall converge on default settings") {
  for_each_setup(2, [](const Setup& setup) {
    if (setup.stationary() || (!setup.on_host && !setup.multigrid())) return;  // they would need 10^7 sweeps
    const Problem problem{
        .mesh = {2, {32, 32, 1}, {1, 0.01, 1}}, .source = 1, .sides = {{Kind::dirichlet}, {Kind::dirichlet}}};
    const Values exact = problem.mesh.tabulate([](const Point& x) { return x[0] * (1 - x[0]) / 2 + 1 / 8192.; });
    // |f| = 32, and the least eigenvalue is above 9.
    CHECK(distance(setup.poisson(problem)->after(Values(1024)), exact) <= 32 * setup.tolerance() / 9);
  });
}

TEST_CASE("float succeeds by default where its residual cannot reach the tolerance, and refuses one that is given") {
  for_each_setup(2, [](const Setup& setup) {
    if (!setup.single || setup.stationary()) return;
    Problem problem{.mesh = Mesh::cube(2, 128), .source = 1};
    const auto poisson = setup.poisson(problem.enclose({Kind::dirichlet}));
    const Report report = poisson->run({});
    CHECK(std::abs(largest(poisson->get()) - 0.07367) <= 5e-6);
    CHECK(report.residual > 5e-5);  // the exact answer, rounded, has 8e-5

    problem.stopping = {.tolerance = 1e-10, .max_iterations = 4 * report.iterations};
    CHECK_ERROR("stalled", setup.poisson(problem)->run({}));
  });
}

TEST_CASE("with nothing left to solve, there are no iterations and no NaN") {
  for_each_setup(1, [](const Setup& setup) {
    for (const double f : {0.0, 1.0}) {
      const Values answer = scaled(f, {1 / 16., 1 / 8., 1 / 8., 1 / 16.});
      const auto poisson = setup.poisson(Problem{.mesh = four_cells, .source = f}.enclose({Kind::dirichlet}));
      poisson->set(answer);
      const Report report = poisson->run({});
      CHECK(report.iterations == 0);
      CHECK(report.residual == 0);
      CHECK(distance(poisson->get(), answer) == 0);
    }
  });
}

TEST_CASE("tiny SI values diffuse in the same ratios as values near 1") {
  for_each_setup(1, [](const Setup& setup) {
    const auto diffusion =
        setup.diffusion({.mesh = {1, {4, 1, 1}, {4e-6, 1, 1}}, .coefficient = 1e-18}, Scheme::backward_euler);
    const Values ratios = scaled(1e20, diffusion->after({1e-20, 0, 0, 0}, {1e6}));
    CHECK(distance(ratios, scaled(1 / 21., {13, 5, 2, 1})) <= std::sqrt(2) * setup.tolerance());
  });
}

TEST_CASE("a ripple on a large background decays as it does without it") {
  for_each_setup(1, [](const Setup& setup) {
    if (setup.single) return;
    const Mesh mesh = Mesh::cube(1, 16);
    const Values start = mesh.tabulate([](const Point& x) { return 300 + 0.001 * std::cos(pi * x[0]); });
    const Values end = setup.diffusion({.mesh = mesh}, Scheme::backward_euler)->after(start, {0.001, 100});
    CHECK(std::abs((end[0] - 300) / (start[0] - 300) - 0.3757) <= 5e-5);
  });
}

TEST_CASE("Crank-Nicolson rings on a spike, unclipped, and the damped schemes do not") {
  for_each_setup(1, [](const Setup& setup) {
    const Problem problem{.mesh = {1, {5, 1, 1}, {5, 1, 1}}};
    const Values spike{0, 0, 1, 0, 0};
    const Values ringing = check_steps(setup, problem, Scheme::crank_nicolson, spike, {10}, 2, -0.456954, 5e-7);
    CHECK(std::abs(sum(ringing) - 1) <= 5 * setup.epsilon());
    check_steps(setup, problem, Scheme::backward_euler, spike, {10}, 2, 0.237750, 5e-7);
    check_steps(setup, problem, Scheme::backward_euler, spike, {5, 2}, 2, 0.207491, 5e-7);
    CHECK(std::ranges::min(setup.diffusion(problem, Scheme::tr_bdf2)->after(spike, {10})) > 0);
  });
}

TEST_CASE("layers conduct in series, and come to rest at the mean by capacity") {
  for_each_setup(1, [](const Setup& setup) {
    Problem problem{.mesh = four_cells, .coefficient = Values{1, 1, 100, 100}, .capacity = Values{1, 1, 3, 3}};
    const auto diffusion = setup.diffusion(problem, Scheme::backward_euler);
    diffusion->set({100, 100, 0, 0});
    for (int n = 1; n <= 6; ++n) {
      diffusion->run({20});
      CHECK(std::abs(dot(problem.capacity.cells, diffusion->get()) - 200) <= 3 * n * 200 * setup.epsilon());
    }
    CHECK(distance(diffusion->get(), Values(4, 25)) <= 25 * setup.tolerance());

    problem.sides[0] = {Kind::dirichlet, 0}, problem.sides[1] = {Kind::dirichlet, 1};
    check_solution(setup, problem, scaled(1 / 101., {25, 75, 100.25, 100.75}));
    // A gradient at a wall drives the flux of the layer there.
    problem.sides[1] = {Kind::neumann, 0.02};
    check_solution(setup, problem, {0.25, 0.75, 1.0025, 1.0075});
    problem.coefficient = Values{1, 1, 1, 100};
    check_solution(setup, problem, {0.25, 0.75, 1.25, 1.5025});
  });
}

TEST_CASE("a flux is inward on both sides, and is not a gradient") {
  for_each_setup(1, [](const Setup& setup) {
    const auto between = [](const Side& left, const Side& right) {
      return Problem{.mesh = four_cells, .coefficient = 2, .sides = {left, right}};
    };
    check_solution(setup, between({Kind::flux, 3}, {Kind::dirichlet}), {1.3125, 0.9375, 0.5625, 0.1875});
    check_solution(setup, between({Kind::dirichlet}, {Kind::flux, 3}), {0.1875, 0.5625, 0.9375, 1.3125});
    check_solution(setup, between({Kind::neumann, 1.5}, {Kind::dirichlet}), {1.3125, 0.9375, 0.5625, 0.1875});
    check_solution(setup, between({Kind::dirichlet, 100}, {Kind::convective, 10, 4}), {92.5, 77.5, 62.5, 47.5});
  });
}

TEST_CASE("boundary values are read at each stage's own time") {
  for_each_setup(1, [](const Setup& setup) {
    Problem problem{.mesh = Mesh::cube(1, 8), .source = 1};
    problem.enclose({Kind::dirichlet, [](const Point& /*x*/, double t) { return t; }});
    for (const Scheme scheme : implicit_schemes) check_steps(setup, problem, scheme, Values(8), {0.1, 10, 0}, 0, 1);
  });
}

TEST_CASE("a line of a million cells, beyond any launch limit along z, is stepped in full") {
  for_each_grid_type([](const Setup& setup) {
    if (setup.dim != 3 || !setup.single) return;
    const auto diffusion =
        setup.diffusion({.mesh = {3, {2, 2, 1000000}, {2, 2, 1e6}}, .source = 1}, Scheme::forward_euler);
    diffusion->run({0.1});
    CHECK(distance(diffusion->get(), setup.rounded(Values(4000000, 0.1))) == 0);
  });
}

TEST_CASE("an explicit step past the stability limit is refused, with the limit") {
  for_each_grid_type([](const Setup& setup) {
    if (setup.dim != 2) return;
    Problem problem{.mesh = Mesh::cube(2, 8)};
    Values checkerboard(64);
    for (Index n = 0; n < 64; ++n) checkerboard[n] = (n + n / 8) % 2 == 0 ? 1 : -1;
    const auto diffusion = setup.diffusion(problem, Scheme::forward_euler);
    CHECK_ERROR("stability limit of 0.00390625", diffusion->after(checkerboard, {0.005}));
    CHECK(same_bits(diffusion->get(), checkerboard));
    CHECK(largest(diffusion->after(checkerboard, {0.0039, 100})) < 0.01);

    problem.allow_unstable = true;
    const auto reckless = setup.diffusion(problem, Scheme::forward_euler);
    CHECK(largest(reckless->after(checkerboard, {0.005, 100})) > 1e16);
    CHECK_ERROR("has overflowed", reckless->after(checkerboard, {0.005, 2000}));
  });
}

}  // namespace
}  // namespace testing
