// Geometric multigrid: the work per cell does not grow with the grid, whatever its size or the shape of its cells.
//
// Where the coefficients are uniform, an iteration is one V-cycle. Where they vary, a few errors escape any such cycle,
// so it is wrapped in conjugate gradients, which remove them.
#pragma once

#include "fluidpde/solver/conjugate_gradient.hpp"
#include "fluidpde/solver/v_cycle.hpp"

namespace fluidpde {
namespace detail {

template <LinearOperator A>
class MultigridMethod {
  using Sweep = typename A::Sweep;

 public:
  template <SolverPolicy S>
  MultigridMethod(const S& policy, const A& matrix) : krylov_(policy, matrix) {}

  static constexpr bool in_place = true;

  void update(Sweep& sweep, const A& matrix) {
    matrix.uniform ? cycle().update(sweep, matrix, /*symmetric=*/false) : krylov_.update(sweep, matrix);
  }

  template <class Residual>
  void begin(Sweep& sweep, const A& matrix, const Residual& residual) {
    matrix.uniform ? cycle().begin(sweep, matrix, residual(float{})) : krylov_.begin(sweep, matrix, residual);
  }

  Round iterate(Sweep& sweep, const A& matrix, const Goal& goal) {
    if (!matrix.uniform) return krylov_.iterate(sweep, matrix, goal);
    cycle().iterate(sweep, matrix);
    return {};
  }

  template <class Use>
  void finish(Sweep& sweep, const A& matrix, const Use& use) {
    matrix.uniform ? use(cycle().finish(sweep)) : krylov_.finish(sweep, matrix, use);
  }

 private:
  VCycle<A>& cycle() { return krylov_.preconditioner(); }

  Krylov<A, VCycle<A>> krylov_;
};

}  // namespace detail

struct Multigrid {
  ByName by_name{};
  double tolerance = 0;
  Count max_iterations = 0, fixed_iterations = 0;

  static constexpr std::string_view name = "Multigrid";
  template <class A>
  using Method = detail::MultigridMethod<A>;
  template <class A>
  using Preconditioner = detail::VCycle<A>;
};

}  // namespace fluidpde
