// The peers as the benchmark program sees them, and what they share. They are built with -march=native.
#pragma once

#include <bit>
#include <string>
#include <vector>

#include "measure.hpp"
#include "problem.hpp"

namespace bench {

// Forward Euler with r = D dt / h^2 on n cells per side. The result is in `now`.
template <int Dim, class T>
void step_with_loops(std::vector<T>& now, std::vector<T>& next, int n, T r, int steps);

Result solve_with_eigen_cg(const Problem& problem);

// For a peer that is a program of its own: see driver.hpp.
Result solve_with_driver(const std::string& command, const Problem& problem);

// AMReX halves only even sizes, so its coarsest grid has at least this many cells per side.
inline int odd_factor(int n) { return n >> std::countr_zero(static_cast<unsigned>(n)); }

// solve(stop) returns the true residual. A peer's own can drift from it, so a narrow miss gets a tighter stop.
template <class Solve>
void tighten_until_converged(Solve solve) {
  double residual = 0;
  for (const double scale : {0.99, 0.5, 0.25}) {
    residual = solve(scale * tolerance);
    if (!(residual > tolerance && residual < 2 * tolerance)) break;
  }
  require_converged(residual);
}

}  // namespace bench
