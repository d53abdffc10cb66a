// Crank-Nicolson:  capacity (u' - u) / dt = (F(u, t) + F(u', t + dt)) / 2.
//
// Second order, and stable at any step. A mode that decays at rate lambda is multiplied by
// (1 - lambda dt / 2) / (1 + lambda dt / 2), which tends to -1: with large steps, sharp data rings and can go negative.
// TrBdf2 damps it.
#pragma once

#include "fluidpde/integrator/implicit.hpp"

namespace fluidpde {

template <SolverChoice S = DefaultSolver>
struct CrankNicolson {
  S solver{};

  static constexpr int order = 2;
  template <class G>
  using Stepper = detail::ImplicitStepper<G, CrankNicolson>;

  template <std::invocable<detail::ImplicitStage> Solve>
  static void step(const Solve& solve, double t, double dt) {
    solve({.shift = 2 / dt, .rates = {{1, t}, {1, t + dt}}, .capacity_time = t + dt / 2});
  }
};

CrankNicolson()->CrankNicolson<>;
template <SolverChoice S>
CrankNicolson(S) -> CrankNicolson<S>;

}  // namespace fluidpde
