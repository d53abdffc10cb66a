// What an integrator advances:  capacity du/dt = F(u, t),  F = div(coefficient grad u) - decay u + source.
#pragma once

#include <concepts>
#include <string_view>
#include <utility>

#include "fluidpde/stencil/medium.hpp"

namespace fluidpde {

// An integrator has a `Stepper<G>`, made from the policy and a Balance, with
//   prepare(balance)                  after any change of the balance: whatever set-up needs no time and no dt
//   step(balance, u, t, dt, count)    which returns a Report
template <class I>
concept IntegratorPolicy = std::copyable<I> && requires {
  { I::order } -> std::convertible_to<int>;
  typename I::template Stepper<Grid<1>>;
};

namespace detail {

template <StructuredGrid G>
struct Balance {
  Medium<G> medium;
  Sampled<G> source;

  bool varies_in_time() const { return medium.varies_in_time() || source.varies_in_time(); }

  // Brings all but the capacity to time t, and returns the walls.
  Ghosts at_time(double t, int slot = 0) {
    source.at_time(t);
    return medium.at_time(t, slot);
  }
};

inline constexpr const char* field_not_finite = "Diffusion: the field holds a NaN or an infinity, or has overflowed";

}  // namespace detail
}  // namespace fluidpde
