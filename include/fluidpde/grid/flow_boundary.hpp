// Conditions for a velocity on the sides of a grid.
//
//   .boundary = {.x_min = fp::inflow({1.0, 0.0}), .x_max = fp::outflow(), .others = fp::slip()}
//
// A velocity is one number per axis, or a function of (x, y) or (x, y, t) that returns them as a std::array. The
// default is a wall at rest.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "fluidpde/grid/boundary.hpp"
#include "fluidpde/grid/velocity.hpp"

namespace fluidpde {
namespace detail {

enum class FlowKind { wall, slip, inflow, outflow };

struct AtRest {};

// Numbers in braces, before they meet the dimension of a grid.
struct Components {
  std::array<double, 3> values{};
  int count;

  template <Number... Ts>
  requires(sizeof...(Ts) >= 1 && sizeof...(Ts) <= 3) Components(Ts... each)
      : values{static_cast<double>(each)...}, count(sizeof...(Ts)) {}

  template <Number T, std::size_t N>
  requires(N <= 3) Components(const std::array<T, N>& each) : count(N) {
    for (std::size_t a = 0; a < N; ++a) values[a] = static_cast<double>(each[a]);
  }
};

template <class V>
struct FlowCondition {
  FlowKind kind;
  V velocity;
};

template <class F>
concept NotComponents = !std::convertible_to<F, Components>;

}  // namespace detail

// The fluid moves with the wall.
inline detail::FlowCondition<detail::AtRest> wall() { return {detail::FlowKind::wall, {}}; }
inline detail::FlowCondition<detail::Components> wall(detail::Components velocity) {
  return {detail::FlowKind::wall, velocity};
}
template <detail::NotComponents F>
detail::FlowCondition<F> wall(F velocity) {
  return {detail::FlowKind::wall, std::move(velocity)};
}

// Nothing crosses, and nothing drags.
inline detail::FlowCondition<detail::AtRest> slip() { return {detail::FlowKind::slip, {}}; }

// The velocity is given, in the grid's axes: on x_max, {1, 0} leaves the domain.
inline detail::FlowCondition<detail::Components> inflow(detail::Components velocity) {
  return {detail::FlowKind::inflow, velocity};
}
template <detail::NotComponents F>
detail::FlowCondition<F> inflow(F velocity) {
  return {detail::FlowKind::inflow, std::move(velocity)};
}

// The pressure is zero, and as much leaves as must.
inline detail::FlowCondition<detail::AtRest> outflow() { return {detail::FlowKind::outflow, {}}; }

template <int D>
struct FlowSide {
  FlowSide() = default;

  template <class V>
  FlowSide(detail::FlowCondition<V> condition) : given(true), kind(condition.kind) {
    if constexpr (std::same_as<V, detail::Components>) {
      if (condition.velocity.count != D)
        detail::fail("a side's velocity has ", condition.velocity.count, " components, but the grid has ", D, " axes");
      for (int a = 0; a < D; ++a) velocity[a] = condition.velocity.values[a];
    } else if constexpr (!std::same_as<V, detail::AtRest>) {
      static_assert(FunctionOf<V, D> || FunctionOf<V, D + 1>,
                    "fluidpde: a side's velocity is a function of one coordinate per axis and perhaps time");
      for (int a = 0; a < D; ++a) velocity[a] = detail::Profile<D, double>(condition.velocity, detail::Component<D>{a});
    }
  }

  template <class V, class H>
  FlowSide(const detail::ScalarCondition<V, H>& /*condition*/) {
    static_assert(D == 0, "fluidpde: the sides of a flow take wall, slip, inflow or outflow");
  }

  bool given = false;
  detail::FlowKind kind = detail::FlowKind::wall;
  std::array<detail::Profile<D, double>, D> velocity;
};

template <int D>
using FlowBoundary = Sides<FlowSide<D>>;

}  // namespace fluidpde
