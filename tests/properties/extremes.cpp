// Units, contrasts and steps far from 1.
#include "harness/checks.hpp"
#include "harness/oracle.hpp"
#include "harness/random.hpp"

namespace testing {
namespace {

// The same physics with lengths, times and values each in a unit of their own.
Problem in_units(Mesh mesh, const Values& k, double length, double time, double value) {
  for (double& size : mesh.size) size *= length;
  mesh.periodic[0] = false;
  return {.mesh = mesh,
          .coefficient = scaled(length * length / time, k),
          .source = value / time,
          .sides = {{Kind::convective, value, 2 * length / time}, {Kind::flux, value * length / time}}};
}

TEST_CASE("a change of units by powers of two changes nothing but exponents") {
  for_each_setup([](const Setup& setup) {
    Random random(setup, 0);
    for (const Scheme scheme : all_schemes)
      for (const int sign : {-1, 1}) {
        const Mesh mesh = random.mesh(setup.dim, setup.on_host ? 60 : 12);
        const Values k = sign < 0 ? Values(mesh.count(), 1) : random.values(mesh.count(), 0.5, 2);
        const Values u = random.values(mesh.count());
        const double length = std::ldexp(1, 30 * sign), time = std::ldexp(1, -20 * sign),
                     value = std::ldexp(1, 70 * sign);
        const double dt = stable_step(mesh) * (scheme == Scheme::forward_euler ? 1 : 10);
        const Values plain = setup.diffusion(in_units(mesh, k, 1, 1, 1), scheme)->after(u, {dt});
        const auto other = setup.diffusion(in_units(mesh, k, length, time, value), scheme);
        INFO(std::string(name_of(scheme)), ", sign ", sign);
        CHECK(same_bits(other->after(scaled(value, u), {dt * time}), scaled(value, plain)));
      }
  });
}

TEST_CASE("cells that do not conduct keep their values") {
  for_each_setup([](const Setup& setup) {
    Random random(setup, 1);
    for (const Scheme scheme : all_schemes)
      for (const int one_in : {1, 3}) {
        Problem problem{.mesh = random.mesh(setup.dim, setup.on_host ? 60 : 12)};
        Values k(problem.mesh.count());
        for (double& value : k) value = random.below(one_in) == 0 ? 0 : 1;
        problem.coefficient = k;
        if (random.below(2) == 0) problem.enclose({Kind::dirichlet, 5});
        const Values u = random.values(problem.mesh.count());
        const Call call{stable_step(problem.mesh) * (scheme == Scheme::forward_euler ? 1 : 30)};
        const Reference reference = dense_steps(problem, scheme, u, call);
        INFO(std::string(name_of(scheme)), ", one in ", one_in);
        CHECK(distance(setup.diffusion(problem, scheme)->after(u, call), reference.values) <= reference.bound(setup));
      }
  });
}

TEST_CASE("materials that differ ten-thousandfold converge on default settings") {
  for_each_setup([](const Setup& setup) {
    for (int seed = 0; seed < 6 && !setup.stationary(); ++seed) {
      Random random(setup, seed);
      Problem problem{.mesh = random.mesh(setup.dim, setup.on_host ? 150 : 30), .source = 1};
      Values k(problem.mesh.count());
      for (double& value : k) value = random.below(2) == 0 ? 1 : 1e4;
      problem.coefficient = k;
      problem.mesh.periodic[0] = false, problem.sides[0] = {Kind::dirichlet};
      const Reference reference = dense_poisson(problem, 0);
      INFO("seed ", seed);
      CHECK(distance(setup.poisson(problem)->after(Values(k.size())), reference.values) <= reference.bound(setup));
    }
  });
}

TEST_CASE("a faint heat loss still fixes the level of a steady state") {
  for_each_setup([](const Setup& setup) {
    if (setup.stationary()) return;  // they would need 1 / h sweeps
    for (const double h : {1e-2, setup.single ? 1e-4 : 1e-9}) {
      // All that the source makes, 1, leaves through x_min.
      const Problem problem{.mesh = Mesh::cube(setup.dim, 3), .source = 1, .sides = {{Kind::convective, 0, h}}};
      const Values p = setup.poisson(problem)->after(Values(problem.mesh.count()));
      INFO("h = ", h);
      // The cell Biot number is h / 6, and one rounding of alpha is relative to it until arrays take over at 1e-3.
      CHECK(std::abs(p[0] / (1 / h + 1 / 6.) - 1) <= 2 * setup.tolerance() + 1e3 * setup.epsilon());
    }
  });
}

TEST_CASE("a step far shorter than any time scale still takes effect") {
  for_each_setup([](const Setup& setup) {
    const Problem problem{.mesh = Mesh::cube(setup.dim, 3), .sides = {{Kind::dirichlet, 1}}};
    for (const Scheme scheme : all_schemes) {
      const Values u = setup.diffusion(problem, scheme)->after(Values(problem.mesh.count()), {1e-20});
      INFO(std::string(name_of(scheme)));
      CHECK(std::abs(u[0] / 18e-20 - 1) <= 6 * setup.tolerance());  // two stages, and |u| is at most 3 u[0]
    }
  });
}

}  // namespace
}  // namespace testing
