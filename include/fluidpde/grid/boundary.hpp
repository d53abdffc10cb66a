// Conditions for a scalar on the sides of a grid, with n the outward normal and k the coefficient.
//
//   .boundary = {.x_min = fp::dirichlet(100.0), .x_max = fp::convective(4.0, 10.0), .others = fp::flux(0.0)}
//
// Each value is a number, a function of position (x, y), or a function (x, y, t). The default is no flux.
#pragma once

#include <utility>

#include "fluidpde/grid/sides.hpp"

namespace fluidpde {
namespace detail {

enum class ScalarKind { flux, neumann, dirichlet, convective };

// A condition before it meets the dimension of a grid.
template <class Value, class Transfer = double>
struct ScalarCondition {
  ScalarKind kind;
  Value value;
  Transfer transfer{};
};

template <int D, class V>
Profile<D, double> side_profile(V value) {
  static_assert(Number<V> || FunctionOf<V, D> || FunctionOf<V, D + 1>,
                "fluidpde: a boundary value is a number, or a function of one coordinate per axis and perhaps time");
  if constexpr (Number<V>)
    return static_cast<double>(value);
  else
    return Profile<D, double>(std::move(value));
}

}  // namespace detail

// u = value
template <class V>
detail::ScalarCondition<V> dirichlet(V value) {
  return {detail::ScalarKind::dirichlet, std::move(value)};
}

// du/dn = gradient
template <class V>
detail::ScalarCondition<V> neumann(V gradient) {
  return {detail::ScalarKind::neumann, std::move(gradient)};
}

// k du/dn = inward: what enters the domain, per area and time
template <class V>
detail::ScalarCondition<V> flux(V inward) {
  return {detail::ScalarKind::flux, std::move(inward)};
}

// k du/dn = h (ambient - u)
template <class H, class V>
detail::ScalarCondition<V, H> convective(H h, V ambient) {
  return {detail::ScalarKind::convective, std::move(ambient), std::move(h)};
}

template <int D>
struct Side {
  Side() = default;

  template <class V, class H>
  Side(detail::ScalarCondition<V, H> condition)
      : given(true),
        kind(condition.kind),
        value(detail::side_profile<D>(std::move(condition.value))),
        transfer(detail::side_profile<D>(std::move(condition.transfer))) {}

  bool given = false;
  detail::ScalarKind kind = detail::ScalarKind::flux;
  detail::Profile<D, double> value, transfer;
};

template <int D>
using Boundary = Sides<Side<D>>;

}  // namespace fluidpde
