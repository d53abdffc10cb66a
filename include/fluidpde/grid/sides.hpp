// The six sides of a box by name, and the values that a condition takes along one of them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "fluidpde/grid/function.hpp"

namespace fluidpde {

// `others` stands for each side that is not named, is there, and is not periodic.
template <class Condition>
struct Sides {
  ByName by_name{};
  Condition x_min{}, x_max{}, y_min{}, y_max{}, z_min{}, z_max{}, others{};
};

namespace detail {

inline std::string side_name(int axis, int end) { return axis_name(axis) + std::string(end == 0 ? "_min" : "_max"); }

// The condition of side [axis][end]. Those of a periodic axis are left at the default.
template <StructuredGrid G, class Condition>
FLUIDPDE_COLD std::array<std::array<Condition, 2>, G::dim> by_axis(const G& grid, const Sides<Condition>& sides,
                                                                   const char* owner) {
  const Condition* named[3][2] = {
      {&sides.x_min, &sides.x_max}, {&sides.y_min, &sides.y_max}, {&sides.z_min, &sides.z_max}};
  std::array<std::array<Condition, 2>, G::dim> result;
  for (int a = 0; a < 3; ++a)
    for (int end = 0; end < 2; ++end) {
      const Condition& condition = *named[a][end];
      if (a < G::dim && !grid.periodic(a))
        result[a][end] = condition.given ? condition : sides.others;
      else if (condition.given && a >= G::dim)
        fail(owner, ": .", side_name(a, end), " has a condition, but a ", G::dim, "D grid has no such side");
      else if (condition.given)
        fail(owner, ": .", side_name(a, end), " has a condition, but the grid is periodic along ", axis_name(a),
             "; remove one or the other");
    }
  return result;
}

// A profile at the centres of one side's faces, checked, in the backend's memory. A uniform one needs no table.
template <StructuredGrid G>
class SideValues {
 public:
  // One that varies in time keeps this many times at once, for steps that are fused.
  static constexpr int slots = most_overlap;

  SideValues() = default;
  FLUIDPDE_COLD SideValues(const G& grid, int axis, int end, Profile<G::dim, double> profile, std::string what,
                           Range range)
      : profile_(std::move(profile)),
        points_(grid, axis),
        box_(grid.layout().owned.layer(axis, end == 0 ? 0 : grid.cells(axis))),
        axis_(axis),
        what_(std::move(what)),
        range_(range) {
    if (uniform()) {
      const double value = profile_.value(), count = static_cast<double>(box_.count());
      if (!in_range(value, range)) fail_range(what_, value, "", range);
      summary_ = {value, value, value * count, std::abs(value) * count};
      return;
    }
    tables_ = {grid.backend(), box_.count() * (varies_in_time() ? slots : 1)};
    host_.resize(G::Backend::on_host ? 0 : box_.count());
    if (!varies_in_time()) evaluate(0, 0);
  }

  bool uniform() const { return profile_.uniform(); }
  bool varies_in_time() const { return profile_.varies_in_time(); }
  const Summary& summary() const { return summary_; }
  const Box& faces() const { return box_; }

  void at_time(double t, int slot = 0) {
    if (varies_in_time()) evaluate(t, slot);
  }

  // ghost = alpha * inside + factor * these values. With alpha = 0 it simply reads them.
  Ghost as_ghost(double alpha, double factor, int slot = 0) const {
    if (uniform()) return {alpha, factor * profile_.value(), {}};
    return {alpha, factor, table(tables_.data() + (varies_in_time() ? slot * box_.count() : 0))};
  }

 private:
  // Any index along the normal finds the same value.
  Strided<double> table(double* data) const {
    auto table = Strided<double>::dense(data, box_.layer(axis_, 0));
    table.stride[axis_] = 0;
    return table;
  }

  FLUIDPDE_NOINLINE void evaluate(double t, int slot) {
    double* const kept = tables_.data() + slot * box_.count();
    const Strided<double> host = table(G::Backend::on_host ? kept : host_.data());
    profile_.fill(points_, box_, t, host);
    summary_ = checked_summary<double>(host, box_, points_, G::dim, range_, what_, varies_in_time() ? &t : nullptr);
    if (!G::Backend::on_host) tables_.backend().upload(kept, host_.data(), host_.size() * sizeof(double));
  }

  Profile<G::dim, double> profile_;
  Lattice points_;
  Box box_;
  int axis_ = 0;
  std::string what_;
  Range range_ = Range::finite;
  Summary summary_;
  Buffer<double, typename G::Backend> tables_;
  std::vector<double> host_;
};

}  // namespace detail
}  // namespace fluidpde
