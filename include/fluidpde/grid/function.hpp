// Users' functions of position, and perhaps time. They run on the host, on the calling thread, in order of x.
#pragma once

#include <cmath>
#include <concepts>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#include "fluidpde/grid/grid.hpp"

namespace fluidpde {

// Callable with N numbers.
template <class F, int N>
concept FunctionOf = (N == 1 && std::invocable<F&, double>) || (N == 2 && std::invocable<F&, double, double>) ||
                     (N == 3 && std::invocable<F&, double, double, double>) ||
                     (N == 4 && std::invocable<F&, double, double, double, double>);

namespace detail {

// Evenly spaced points: cell centres, except that on one axis they may be the faces below them.
struct Lattice {
  Vec<double, 3> origin{}, width{}, end{}, shift{};
  Index3 cells{};

  Lattice() = default;

  template <StructuredGrid G>
  explicit Lattice(const G& grid, int face_axis = -1) {
    for (int a = 0; a < G::dim; ++a) {
      origin[a] = grid.origin(a), width[a] = grid.width(a), cells[a] = grid.cells(a);
      end[a] = grid.face(a, cells[a]), shift[a] = a == face_axis ? 0 : 0.5;
    }
  }

  double at(int axis, Index i) const {
    return i == cells[axis] ? end[axis] : origin[axis] + (static_cast<double>(i) + shift[axis]) * width[axis];
  }

  // Such as "(0.25, 0.5)".
  FLUIDPDE_COLD std::string place(const Index3& cell, int dim) const {
    std::string place = "(";
    for (int a = 0; a < dim; ++a) place += text(a > 0 ? ", " : "", at(a, cell[a]));
    return place + ")";
  }
};

// Whether a function that is not generic takes an integer, and so would be given coordinates cut down to one.
template <class Result, class... Arguments>
std::bool_constant<(std::integral<std::remove_cvref_t<Arguments>> || ...)> integer_in(
    std::function<Result(Arguments...)>);
template <class F>
concept TakesIndices = decltype(integer_in(std::function(std::declval<F>())))::value;

// f(x, y, z) or f(x, y, z, t), with as many coordinates as there are dimensions.
template <int D, class F>
decltype(auto) call_at(F& f, double x, [[maybe_unused]] double y, [[maybe_unused]] double z,
                       [[maybe_unused]] double t) {
  static_assert(!TakesIndices<F>, "fluidpde: a function is given coordinates, not indices; take them as double");
  const auto with_time = [&](auto... position) -> decltype(auto) {
    if constexpr (FunctionOf<F, D>)
      return f(position...);
    else
      return f(position..., t);
  };
  if constexpr (D == 1)
    return with_time(x);
  else if constexpr (D == 2)
    return with_time(x, y);
  else
    return with_time(x, y, z);
}

// out(cell) = pick(f(its position, t)) over a box.
template <int D, Precision T, class F, class Pick = std::identity>
void tabulate(F& f, const Lattice& points, const Box& box, double t, const Strided<T>& out, const Pick& pick = {}) {
  for (Index k = box.lo[2]; k < box.hi[2]; ++k)
    for (Index j = box.lo[1]; j < box.hi[1]; ++j) {
      const double y = points.at(1, j), z = points.at(2, k);
      for (Index i = box.lo[0]; i < box.hi[0]; ++i)
        out({{i, j, k}}) = static_cast<T>(pick(call_at<D>(f, points.at(0, i), y, z, t)));
    }
}

// A number or a function, kept for later. One indirect call fills a whole box, so the function itself is inlined.
template <int D, Precision T>
class Profile {
 public:
  Profile(double value = 0) : value_(value) {}

  // `pick` takes a number from what f returns.
  template <class F, class Pick = std::identity>
  requires FunctionOf<F, D> || FunctionOf<F, D + 1>
  explicit Profile(F f, Pick pick = {})
      : varies_in_time_(!FunctionOf<F, D>),
        fill_([f = std::move(f), pick](const Lattice& points, const Box& box, double t, const Strided<T>& out) mutable {
          tabulate<D>(f, points, box, t, out, pick);
        }) {}

  bool uniform() const { return !fill_; }
  bool varies_in_time() const { return varies_in_time_; }
  double value() const { return value_; }

  void fill(const Lattice& points, const Box& box, double t, const Strided<T>& out) const {
    if (fill_) return fill_(points, box, t, out);
    for_each_index(box, [&](const Index3& cell) { out(cell) = static_cast<T>(value_); });
  }

 private:
  double value_ = 0;
  bool varies_in_time_ = false;
  std::function<void(const Lattice&, const Box&, double, const Strided<T>&)> fill_;
};

// What a value may be.
enum class Range { finite, not_negative, positive };

inline bool in_range(double value, Range range) {
  return is_finite(value) && (range == Range::finite || value > 0 || (range == Range::not_negative && value == 0));
}

[[noreturn]] FLUIDPDE_COLD inline void fail_range(const std::string& what, double value, const std::string& where,
                                                  Range range) {
  fail(what, " is ", value, where, "; it must be finite",
       range == Range::positive       ? " and positive"
       : range == Range::not_negative ? " and not negative"
                                      : "");
}

struct Summary {
  double least = 0, most = 0, sum = 0, magnitude = 0;
};

// Of values in host memory. Throws with the first that is out of range, its place, and its time if it has one.
template <Precision T>
FLUIDPDE_NOINLINE Summary checked_summary(const Strided<const T>& values, const Box& box, const Lattice& points,
                                          int dim, Range range, const std::string& what, const double* time = nullptr) {
  Summary summary{values(box.lo), values(box.lo)};
  for_each_index(box, [&](const Index3& cell) {
    const double value = values(cell);
    summary = {smaller(summary.least, value), larger(summary.most, value), summary.sum + value,
               summary.magnitude + std::abs(value)};
  });
  if (in_range(summary.least, range) && is_finite(summary.magnitude)) return summary;
  for_each_index(box, [&](const Index3& cell) {
    if (!in_range(values(cell), range))
      fail_range(time != nullptr ? text(what, " at t = ", *time) : what, values(cell), " at " + points.place(cell, dim),
                 range);
  });
  return summary;
}

}  // namespace detail
}  // namespace fluidpde
