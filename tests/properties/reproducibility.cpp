// The same bits for any number of threads, fused or not, and a step that leaves no trace but its result.
#include <cfenv>

#include "harness/allocations.hpp"
#include "harness/checks.hpp"
#include "harness/random.hpp"

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

namespace testing {
namespace {

// Wide enough for several tiles, and along x for more than one block of a sum.
Mesh large_mesh(int dim, Random& random) {
  Mesh mesh = random.mesh(dim, 10000);
  const Cell cells[2][3] = {{{613, 1, 1}, {23, 37, 1}, {7, 11, 13}}, {{1030, 1, 1}, {270, 4, 1}, {18, 12, 4}}};
  mesh.cells = cells[random.below(2)][dim - 1];
  for (int a = 0; a < dim; ++a) mesh.size[a] = static_cast<double>(mesh.cells[a]) * random.between(0.2, 0.3);
  return mesh;
}

void check_every_tuning(Problem problem, const std::function<Values(const Problem&)>& result) {
  problem.tuning = {.threads = 1, .fused_stages = 1};
  const Values plain = result(problem);
  CHECK(std::isfinite(largest(plain)));
  for (const Tuning& tuning :
       {Tuning{.threads = 1, .cache_bytes = 1024}, Tuning{.threads = 2, .cells_per_thread = 1, .fused_stages = 5},
        Tuning{.threads = 3, .cells_per_thread = 1, .cache_bytes = 1024, .fused_stages = 2}}) {
    INFO(tuning.threads, " threads");
    problem.tuning = tuning;
    CHECK(same_bits(result(problem), plain));
  }
}

TEST_CASE("every solver gives the same bits for 1, 2 and 3 threads, fused or not") {
  for_each_setup([](const Setup& setup) {
    for (int seed = 0; seed < 2 && setup.on_host; ++seed) {
      INFO("seed ", seed);
      Random random(setup, seed);
      const Mesh mesh = large_mesh(setup.dim, random);
      const Values u = random.values(mesh.count()), faces = random.values(mesh.first_face(mesh.dim));
      const Scheme scheme = implicit_schemes[random.below(3)];
      check_every_tuning(random.scalar_problem(mesh, false), [&](const Problem& problem) {
        return setup.diffusion(problem, scheme)->after(u, {stable_step(mesh)});
      });

      Problem flow = random.flow_problem(mesh);
      flow.stopping.fixed_iterations = setup.stationary() ? 13 : 2;
      check_every_tuning(flow,
                         [&](const Problem& problem) { return setup.projection(problem)->after(faces, {.time = 0}); });
    }
  });
}

TEST_CASE("explicit steps give the same bits for 1, 2 and 3 threads, fused or not") {
  for_each_grid_type([](const Setup& setup) {
    for (int seed = 0; seed < 8 && setup.on_host; ++seed) {
      INFO("seed ", seed);
      Random random(setup, seed);
      const Mesh mesh = large_mesh(setup.dim, random);
      const Values u = random.values(mesh.count());
      check_every_tuning(random.scalar_problem(mesh, seed % 2 == 0), [&](const Problem& problem) {
        return setup.diffusion(problem, Scheme::forward_euler)->after(u, {stable_step(mesh), 17, 0});
      });
    }
  });
}

TEST_CASE("a count of steps gives the same bits as single steps") {
  for_each_grid_type([](const Setup& setup) {
    for (int seed = 0; seed < 12; ++seed) {
      INFO("seed ", seed);
      Random random(setup, seed);
      const Problem problem = random.scalar_problem(random.mesh(setup.dim, setup.on_host ? 500 : 30), true);
      const Scheme scheme = seed < 3 ? implicit_schemes[seed] : Scheme::forward_euler;
      const Values u = random.values(problem.mesh.count());
      const double dt = stable_step(problem.mesh);
      const Index count = seed < 3 ? 2 : 29;
      const auto diffusion = setup.diffusion(problem, scheme);
      const Values at_once = diffusion->after(u, {dt, count, 0});
      diffusion->set(u);
      for (Index n = 0; n < count; ++n) diffusion->run({dt, 1, static_cast<double>(n) * dt});
      CHECK(same_bits(diffusion->get(), at_once));
    }
  });
}

std::int64_t allocations_of(Equation& equation, const Values& start, const Call& call) {
  equation.set(start);
  const std::int64_t before = allocations();
  equation.run(call);
  return allocations() - before;
}

TEST_CASE("a step allocates nothing, not the first and not with a new dt") {
  for_each_setup([](const Setup& setup) {
    for (int seed = 0; seed < (setup.on_host ? 8 : 4); ++seed) {
      INFO("seed ", seed);
      Random random(setup, seed);
      const Mesh mesh = setup.on_host && seed % 4 == 0 ? large_mesh(setup.dim, random) : random.mesh(setup.dim, 30);
      const Values u = random.values(mesh.count()), faces = random.values(mesh.first_face(mesh.dim));
      Problem problem = random.scalar_problem(mesh, seed % 2 == 1), flow = random.flow_problem(mesh);
      problem.remove_mean = true;
      if (setup.stationary() || mesh.count() > 30) problem.stopping = flow.stopping = {.fixed_iterations = 9};

      for (const Scheme scheme : {Scheme::forward_euler, implicit_schemes[seed % 3]}) {
        INFO(std::string(name_of(scheme)));
        const auto diffusion = setup.diffusion(problem, scheme);
        const bool is_explicit = scheme == Scheme::forward_euler;
        CHECK(allocations_of(*diffusion, u, {stable_step(mesh) / 2, is_explicit ? 20 : 1, 0}) == 0);
        CHECK(allocations_of(*diffusion, u, {stable_step(mesh) * (is_explicit ? 1 : 1000), 1, 1}) == 0);
      }
      CHECK(allocations_of(*setup.poisson(problem), u, {.time = 0}) == 0);
      const auto projection = setup.projection(flow);
      for (const double dt : {1.0, 0.5}) CHECK(allocations_of(*projection, faces, {.dt = dt, .time = dt}) == 0);
    }
  });
}

// The rounding direction, and on x86 the trap masks and the treatment of subnormal numbers.
unsigned floating_point_mode() {
#if defined(__SSE2__)
  return _mm_getcsr() & ~0x3fU;
#else
  return std::fegetround();
#endif
}

TEST_CASE("the caller's floating-point mode is left as found, also by a call that throws") {
  for_each_grid_type([](const Setup& setup) {
    const Problem problem{.mesh = Mesh::cube(setup.dim, 3), .source = 1, .tuning = {2, 1}};
    const int callers = std::fegetround();
    std::fesetround(FE_TOWARDZERO);
    const unsigned mode = floating_point_mode();
    for (const Scheme scheme : all_schemes) setup.diffusion(problem, scheme)->run({1e-3});
    CHECK_ERROR("imbalance", setup.poisson(problem)->run({}));
    const unsigned found = floating_point_mode();
    std::fesetround(callers);
    CHECK(found == mode);
  });
}

}  // namespace
}  // namespace testing
