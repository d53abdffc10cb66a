// What only a device can do wrong, seen through the emulator's hooks: waiting, failing to launch, and being absent.
#include <cuda_runtime.h>

#include "harness/checks.hpp"
#include "harness/random.hpp"

#if defined(SIMT_EMULATOR)
namespace testing {
namespace {

std::int64_t waits_of(Equation& equation, const Call& call) {
  const std::int64_t before = simt::waits;
  equation.run(call);
  return simt::waits - before;
}

TEST_CASE("explicit and fixed_iterations steps do not wait for the device") {
  for_each_setup([](const Setup& setup) {
    for (int seed = 0; seed < 8; ++seed) {
      INFO("seed ", seed);
      Random random(setup, seed);
      const Mesh mesh = random.mesh(setup.dim, 30);
      Problem problem = random.scalar_problem(mesh, seed % 2 == 1), flow = random.flow_problem(mesh);
      problem.stopping = flow.stopping = {.fixed_iterations = 2};
      for (const Scheme scheme : all_schemes) {
        if (setup.direct() && scheme != Scheme::forward_euler) continue;
        INFO(std::string(name_of(scheme)));
        const auto diffusion = setup.diffusion(problem, scheme);
        for (const double part : {1.0, 0.5}) CHECK(waits_of(*diffusion, {part * stable_step(mesh), 2, part}) == 0);
      }
      const auto projection = setup.projection(flow);
      for (const double t : {0.0, 1.0}) CHECK((setup.direct() || waits_of(*projection, {.time = t}) == 0));
    }
  });
}

TEST_CASE("a step that does not wait reports a NaN at the next wait, once") {
  for_each_setup([](const Setup& setup) {
    const Problem problem{.mesh = Mesh::cube(setup.dim, 3), .stopping = {.fixed_iterations = 2}};
    Values u(problem.mesh.count());
    u[1] = not_a_number;
    for (const Scheme scheme : {Scheme::forward_euler, Scheme::backward_euler}) {
      if (setup.direct() && scheme != Scheme::forward_euler) continue;
      const auto diffusion = setup.diffusion(problem, scheme);
      diffusion->set(u);
      CHECK(waits_of(*diffusion, {1e-3}) == 0);
      CHECK_ERROR("did not wait for the device", diffusion->get());
      CHECK(largest(diffusion->after(Values(u.size(), 1), {1e-3})) == 1);
    }
  });
}

TEST_CASE("a failed launch is an error, and leaves the field as it was") {
  for_each_setup([](const Setup& setup) {
    const Problem problem{.mesh = Mesh::cube(setup.dim, 3), .source = 1};
    for (const Scheme scheme : {Scheme::forward_euler, Scheme::tr_bdf2}) {
      const auto diffusion = setup.diffusion(problem, scheme);
      simt::fail_next_launch = true;
      CHECK_ERROR("a kernel launch failed", diffusion->run({1e-3}));
      CHECK(largest(diffusion->get()) == 0);
      diffusion->run({1e-3});
      CHECK(distance(diffusion->get(), Values(problem.mesh.count(), 1e-3)) <= 1e-3 * setup.tolerance());
    }
  });
}

TEST_CASE("with no device, the first allocation says so and names the Cpu backend") {
  for_each_grid_type([](const Setup& setup) {
    simt::device_present = false;
    CHECK_ERROR("no usable CUDA device", setup.poisson({.mesh = {setup.dim}}));
    CHECK_ERROR("use the Cpu backend", setup.projection({.mesh = {setup.dim}}));
    simt::device_present = true;
  });
}

TEST_CASE("more device memory than there is gets an error that gives the size") {
  for_each_grid_type([](const Setup& setup) {
    CHECK_ERROR("bytes of device memory", setup.poisson({.mesh = {setup.dim, {Index{1} << 39, 1, 1}}}));
  });
}

}  // namespace
}  // namespace testing
#endif
