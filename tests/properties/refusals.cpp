// No wrong answer passes quietly: bad input and failed solves throw, name the cause, and leave the field as it was.
#include "harness/checks.hpp"
#include "harness/oracle.hpp"
#include "harness/random.hpp"

namespace testing {
namespace {

Problem cold_box(const Setup& setup, Index n = 4) {
  return Problem{.mesh = Mesh::cube(setup.dim, n), .source = 1}.enclose({Kind::dirichlet});
}

void check_refused(Equation& equation, const Values& start, const Call& call, const std::string& words) {
  equation.set(start);
  const Values before = equation.get();
  CHECK_ERROR(words, equation.run(call));
  CHECK(same_bits(equation.get(), before));
}

TEST_CASE("a coefficient or boundary value out of range is refused, with its name and place") {
  for_each_grid_type([](const Setup& setup) {
    const Mesh mesh = Mesh::cube(setup.dim, 4);
    const auto refused = [&](const std::string& words, Problem problem) {
      problem.mesh = mesh;
      CHECK_ERROR(words, setup.diffusion(problem, Scheme::backward_euler));
    };
    const auto with_one = [&](double value) {
      Values values(mesh.count(), 1);
      values[1] = value;
      return values;
    };
    refused("the coefficient is -1; it must be finite and not negative", {.coefficient = -1});
    refused("the coefficient is -2 at (0.375", {.coefficient = with_one(-2)});
    refused("the coefficient is nan at (0.375", {.coefficient = with_one(not_a_number)});
    refused("the capacity is 0; it must be finite and positive", {.capacity = 0});
    refused("the capacity is 0 at (0.875", {.capacity = [](const Point& x) { return x[0] < 0.8 ? 1 : 0; }});
    refused("the decay is -0.5", {.decay = -0.5});
    refused("the source is inf at (0.375", {.source = with_one(infinity)});
    refused("the boundary value on x_max is nan", {.sides = {{}, {Kind::dirichlet, not_a_number}}});
    refused("the transfer coefficient on x_min is -3", {.sides = {{Kind::convective, 0, -3}}});
    if (setup.dim < 3) refused("has no such side", {.sides = {{}, {}, {}, {}, {Kind::dirichlet}}});

    Problem ring{.mesh = mesh, .sides = {{}, {Kind::flux}}};
    ring.mesh.periodic[0] = true;
    CHECK_ERROR(".x_max has a condition, but the grid is periodic along x", setup.poisson(ring));
    ring.sides[1] = {Kind::outflow};
    CHECK_ERROR(".x_max has a condition, but the grid is periodic along x", setup.projection(ring));
    CHECK_ERROR("the density is 0", setup.projection({.mesh = mesh, .density = 0}));
    CHECK_ERROR("the velocity on x_min is inf", setup.projection({.mesh = mesh, .sides = {{Kind::inflow, infinity}}}));
  });
}

TEST_CASE("a refused setter leaves the equation as it was") {
  for_each_grid_type([](const Setup& setup) {
    const Problem problem = cold_box(setup);
    const Values start = Random(setup, 0).values(problem.mesh.count());
    const auto diffusion = setup.diffusion(problem, Scheme::tr_bdf2);
    const Values expected = diffusion->after(start, {0.01});
    for (const Problem& bad : {Problem{.coefficient = -1}, Problem{.coefficient = 1e308}, Problem{.source = infinity},
                               Problem{.source = 1, .sides = {{Kind::flux, 1}, {Kind::flux, infinity}}}}) {
      CHECK_ERROR("Diffusion: ", diffusion->replace(bad));
      CHECK(same_bits(diffusion->after(start, {0.01}), expected));
    }
  });
}

TEST_CASE("a bad step size, count or time is refused") {
  for_each_grid_type([](const Setup& setup) {
    const Problem problem = cold_box(setup);
    const Values u = Random(setup, 0).values(problem.mesh.count());
    for (const Scheme scheme : all_schemes) {
      const auto diffusion = setup.diffusion(problem, scheme);
      check_refused(*diffusion, u, {-1e-3}, "dt is -0.001");
      check_refused(*diffusion, u, {not_a_number}, "dt is nan");
      check_refused(*diffusion, u, {1e-3, -1}, ".count is -1");
      check_refused(*diffusion, u, {1e-3, 1, infinity}, ".time is inf");
      CHECK(same_bits(diffusion->after(u, {0}), u));
      CHECK(same_bits(diffusion->after(u, {1e-3, 0}), u));
    }
    check_refused(*setup.projection({.mesh = problem.mesh}), Values(problem.mesh.first_face(setup.dim), 1), {0},
                  ".dt is 0");
  });
}

TEST_CASE("data that vary in time need a time, and are checked at each") {
  for_each_grid_type([](const Setup& setup) {
    const Value fails_later = [](const Point& /*x*/, double t) { return t < 1 ? 1 : infinity; };
    for (int which = 0; which < 6; ++which) {
      INFO("value ", which);
      Problem problem = cold_box(setup);
      problem.sides[1] = {Kind::convective, 1, 1};
      Value* const values[] = {&problem.coefficient,       &problem.decay,  &problem.sides[1].value,
                               &problem.sides[1].transfer, &problem.source, &problem.capacity};
      *values[which] = fails_later;
      const Values u = Random(setup, 0).values(problem.mesh.count());
      for (const Scheme scheme : {Scheme::forward_euler, Scheme::tr_bdf2}) {
        const auto diffusion = setup.diffusion(problem, scheme);
        check_refused(*diffusion, u, {1e-3}, "needs {.time = t}");
        // For TrBdf2, it is the second stage that meets it.
        check_refused(*diffusion, u, {1e-3, 1, scheme == Scheme::tr_bdf2 ? 0.9992 : 1}, " is inf at (");
        const Reference reference = dense_steps(problem, scheme, u, {1e-3, 1, 0});
        CHECK(distance(diffusion->after(u, {1e-3, 1, 0}), reference.values) <= reference.bound(setup));
      }
      if (which < 4) check_refused(*setup.poisson(problem), u, {}, "needs {.time = t}");
    }
  });
}

TEST_CASE("a NaN or an infinity in the field is an error, and the equation can still be used") {
  for_each_setup([](const Setup& setup) {
    const Problem problem = cold_box(setup, 3);
    const auto check = [&](Equation& equation, Index size) {
      const Values good = Random(setup, 0).values(size);
      for (const double value : {not_a_number, infinity}) {
        Values bad = good;
        bad[1] = value;
        check_refused(equation, bad, {0.01}, "a NaN or an infinity");
      }
      CHECK(largest(equation.after(good, {0.01})) < 10);
    };
    check(*setup.diffusion(problem, Scheme::tr_bdf2), problem.mesh.count());
    check(*setup.poisson(problem), problem.mesh.count());
    check(*setup.projection({.mesh = problem.mesh}), problem.mesh.first_face(setup.dim));

    Values f(problem.mesh.count(), 1);
    f[1] = not_a_number;
    check_refused(*setup.poisson({.mesh = problem.mesh, .decay = 1, .source = f}), Values(f.size()), {}, "a NaN");
    CHECK_ERROR("a NaN or an infinity", setup.diffusion(problem, Scheme::forward_euler)->after(f, {1e-3}));
  });
}

TEST_CASE("a solver's options are checked") {
  for_each_setup([](const Setup& setup) {
    if (setup.direct()) return;
    const auto with = [&](const Stopping& stopping) { setup.poisson({.mesh = {setup.dim}, .stopping = stopping}); };
    CHECK_ERROR(".tolerance is -1", with({.tolerance = -1}));
    CHECK_ERROR(".tolerance is nan", with({.tolerance = not_a_number}));
    CHECK_ERROR(".max_iterations is -1", with({.max_iterations = -1}));
    CHECK_ERROR(".fixed_iterations is -1", with({.fixed_iterations = -1}));
    CHECK_ERROR("not both", with({.tolerance = 1e-3, .fixed_iterations = 5}));
  });
}

// Large and rough enough that no solver finishes in two iterations.
Problem hard_problem(const Setup& setup) {
  Problem problem = cold_box(setup, setup.dim == 1 ? 21 : 7);
  problem.source = Random(setup, 0).values(problem.mesh.count());
  return problem;
}

TEST_CASE("a solve that reaches max_iterations throws, and changes nothing") {
  for_each_setup([](const Setup& setup) {
    if (setup.direct()) return;
    Problem problem = hard_problem(setup);
    problem.stopping = {.max_iterations = 1};
    const Values u = Random(setup, 1).values(problem.mesh.count());
    const std::string words = "reached .max_iterations after 1 iterations";
    check_refused(*setup.poisson(problem), u, {}, words);
    for (const Scheme scheme : implicit_schemes) check_refused(*setup.diffusion(problem, scheme), u, {1}, words);
    check_refused(*setup.projection({.mesh = problem.mesh, .stopping = problem.stopping}),
                  Random(setup, 2).values(problem.mesh.first_face(setup.dim)), {}, words);
  });
}

TEST_CASE("fixed_iterations does that many, and more of them come closer") {
  for_each_setup([](const Setup& setup) {
    if (setup.direct()) return;
    Problem problem = hard_problem(setup);
    problem.decay = 400;
    const Reference reference = dense_poisson(problem, 0);
    const auto error_after = [&](Index iterations) {
      problem.stopping.fixed_iterations = iterations;
      const auto poisson = setup.poisson(problem);
      CHECK(poisson->run({}).iterations == iterations);
      return distance(poisson->get(), reference.values);
    };
    CHECK(error_after(1) > error_after(3));
    // Long after there is nothing left to gain, it must not divide 0 by 0.
    CHECK(error_after(setup.multigrid() ? 20 : 100) <= reference.bound(setup));
  });
}

TEST_CASE("a tolerance that is given is met by the true residual, and a looser one is cheaper") {
  for_each_setup([](const Setup& setup) {
    if (setup.direct() || (setup.stationary() && !setup.on_host)) return;
    Problem problem = hard_problem(setup);
    const Reference reference = dense_poisson(problem, 0);
    Index iterations = 0;
    for (const double tolerance : {0.1, setup.single ? 1e-5 : 1e-12}) {
      problem.stopping.tolerance = tolerance;
      const auto poisson = setup.poisson(problem);
      const Report report = poisson->run({});
      CHECK(report.residual <= tolerance);
      CHECK(distance(poisson->get(), reference.values) <=
            reference.per_tolerance * report.residual + reference.per_epsilon * setup.epsilon());
      CHECK(report.iterations > std::exchange(iterations, report.iterations));
    }
  });
}

}  // namespace
}  // namespace testing
