// A coefficient or source: a number, a Field, a function of position, or a function of position and time.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "fluidpde/grid/measures.hpp"

namespace fluidpde {
namespace detail {
template <StructuredGrid G>
class Sampled;
}

template <StructuredGrid G>
class Quantity {
 public:
  template <Number T>
  Quantity(T value) : profile_(static_cast<double>(value)) {}

  Quantity(Field<G> field) : field_(std::move(field)) {}

  template <class F>
  requires FunctionOf<F, G::dim> || FunctionOf<F, G::dim + 1> Quantity(F f) : profile_(std::move(f)) {}

  template <class F>
  requires(!FunctionOf<F, G::dim> && !FunctionOf<F, G::dim + 1> && requires { &F::operator(); })
      Quantity(const F& /*f*/) {
    static_assert(FunctionOf<F, G::dim>, "fluidpde: this function must take one coordinate per axis, and perhaps time");
  }

 private:
  friend class detail::Sampled<G>;
  detail::Profile<G::dim, typename G::Real> profile_;
  std::optional<Field<G>> field_;
};

namespace detail {

// A quantity on the cells of its grid, checked. One that varies in time has no values until at_time() is called.
template <StructuredGrid G>
class Sampled {
  using Real = typename G::Real;

 public:
  FLUIDPDE_COLD Sampled(const G& grid, Quantity<G> given, const char* owner, const char* name, Range range)
      : points_(grid), what_(std::string(owner) + ": the " + name), range_(range) {
    if (given.field_) {
      require_same_grid(grid, given.field_->grid(), owner, name);
      values_ = std::move(given.field_->array());
      survey_array();
    } else if (given.profile_.uniform()) {
      least_ = most_ = mean_ = given.profile_.value();
      if (!in_range(least_, range)) fail_range(what_, least_, "", range);
    } else {
      values_ = ArrayOn<G>(grid.backend(), grid.layout());
      profile_ = std::move(given.profile_);
      if (varies_in_time()) {
        values_.keep_host_mirror();
        return;
      }
      evaluate(0);
      profile_ = {};
    }
    if (least_ == most_) values_ = ArrayOn<G>::constant(grid.backend(), grid.layout(), 1);
  }

  bool varies_in_time() const { return profile_.varies_in_time(); }
  bool uniform() const { return values_.is_constant(); }
  bool zero() const { return uniform() && most_ == 0; }

  void at_time(double t) {
    if (varies_in_time()) evaluate(t);
  }

  // The quantity is factor() times array(). A number stays in the factor, in double.
  double factor() const { return uniform() ? most_ : 1; }
  const ArrayOn<G>& array() const { return values_; }
  Cells<Real> cells() const { return cells_of(values_); }

  double least() const { return least_; }
  double most() const { return most_; }
  double mean() const { return mean_; }

 private:
  FLUIDPDE_NOINLINE void evaluate(double t) {
    const Box box = values_.layout().owned;
    values_.write([&](const Strided<Real>& host) {
      profile_.fill(points_, box, t, host);
      const Summary summary =
          checked_summary<Real>(host, box, points_, G::dim, range_, what_, varies_in_time() ? &t : nullptr);
      least_ = summary.least, most_ = summary.most, mean_ = summary.sum / static_cast<double>(box.count());
    });
  }

  FLUIDPDE_COLD void survey_array() {
    const Box box = values_.layout().owned;
    most_ = fold_multiple<G::dim, Largest>(1, values_);
    least_ = -fold_multiple<G::dim, Largest>(-1, values_);
    mean_ = fold_multiple<G::dim, Add>(1 / static_cast<double>(box.count()), values_);
    if (in_range(least_, range_) && is_finite(most_) && is_finite(mean_)) return;
    values_.read([&](const Strided<const Real>& host) { checked_summary(host, box, points_, G::dim, range_, what_); });
  }

  Lattice points_;
  std::string what_;
  Range range_;
  Profile<G::dim, Real> profile_;
  ArrayOn<G> values_;
  double least_ = 0, most_ = 0, mean_ = 0;
};

}  // namespace detail
}  // namespace fluidpde
