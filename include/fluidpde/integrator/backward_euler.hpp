// Backward Euler:  capacity (u' - u) / dt = F(u', t + dt).
//
// First order. Stable at any step, and it makes no new extrema: a mode that decays at rate lambda is multiplied by
// 1 / (1 + lambda dt).
#pragma once

#include "fluidpde/integrator/implicit.hpp"

namespace fluidpde {

template <SolverChoice S = DefaultSolver>
struct BackwardEuler {
  S solver{};

  static constexpr int order = 1;
  template <class G>
  using Stepper = detail::ImplicitStepper<G, BackwardEuler>;

  template <std::invocable<detail::ImplicitStage> Solve>
  static void step(const Solve& solve, double t, double dt) {
    solve({.shift = 1 / dt, .rates = {{1, t + dt}}, .capacity_time = t + dt});
  }
};

BackwardEuler()->BackwardEuler<>;
template <SolverChoice S>
BackwardEuler(S) -> BackwardEuler<S>;

}  // namespace fluidpde
