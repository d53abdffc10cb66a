// Forward Euler:  u += dt F(u, t) / capacity.  First order, and stable while dt <= 2 / (the operator's largest
// eigenvalue over the capacity), which is h^2 / (2 D k) on a uniform grid in D dimensions.
//
// Steps work in place, and several share one pass over memory.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "fluidpde/core/report.hpp"
#include "fluidpde/integrator/balance.hpp"
#include "fluidpde/solver/method.hpp"

namespace fluidpde {
namespace detail {

template <StructuredGrid G>
class ExplicitStepper {
  using Real = typename G::Real;
  static constexpr int D = G::dim;

 public:
  template <class Policy>
  ExplicitStepper(const Policy& policy, Balance<G>& balance)
      : allow_unstable_(policy.allow_unstable), measured_(balance.medium.grid().backend()) {
    const OperatorOn<G>& A = balance.medium.matrix();
    inverse_capacity_ = balance.medium.capacity().uniform() ? A.constant(1) : A.new_array();
    balance.medium.sweep().reserve(A.layout, sizeof(Real), true);
  }

  void prepare(Balance<G>& balance) {
    if (balance.medium.matrix_varies_in_time()) return;
    refresh(balance.medium);
    gershgorin_limit(balance.medium);
  }

  // The largest stable step.
  double limit(Balance<G>& balance, double t) {
    balance.medium.at_time(t);
    follow(balance.medium, t);
    return gershgorin_limit(balance.medium);
  }

  Report step(Balance<G>& balance, Field<G>& u, double t, double dt, Index count) {
    SweepOn<G>& sweep = balance.medium.sweep();
    const Layout& layout = balance.medium.matrix().layout;
    // Values in the cells are kept for one time only; those on the walls for a whole pass.
    const bool one_by_one = balance.source.varies_in_time() || balance.medium.matrix_varies_in_time();
    const Index passes = ceil_div(count, one_by_one ? 1 : sweep.depth(layout));
    const bool moving_walls = balance.varies_in_time();
    for (Index pass = 0, done = 0; pass < passes; ++pass) {
      const auto steps = static_cast<int>((count + pass) / passes);
      const auto time = [&](int s) { return t + static_cast<double>(done + s) * dt; };
      if (one_by_one) balance.medium.fit_unit(0);
      for (int s = 0; s < (moving_walls ? steps : 1); ++s) walls_[s] = balance.at_time(time(s), s);
      follow(balance.medium, time(0));
      require_stable(balance.medium, dt, time(0));

      sweep.over(layout);
      Cells<Real> next = cells_of(u.array());
      for (int s = 0; s < steps; ++s) next = euler(sweep, balance, sweep.near(next, walls_[moving_walls ? s : 0]), dt);
      sweep.store(next, u.array());
      done += steps;
      // A NaN never goes away, so one look at the end would do; one in 16 passes spares a doomed run its time.
      const bool check = done == count || pass % 16 == 15;
      if (check) sweep.check_finite(measured_.address(), next);
      sweep.run();
      if (check) u.grid().backend().require_finite(measured_.address(), field_not_finite);
    }
    return {};
  }

 private:
  void follow(Medium<G>& medium, double t) {
    if (!medium.matrix_varies_in_time()) return;
    medium.capacity_at_time(t);
    refresh(medium);
  }

  void refresh(Medium<G>& medium) {
    limit_.reset();
    medium.set_shift(0);
    if (medium.capacity().uniform()) return;
    SweepOn<G>& sweep = medium.sweep();
    sweep.over(inverse_capacity_.layout());
    sweep.store(sweep.template map<Real>(Quotient<Real>{}, Same<Real>{1}, medium.capacity().cells()),
                inverse_capacity_);
    sweep.run();
  }

  // No eigenvalue of A / capacity is above the largest sum of magnitudes in one of its rows.
  double gershgorin_limit(Medium<G>& medium) {
    if (limit_) return *limit_;
    const OperatorOn<G>& A = medium.matrix();
    double largest = A.k[D];
    if (A.uniform) {
      for (int a = 0; a < D; ++a) largest += A.k[a] * (A.layout.cells[a] > 1 ? 4 : A.leak(a, 0) + A.leak(a, 1));
    } else {
      SweepOn<G>& sweep = medium.sweep();
      Ghosts walls{};
      sweep.over(A.layout);
      sweep.template reduce<Largest>(measured_.address(), Product<double>{}, A.row_sums(sweep, true, walls),
                                     cells_of(inverse_capacity_));
      sweep.run();
      largest = measured_.fetch();
    }
    return *(limit_ = largest > 0 ? 2 * medium.capacity().factor() / (largest * medium.unit())
                                  : std::numeric_limits<double>::max());
  }

  void require_stable(Medium<G>& medium, double dt, double t) {
    // A bound from the extremes of the data spares a pass over it, and a wait for the device.
    double largest = medium.decay().most();
    for (int a = 0; a < D; ++a) largest += 4 * medium.matrix().k[a] * medium.unit();
    if (allow_unstable_ || dt * largest <= 2 * medium.capacity().least()) return;
    // A dt that is meant to be the limit may be a rounding above it.
    if (dt * (1 - 8 * epsilon<Real>) <= gershgorin_limit(medium)) return;
    fail("ForwardEuler: dt = ", dt, " is above this problem's stability limit of ", *limit_,
         medium.matrix_varies_in_time() ? text(" at t = ", t, ", which the field has reached") : "",
         "; reduce dt, use an implicit integrator such as TrBdf2, or set .allow_unstable = true");
  }

  Cells<Real> euler(SweepOn<G>& sweep, const Balance<G>& balance, const Near<Real>& u, double dt) const {
    const OperatorOn<G>& A = balance.medium.matrix();
    const Sampled<G>& source = balance.source;
    const double unit = balance.medium.unit(), weight = dt * unit / balance.medium.capacity().factor();
    if (A.uniform && A.k[D] == 0 && source.zero()) {
      Spread<D, Real> spread{};
      for (int a = 0; a < D; ++a) spread.r[a] = static_cast<Real>(weight * A.k[a]);
      return sweep.template map_perhaps_alone<Real>(spread, u);
    }
    const Relax<D, Real> relax{1, static_cast<Real>(weight), static_cast<Real>(source.factor() / unit)};
    if (!A.uniform)
      return sweep.template map_perhaps_alone<Real>(relax, A.arrays(), u, source.cells(), cells_of(inverse_capacity_));
    if (source.uniform())
      return sweep.template map_perhaps_alone<Real>(relax, A.numbers(), u, Same<Real>{1}, Same<Real>{1});
    return sweep.template map_perhaps_alone<Real>(relax, A.numbers(), u, source.cells(), Same<Real>{1});
  }

  bool allow_unstable_;
  std::optional<double> limit_;
  ArrayOn<G> inverse_capacity_;
  Resident<double, typename G::Backend> measured_;
  std::array<Ghosts, SideValues<G>::slots> walls_{};
};

}  // namespace detail

struct ForwardEuler {
  ByName by_name{};
  bool allow_unstable = false;  // take a step past the stability limit, to see what happens

  static constexpr int order = 1;
  template <class G>
  using Stepper = detail::ExplicitStepper<G>;
};

}  // namespace fluidpde
