// The two precisions, and a test for finite values that a user's -ffast-math cannot remove.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "fluidpde/core/macros.hpp"

namespace fluidpde {

template <class T>
concept Precision = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::same_as<T, bool>;

namespace detail {

template <Precision T>
inline constexpr double epsilon = std::same_as<T, float> ? 0x1p-23 : 0x1p-52;

template <Precision T>
inline constexpr const char* precision_name = std::same_as<T, float> ? "float" : "double";

// Infinity and NaN are the values whose exponent bits are all set.
template <Precision T>
FLUIDPDE_CELL bool is_finite(T value) {
  using Bits = std::conditional_t<std::same_as<T, float>, std::uint32_t, std::uint64_t>;
  constexpr auto exponent = static_cast<Bits>(std::same_as<T, float> ? 0x7f800000U : 0x7ff0000000000000U);
  Bits bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return (bits & exponent) != exponent;
}

template <class T>
FLUIDPDE_CELL T larger(T a, T b) {
  return a > b ? a : b;
}

template <class T>
FLUIDPDE_CELL T smaller(T a, T b) {
  return a < b ? a : b;
}

}  // namespace detail
}  // namespace fluidpde
