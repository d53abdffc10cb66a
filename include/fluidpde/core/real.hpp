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

// How far a value's bits, less the sign, lie above those of infinity. Finite values lie below, and NaN above.
template <Precision T>
FLUIDPDE_CELL auto above_infinity(T value) {
  using Bits = std::conditional_t<std::same_as<T, float>, std::int32_t, std::int64_t>;
  constexpr auto infinity = static_cast<Bits>(std::same_as<T, float> ? 0x7f800000 : 0x7ff0000000000000);
  constexpr auto no_sign = static_cast<Bits>(std::same_as<T, float> ? INT32_MAX : INT64_MAX);
  Bits bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return (bits & no_sign) - infinity;
}

template <Precision T>
FLUIDPDE_CELL bool is_finite(T value) {
  return above_infinity(value) < 0;
}

template <Precision T>
FLUIDPDE_CELL bool is_nan(T value) {
  return above_infinity(value) > 0;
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
