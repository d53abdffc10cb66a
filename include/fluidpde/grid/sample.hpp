// The value of a field or velocity at a point, by multilinear interpolation. Between the last cell centre and a wall it
// extrapolates, so it is second order up to the boundary, whatever the condition there.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#include "fluidpde/grid/velocity.hpp"

namespace fluidpde {
namespace detail {

template <Precision T>
struct Interpolate {
  Strided<const T> values;
  Index3 below{}, above{};
  Vec<double, 3> fraction{};

  FLUIDPDE_CELL void operator()(double& result) const {
    const auto between = [](double a, double b, double f) { return a + f * (b - a); };
    const auto along_x = [&](Index j, Index k) {
      return between(values({{below[0], j, k}}), values({{above[0], j, k}}), fraction[0]);
    };
    const auto along_y = [&](Index k) { return between(along_x(below[1], k), along_x(above[1], k), fraction[1]); };
    result = between(along_y(below[2]), along_y(above[2]), fraction[2]);
  }
};

}  // namespace detail

// A point on a periodic axis may lie in any period.
template <StructuredGrid G>
double sample(const detail::Values<G>& u, const std::type_identity_t<Point<G::dim>>& point) {
  using Real = typename G::Real;
  const G& grid = u.grid();
  detail::Interpolate<Real> interpolate{u.array().cells()};
  for (int a = 0; a < G::dim; ++a) {
    const Index n = u.count(a);
    const double x = point[a] - grid.origin(a), length = grid.size(a);
    const double slack = 4 * detail::epsilon<Real> * (length + std::abs(grid.origin(a)));
    if (!detail::is_finite(x) || (!grid.periodic(a) && (x < -slack || x > length + slack)))
      detail::fail("sample: ", detail::axis_name(a), " = ", point[a], " is outside the grid, ", grid.description());
    const double s = (grid.periodic(a) ? std::fmod(x, length) : x) / grid.width(a) - (a == u.face_axis() ? 0 : 0.5);
    auto i = static_cast<Index>(std::floor(s));
    if (!grid.periodic(a)) i = std::clamp<Index>(i, 0, std::max<Index>(n - 2, 0));
    interpolate.fraction[a] = s - static_cast<double>(i);
    interpolate.below[a] = (i + 2 * n) % n;
    interpolate.above[a] = (i + 1 + 2 * n) % n;
  }
  detail::Resident<double, typename G::Backend> result(grid.backend());
  result.update(interpolate);
  return result.fetch();
}

template <StructuredGrid G>
std::array<double, G::dim> sample(const Velocity<G>& u, const std::type_identity_t<Point<G::dim>>& point) {
  std::array<double, G::dim> result{};
  for (int a = 0; a < G::dim; ++a) result[a] = sample(u.component(a), point);
  return result;
}

}  // namespace fluidpde
