// Solves one of the linear problems with fp::Poisson.
#pragma once

#if defined(__linux__)
#include <malloc.h>
#endif

#include <algorithm>
#include <cmath>
#include <fluidpde/fluidpde.hpp>
#include <fstream>
#include <optional>
#include <utility>
#include <vector>

#include "cube.hpp"
#include "measure.hpp"
#include "problem.hpp"

namespace bench {

// The bars are higher from a million cells up.
inline bool is_large(int dim, int n) { return std::pow(n, dim) >= 1e6; }

// Forgets what earlier benchmarks used, and returns what is resident now.
inline double restart_peak_memory() {
#if defined(__GLIBC__)
  malloc_trim(0);
#endif
  std::ofstream("/proc/self/clear_refs") << "5";
  return peak_resident_bytes();
}

template <class Grid, class Value>
auto field_of(const Grid& grid, const Problem& problem, Value value) {
  fluidpde::Field field(grid);
  const std::vector<double> values = problem.tabulate(value);
  field.copy_from(values);
  return field;
}

// As for the peers, the time of evaluating the coefficient is not added to `setup_seconds`.
template <class Grid, class Solver>
auto make_poisson(const Grid& grid, const Problem& problem, const Solver& solver, double& setup_seconds) {
  namespace fp = fluidpde;
  std::optional<fp::Poisson<Grid, Solver>> poisson;
  using Poisson = typename decltype(poisson)::value_type;
  if (!problem.constant_coefficient()) {
    const auto k = field_of(grid, problem, [&](Cell c) { return problem.cell_coefficient(c); });
    setup_seconds += seconds([&] { poisson.emplace(Poisson(grid, {.coefficient = k}, solver)); });
  } else if (problem.dirichlet()) {
    setup_seconds +=
        seconds([&] { poisson.emplace(Poisson(grid, {.boundary = {.others = fp::dirichlet(0.0)}}, solver)); });
  } else {
    setup_seconds += seconds([&] { poisson.emplace(Poisson(grid, {.decay = problem.shift()}, solver)); });
  }
  return std::move(*poisson);
}

template <int Dim, class Solver>
Result solve_with_fluidpde(const Problem& problem, const Solver& solver) {
  const double resident_before = restart_peak_memory();
  const auto grid = unit_cube<Dim>(problem.n);
  const auto f = field_of(grid, problem, [&](Cell c) { return problem.rhs(c); });
  fluidpde::Field p(grid);

  Result result;
  auto poisson = make_poisson(grid, problem, solver, result.setup_seconds);
  const auto solve = [&] { result.iterations = static_cast<int>(poisson.solve(p, f).iterations); };
  const double first = seconds(solve);
  // On a small grid, the program's own pages would outweigh the arrays.
  if (is_large(Dim, problem.n)) result.peak_bytes = peak_resident_bytes() - resident_before;

  const std::vector<double> zeros(problem.cells());
  result.seconds = best_time([&] {
    p.copy_from(zeros);
    return seconds(solve);
  });
  result.setup_seconds += std::max(0.0, first - result.seconds);  // whatever was put off until the first solve
  require_converged(problem.residual(p.to_vector().data()));
  return result;
}

}  // namespace bench
