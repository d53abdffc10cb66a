// A fixed-size vector that device code can index, which std::array is not.
#pragma once

#include <cstdint>

#include "fluidpde/core/macros.hpp"

namespace fluidpde {

using Index = std::int64_t;

namespace detail {

template <class T, int N>
struct Vec {
  T items[N];

  FLUIDPDE_CELL constexpr T& operator[](int i) { return items[i]; }
  FLUIDPDE_CELL constexpr const T& operator[](int i) const { return items[i]; }
  bool operator==(const Vec&) const = default;
};

// Indices always have three axes. A grid of fewer dimensions is one cell thick on the others.
using Index3 = Vec<Index, 3>;

FLUIDPDE_CELL constexpr Index dot(const Index3& a, const Index3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

FLUIDPDE_CELL constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
FLUIDPDE_CELL constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

}  // namespace detail
}  // namespace fluidpde
