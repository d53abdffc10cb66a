// How many cycles multigrid takes: few, and no more on larger, odder or flatter grids.
#include <doctest/doctest.h>

#include <fluidpde/fluidpde.hpp>
#include <random>

namespace fp = fluidpde;

namespace {

using Plane = fp::Grid<2, double, fp::BasicCpu<fp::Cpu::Threads, fp::detail::CompiledVectors>>;

// Noise on a step, so that every wavelength is there.
fp::Index cycles(const fp::GridOptions<2>& shape, fp::PoissonOptions<Plane> options) {
  const Plane grid(shape);
  std::mt19937 random(1);
  const fp::Field f(grid, [&](double x, double /*y*/) {
    return std::uniform_real_distribution(-1.0, 1.0)(random) + (x < grid.size(0) / 3 ? 1 : 0);
  });
  fp::Field p(grid);
  options.remove_mean = true;
  const fp::Report report = fp::Poisson(grid, std::move(options), fp::Multigrid{}).solve(p, f);
  CHECK(report.residual <= 1e-8);
  return report.iterations;
}

const fp::Boundary<2> held{.others = fp::dirichlet(0.0)};

}  // namespace

TEST_CASE("multigrid needs no more cycles on a finer grid") {
  for (const int n : {16, 64, 256}) {
    CAPTURE(n);
    CHECK(cycles({.cells = {n, n}}, {}) <= 6);
    CHECK(cycles({.cells = {n, n}}, {.boundary = held}) <= 6);
  }
}

TEST_CASE("multigrid takes odd sizes, thin boxes and flat cells in a few more cycles") {
  for (const int n : {17, 101, 257}) {
    CAPTURE(n);
    CHECK(cycles({.cells = {n, n}}, {.boundary = held}) <= 9);
    CHECK(cycles({.cells = {n, n}, .periodic = {true, true}}, {}) <= 9);
  }
  CHECK(cycles({.cells = {4096, 7}, .size = {4096, 7}}, {}) <= 9);
  for (const double aspect : {1.2, 1.5, 3.0, 1000.0}) {
    CAPTURE(aspect);
    CHECK(cycles({.cells = {64, 64}, .size = {1, aspect}}, {.boundary = held}) <= 9);
  }
}

TEST_CASE("a strong decay takes multigrid fewer cycles") {
  CHECK(cycles({.cells = {64, 64}, .size = {64, 64}}, {.decay = 10}) <= 2);
}

TEST_CASE("inclusions that conduct far better or far worse cost no more cycles on a finer grid") {
  for (const double inside : {1e3, 1e-6})
    for (const int n : {64, 129}) {
      CAPTURE(inside);
      CAPTURE(n);
      // Nine discs, a third of the box apart.
      const auto k = [=](double x, double y) {
        return std::hypot(std::fmod(3 * x, 1) - 0.45, std::fmod(3 * y, 1) - 0.55) < 0.25 ? inside : 1;
      };
      CHECK(cycles({.cells = {n, n}}, {.coefficient = k, .boundary = held}) <= 16);
      CHECK(cycles({.cells = {n, n}, .periodic = {true, true}}, {.coefficient = k}) <= 16);
    }
}
