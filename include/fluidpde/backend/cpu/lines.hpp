// Tridiagonal lines on the Cpu backend.
#pragma once

#include "fluidpde/backend/cpu.hpp"
#include "fluidpde/backend/lines.hpp"
#include "fluidpde/backend/lines_chain.hpp"

namespace fluidpde::detail {

template <ThreadPolicy Threads, VectorPolicy Vectors>
struct Lines<BasicCpu<Threads, Vectors>> {
  using Host = BasicCpu<Threads, Vectors>;

  static LineLayout layout(Index n, bool cyclic) { return {n, cyclic}; }

  static void factor(const Host& /*cpu*/, const ChainFactoring& chain) {
    Threads::run(1, [&](int, int) { chain.run(); });
  }

  template <Precision Real>
  static void solve_unchecked(const Host& /*cpu*/, const Substitution<Real>& job) {
    Threads::run(1, [&](int, int) { job.solve(0); });
  }
};

}  // namespace fluidpde::detail
