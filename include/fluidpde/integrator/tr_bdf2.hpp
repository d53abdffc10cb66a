// TR-BDF2 (Bank et al., 1985): a Crank-Nicolson step to t + gamma dt, then the two-step backward formula to t + dt.
//
// Second order and L-stable: the stiffer a mode, the more it is damped, so sharp data does not ring. With
// gamma = 2 - sqrt(2) both stages solve with the same matrix.
#pragma once

#include <numbers>

#include "fluidpde/integrator/crank_nicolson.hpp"

namespace fluidpde {

template <SolverChoice S = DefaultSolver>
struct TrBdf2 {
  S solver{};

  static constexpr int order = 2;
  template <class G>
  using Stepper = detail::ImplicitStepper<G, TrBdf2>;

  template <std::invocable<detail::ImplicitStage> Solve>
  static void step(const Solve& solve, double t, double dt) {
    constexpr double gamma = 2 - std::numbers::sqrt2;
    const double shift = 2 / (gamma * dt);
    CrankNicolson<S>::step(solve, t, gamma * dt);
    solve({.shift = shift, .rates = {{1, t + dt}}, .capacity_time = t + dt, .carry = shift / (gamma * (2 - gamma))});
  }
};

TrBdf2()->TrBdf2<>;
template <SolverChoice S>
TrBdf2(S) -> TrBdf2<S>;

}  // namespace fluidpde
