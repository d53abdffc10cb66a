// Tridiagonal lines on the Cuda backend, one thread to a line.
#pragma once

#include "fluidpde/backend/cuda/runtime.hpp"
#include "fluidpde/backend/lines.hpp"
#include "fluidpde/backend/lines_chain.hpp"

namespace fluidpde {

class Cuda;

namespace detail {

template <std::same_as<ChainFactoring> Job>
__global__ void factor_chain(Job chain) {
  chain.run();
}

template <Precision Real>
__global__ void solve_line(Substitution<Real> job) {
  job.solve(0);
}

// Cuda is matched by a constraint, so that this file may come before or after its definition.
template <Backend Device>
requires std::same_as<Device, Cuda>
struct Lines<Device> {
  static LineLayout layout(Index n, bool cyclic) { return {n, cyclic}; }

  static void factor(const Device& /*cuda*/, const ChainFactoring& chain) {
    launch(factor_chain<ChainFactoring>, 1, 1, chain);
  }

  template <Precision Real>
  static void solve_unchecked(const Device& /*cuda*/, const Substitution<Real>& job) {
    launch(solve_line<Real>, 1, 1, job);
  }
};

}  // namespace detail
}  // namespace fluidpde
