// The method behind Jacobi and Gauss-Seidel: repeat one kind of sweep, and look at the residual now and then.
//
// A smoother has  apply(sweep, A, e, r, inverse_diagonal, count),  which does `count` sweeps on the array e.
#pragma once

#include <algorithm>
#include <cmath>

#include "fluidpde/solver/method.hpp"

namespace fluidpde::detail {

// Runs `count` repetitions of `stages` stages, e = once(e), with as many in each pass over memory as is best.
template <LinearOperator A, class Once>
void repeat_fused(typename A::Sweep& sweep, const A& matrix, typename A::Array& e, Index count, int stages,
                  const Once& once) {
  const Index most = std::max(1, sweep.depth(matrix.layout) / stages), passes = ceil_div(count, most);
  for (Index pass = 0; pass < passes; ++pass) {
    sweep.over(matrix.layout);
    Cells<typename A::Real> next = cells_of(e);
    for (Index n = (count + pass) / passes; n > 0; --n) next = once(next);
    sweep.store(next, e);
    sweep.run();
  }
}

template <LinearOperator A, class Smoother>
class Stationary {
  using Real = typename A::Real;
  using Sweep = typename A::Sweep;

 public:
  template <SolverPolicy S>
  Stationary(const S& policy, const A& matrix)
      : smoother_(policy),
        r_(matrix.new_array()),
        e_(matrix.new_array()),
        inverse_(matrix.new_array()),
        left_(matrix.backend) {}

  static constexpr bool in_place = true;

  void update(Sweep& sweep, const A& matrix) { matrix.invert_diagonal(sweep, inverse_); }

  template <class Residual>
  void begin(Sweep& sweep, const A& matrix, const Residual& residual) {
    sweep.store(residual(Real{}), r_);
    sweep.store(cells_of(matrix.zero), e_);
  }

  Round iterate(Sweep& sweep, const A& matrix, const Goal& goal) {
    if (goal.fixed) {
      smoother_.apply(sweep, matrix, e_, r_, inverse_, goal.most);
      return {goal.most, Round::End::cut};
    }
    // Rounds double in length: their overhead vanishes, yet the driver still gets to fix the constant part of x.
    const Index most = std::min(goal.most, std::max<Index>(64, goal.done));
    double before = goal.start;
    for (Index done = 0, batch = std::max<Index>(2, goal.done / 8);;) {
      batch = std::min(batch, most - done);
      smoother_.apply(sweep, matrix, e_, r_, inverse_, batch);
      const bool first = std::exchange(done, done + batch) == 0;
      const double now = residual_left(sweep, matrix);
      if (now <= goal.target) return {done, Round::End::solved};
      // The first sweeps of Gauss-Seidel may raise the residual.
      if (!is_finite(now) || (!first && now > before * (1 - 1e-9)))
        return {done, now < 0.25 * goal.start ? Round::End::solved : Round::End::stuck};
      if (done == most) return {done, Round::End::cut};
      const double needed =
          now < before ? static_cast<double>(batch) * std::log(goal.target / now) / std::log(now / before) : 2;
      batch = static_cast<Index>(
          std::clamp(std::ceil(needed), 2.0, static_cast<double>(std::max(done, goal.done / 4) + 2)));
      before = now;
    }
  }

  template <class Use>
  void finish(Sweep& /*sweep*/, const A& /*matrix*/, const Use& use) {
    use(cells_of(e_));
  }

 private:
  double residual_left(Sweep& sweep, const A& matrix) {
    sweep.over(matrix.layout);
    const Cells<Real> left = matrix.relax(sweep, Relax<A::dim, Real>{.keep = 0},
                                          sweep.near(cells_of(e_), matrix.ghosts), cells_of(r_), cells_of(matrix.one));
    sweep.template reduce<Add>(left_.address(), Product<double>{}, left, left);
    sweep.run();
    return left_.fetch();
  }

  Smoother smoother_;
  typename A::Array r_, e_, inverse_;
  Resident<double, typename A::BackendType> left_;
};

}  // namespace fluidpde::detail
