// The default grid, with the instruction set chosen at run time, and the public spellings as users write them.
#include <cstdint>
#include <numbers>

#include "harness/adapters.hpp"
#include "harness/allocations.hpp"
#include "harness/checks.hpp"

namespace {

namespace fp = fluidpde;

const bool registered =
    testing::register_grid<fp::Grid<2>, fp::Jacobi, fp::ConjugateGradient<fp::RedBlackGaussSeidel>>();

TEST_CASE("diffusion is spelt as the documentation shows it") {
  fp::Grid<2> grid({.cells = {32, 16}, .size = {2.0, 1.0}});
  fp::Field T(grid, [](double x, double y) { return std::exp(-50 * (x * x + y * y)); });
  const double cold = fp::integral(T);
  fp::Diffusion heat(grid, {.coefficient = 0.1, .boundary = {.x_min = fp::dirichlet(1.0)}},
                     fp::CrankNicolson{fp::Multigrid{}});
  CHECK(heat.step(T, 1e-3).solver == "Multigrid");
  heat.step(T, 1e-3, {.count = 100});
  // A half-space takes up 2 sqrt(k t / pi) per area; a corner of this one was warm already.
  CHECK(fp::integral(T) - cold == doctest::Approx(2 * std::sqrt(0.1 * 0.101 / 3.14159)).scale(0).epsilon(0.15));
}

TEST_CASE("Poisson problems and projections are spelt as the documentation shows them") {
  fp::Grid<2> grid({.cells = {32, 16}, .size = {2.0, 1.0}});
  fp::Field p(grid), f(grid, 1);
  fp::Poisson poisson(grid, {.boundary = {.others = fp::dirichlet(0.0)}}, fp::Multigrid{.tolerance = 1e-8});
  auto report = poisson.solve(p, f);
  CHECK(report.iterations > 0);
  CHECK(report.residual <= 1e-8);
  // `others` reached all four sides.
  for (const double corner : {p(31, 0), p(0, 15), p(31, 15)}) CHECK(corner == doctest::Approx(p(0, 0)).scale(0));

  fp::Velocity u(grid, [](double x, double y) { return std::array{y, x * y}; });
  CHECK(u.component(1)(3, 16) == grid.center(0, 3));
  fp::Projection project(grid, {.boundary = {.x_min = fp::inflow({1.0, 0.0}), .x_max = fp::outflow()}});
  CHECK(project.apply(u).solver == "Multigrid");
  CHECK(fp::max_abs(fp::divergence(u)) < 1e-8 * 200);  // the divergence starts with a norm below 200
  auto [ux, uy] = fp::sample(u, {0.0, 0.25});
  CHECK(ux == 1);
  CHECK(std::isfinite(uy));
}

TEST_CASE("policies nest as values, and the same choice can be named as a type") {
  const auto sweeps = fp::BackwardEuler{fp::GaussSeidel{.fixed_iterations = 20}};
  const auto tight = fp::CrankNicolson{fp::ConjugateGradient<fp::Multigrid>{.tolerance = 1e-10}};
  CHECK(sweeps.solver.fixed_iterations == 20);
  CHECK(tight.solver.tolerance == 1e-10);
  static_assert(std::same_as<decltype(fp::BackwardEuler{fp::Thomas{}}), fp::BackwardEuler<fp::Thomas>>);
  static_assert(std::same_as<decltype(fp::BackwardEuler{}), fp::BackwardEuler<>>);
  static_assert(std::same_as<decltype(fp::Diffusion(fp::Grid<2>({}))), fp::Diffusion<fp::Grid<2>, fp::TrBdf2<>>>);
  static_assert(std::same_as<decltype(fp::detail::chosen<1>(fp::DefaultSolver{})), fp::Thomas>);
}

TEST_CASE("a field's pointer and strides stay valid and current across steps") {
  const fp::Grid<2> grid({.cells = {9, 7}});
  fp::Field T(grid);
  T(3, 4) = 1;
  const double* const cell = T.data() + 3 + 4 * T.stride(1);
  fp::Diffusion fast(grid, {}, fp::ForwardEuler{});
  fp::Diffusion stiff(grid, {}, fp::CrankNicolson{fp::Multigrid{}});
  CHECK(fast.stability_limit() == doctest::Approx(1 / (2.0 * (81 + 49))).scale(0));
  for (const std::size_t count : {1, 2, 31}) {
    const double before = *cell;
    fast.step(T, 1e-4, {.count = count});
    const double between = *cell;
    stiff.step(T, 1e-4);
    CHECK(between < before);
    CHECK(*cell < between);
    CHECK(cell == &T(3, 4));
  }
  CHECK_ERROR("index 7 along y is outside 0 to 6", T(0, 7));
}

TEST_CASE("a grid takes counts of any integer type, and places its cells") {
  const fp::Grid<2> grid({.cells = {std::size_t{4}, std::int16_t{2}}, .size = {2, 0.5F}, .origin = {10, 20}});
  CHECK(grid == fp::Grid<2>({.cells = std::array{4, 2}, .size = std::array{2.0, 0.5}, .origin = {10, 20}}));
  CHECK(grid.center(0, 1) == 10.75);
  CHECK(grid.width(1, 0) == 0.25);
  CHECK(grid.face(1, 2) == 20.5);
}

TEST_CASE("sizes do not overflow 32 bits, and impossible ones are refused before any allocation") {
  CHECK(fp::Grid<3>({.cells = {1291, 1291, 1291}}).cell_count() == 2151685171);
  CHECK_ERROR("4194304 x 4194304 x 4194304", fp::Grid<3>({.cells = {4194304, 4194304, 4194304}}));
  CHECK_ERROR("above the limit of 2^40", fp::Grid<1>({.cells = {SIZE_MAX}}));
  CHECK_ERROR("cannot allocate 8", fp::Field(fp::Grid<2>({.cells = {1 << 20, 1 << 20}})));
  CHECK_ERROR("0 cells along y", fp::Grid<2>({.cells = {4, 0}}));
  CHECK_ERROR("the size along x is -1", fp::Grid<1>({.cells = {4}, .size = {-1}}));
  CHECK_ERROR("the origin's x is nan", fp::Grid<1>({.cells = {4}, .origin = {testing::not_a_number}}));
}

TEST_CASE("a view or a velocity that cannot be what it claims is refused") {
  const fp::Grid<2> grid({.cells = {4, 3}});
  double memory[64] = {};
  CHECK_ERROR("the pointer is null", fp::view(grid, static_cast<double*>(nullptr)));
  CHECK_ERROR(".ghosts is -1", fp::view(grid, memory, {.ghosts = -1}));
  CHECK_ERROR("cells share memory", fp::view(grid, memory, {.strides = {1, 3}}));
  CHECK_ERROR("the same array", fp::view(grid, {memory, memory}));
  CHECK_ERROR("axis 2 is outside", fp::Velocity(grid).component(2));
  CHECK_ERROR("has 3 components", fp::FlowSide<2>(fp::inflow({1, 0, 0})));
}

TEST_CASE("a pointer into a field outlives an assignment to it") {
  const fp::Grid<2> grid({.cells = {4, 3}});
  const fp::Field saved(grid, 7);
  fp::Field u(grid);
  const double* before = u.data();
  u = saved;
  REQUIRE(u.data() == before);
  CHECK(*before == 7);
}

TEST_CASE("an equation that has been moved from says so") {
  const fp::Grid<2> grid({.cells = {4, 3}});
  fp::Field u(grid);
  fp::Diffusion heat(grid);
  const auto taken = std::move(heat);
  CHECK_ERROR("moved from", heat.step(u, 1));  // NOLINT(bugprone-use-after-move)
}

TEST_CASE("a lid whose normal velocity is round-off does not count as an inflow") {
  const fp::Grid<2> grid({.cells = {8, 8}});
  const auto lid = [](double x, double y) {
    return std::array{std::sin(std::numbers::pi * x), std::sin(std::numbers::pi * y)};
  };
  fp::Velocity u(grid);
  fp::Projection(grid, {.boundary = {.y_max = fp::wall(lid)}}).apply(u);
  CHECK(fp::max_abs(u) < 1e-15);
}

TEST_CASE("a right-hand side may be a function, or a plain zero") {
  const fp::Grid<2> grid({.cells = {9, 7}});
  const auto f = [](double x, double y) { return x - y; };
  fp::Field p(grid), q(grid);
  fp::Poisson poisson(grid);
  poisson.solve(p, f);
  poisson.solve(q, fp::Field(grid, f));
  CHECK(p.to_vector() == q.to_vector());
  poisson.solve(p, 0.0);
  CHECK(fp::max_abs(p) == 0);
}

TEST_CASE("steps allocate nothing on grids of several tiles and threads either") {
  for (const auto cells : {std::array{700, 300}, {9000, 12}, {3, 20000}}) {
    CAPTURE(cells[0]);
    const fp::Grid<2> grid({.cells = cells, .size = cells, .periodic = {false, true}}, fp::Cpu{.threads = 3});
    fp::Field u(grid, [](double x, double y) { return std::sin(x * y); });
    fp::Velocity v(grid, [](double x, double y) { return std::array{std::sin(x * y), 0.0}; });
    fp::Diffusion forward(grid, {}, fp::ForwardEuler{});
    fp::Diffusion uniform(grid), varying(grid, {.coefficient = [](double x, double /*y*/) { return 1 + x; }});
    fp::Projection project(grid);
    const auto before = testing::allocations();
    forward.step(u, 0.1), forward.step(u, 0.1, {.count = 23});
    uniform.step(u, 100), varying.step(u, 1);
    project.apply(v), project.apply(v);
    CHECK(testing::allocations() == before);
  }
}

}  // namespace
