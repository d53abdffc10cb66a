// What the implicit integrators share. Each of their stages solves for an increment delta of the step's starting u:
//
//   (shift * capacity + A(t)) delta = sum of weight * F(u, time)  +  carry * capacity * (the last delta),
//
// where A is the linear part of -F. So a large background value or tiny units do not affect the tolerance, and u
// changes only once every stage has succeeded. A scheme is a policy with  template <class Stage> step(stage, t, dt).
#pragma once

#include <initializer_list>

#include "fluidpde/integrator/balance.hpp"
#include "fluidpde/solver/default_solver.hpp"

namespace fluidpde::detail {

struct Rate {
  double weight, time;
};

struct ImplicitStage {
  double shift;
  std::initializer_list<Rate> rates;  // A is taken at the time of the last
  double capacity_time;
  double carry = 0;
};

// source s - decay d u + carry c y: the part of a right-hand side that is not a flux, in double.
struct LocalTerms {
  double source, decay, carry;

  template <class S, class Decay, class U, class C, class Y>
  FLUIDPDE_CELL double operator()(const S& s, const Decay& d, const U& u, const C& c, const Y& y) const {
    return source * s() - decay * d() * u() + carry * c() * y();
  }
};

struct Budget {
  double term, total;
};

struct AddToBudget {
  double weight;
  bool first;
  double* total;
  FLUIDPDE_CELL void operator()(Budget& budget) const {
    *total = budget.total = (first ? 0 : budget.total) + weight * budget.term;
  }
};

template <StructuredGrid G, class Scheme>
class ImplicitStepper {
  using Real = typename G::Real;
  using Solver = SolverOf<OperatorOn<G>, decltype(Scheme::solver)>;

 public:
  ImplicitStepper(const Scheme& scheme, Balance<G>& balance)
      : solver_(chosen<G::dim>(scheme.solver), balance.medium.matrix(), balance.medium.sweep()),
        b_(balance.medium.matrix().new_array()),
        budget_(balance.medium.grid().backend()) {}

  // The solver's memory and coarse faces do not depend on dt.
  void prepare(Balance<G>& balance) {
    Medium<G>& medium = balance.medium;
    medium.set_shift(medium.matrix_varies_in_time() ? 0 : medium.unit() / medium.capacity().most());
    solver_.update(medium.sweep(), medium.matrix());
  }

  Report step(Balance<G>& balance, Field<G>& u, double t, double dt, Index count) {
    SweepOn<G>& sweep = balance.medium.sweep();
    Report report;
    for (Index n = 0; n < count; ++n) {
      balance.medium.fit_unit(1 / dt);
      Scheme::step([&](const ImplicitStage& stage) { report.add(solve(balance, u, stage, dt)); },
                   t + static_cast<double>(n) * dt, dt);
      sweep.over(b_.layout());
      const Cells<Real> delta = solver_.x().solution(sweep, balance.medium.matrix());
      sweep.store(sweep.template map<Real>(Sum<Real>{}, cells_of(u.array()), delta), u.array());
      sweep.run();
    }
    return report;
  }

 private:
  FLUIDPDE_NOINLINE Report solve(Balance<G>& balance, const Field<G>& u, const ImplicitStage& stage, double dt) {
    Medium<G>& medium = balance.medium;
    medium.capacity_at_time(stage.capacity_time);
    if (balance.varies_in_time()) {
      for (const Rate& rate : stage.rates)
        add_rate(balance, u, rate, stage.carry, &rate == stage.rates.begin(), &rate + 1 == stage.rates.end());
    } else {
      double weight = 0;
      for (const Rate& rate : stage.rates) weight += rate.weight;
      add_rate(balance, u, {weight, 0}, stage.carry, true, true);
    }
    medium.set_shift(stage.shift);
    require_representable(medium, stage.shift, dt);
    return solver_.solve(medium.sweep(), medium.matrix(),
                         {.not_finite = field_not_finite, .b = cells_of(b_), .surveyed = true, .total_given = true},
                         u.grid().backend());
  }

  // b = weight F(u, time), plus the carry if this is the first term, or else plus b.
  FLUIDPDE_NOINLINE void add_rate(Balance<G>& balance, const Field<G>& field, const Rate& rate, double carry,
                                  bool first, bool last) {
    Medium<G>& medium = balance.medium;
    const Ghosts walls = balance.at_time(rate.time);
    const OperatorOn<G>& A = medium.matrix();
    const Sampled<G>&capacity = medium.capacity(), &decay = medium.decay();
    SweepOn<G>& sweep = medium.sweep();
    const Cells<Real> u = cells_of(field.array()), zero = cells_of(A.zero);
    const double unit = medium.unit();

    sweep.over(A.layout);
    const bool carries = first && carry != 0, any_local = carries || !balance.source.zero() || !decay.zero();
    const LocalTerms terms{balance.source.factor() / unit, decay.factor() / unit,
                           carries ? carry * capacity.factor() / (unit * rate.weight) : 0};
    const Cells<Real> local =
        !any_local ? zero
                   : sweep.template map<Real>(terms, balance.source.cells(), decay.cells(), u, capacity.cells(),
                                              carries ? solver_.x().solution(sweep, A) : zero);
    const Cells<Real> f = solver_.x().defect_stage(sweep, A, u, walls, local, 1, false);
    const Cells<Real> b =
        sweep.template map<Real>(Combination<Real>{static_cast<Real>(rate.weight), 1}, f, first ? zero : cells_of(b_));
    sweep.store(b, b_);
    if (last) solver_.x().survey(sweep, b);
    // Inner fluxes cancel in the sum of b, so it is also the sum with u = 0 in them, which has none of their round-off.
    if (A.closed())
      sweep.template reduce<Add>(
          &budget_->term, Product<double>{}, Same<double>{1},
          medium.homogeneous() ? local : solver_.x().defect_stage(sweep, A, zero, walls, local, 1, false));
    else if (!last)  // a transfer coefficient that falls to zero may yet close the operator
      sweep.template reduce<Add>(&budget_->term, Product<double>{}, Same<double>{1}, f);
    sweep.run();
    budget_.update(AddToBudget{rate.weight, first, solver_.x().total()});
  }

  static void require_representable(const Medium<G>& medium, double shift, double dt) {
    constexpr double range = std::same_as<Real, float> ? 1e34 : 1e290;
    const double s = shift / medium.unit();
    if (s * medium.capacity().most() > 1e34 || s * medium.capacity().least() < 1 / range)
      fail("Diffusion: with dt = ", dt, ", capacity / dt is ", s * medium.capacity().most(),
           " times coefficient / width^2, beyond the range that a solve can hold; check the units of dt");
  }

  Solver solver_;
  ArrayOn<G> b_;
  Resident<Budget, typename G::Backend> budget_;
};

}  // namespace fluidpde::detail
