// One value per axis, as users write it: {512, 256} with numbers of any type, or a std::array.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <utility>

namespace fluidpde {

// Counts are integers, flags are bool, and lengths are any number.
template <class From, class To>
concept Entry = std::is_arithmetic_v<From> && std::same_as<From, bool>
== std::same_as<To, bool> && (std::floating_point<To> || std::integral<From>);

template <class T, int D>
struct PerAxis : std::array<T, D> {
  template <Entry<T>... Us>
  requires(sizeof...(Us) == D) constexpr PerAxis(Us... entries) : std::array<T, D>{converted(entries)...} {}

  template <Entry<T> U>
  constexpr PerAxis(const std::array<U, static_cast<std::size_t>(D)>& entries) : std::array<T, D>{} {
    for (int a = 0; a < D; ++a) (*this)[a] = converted(entries[a]);
  }

  static constexpr PerAxis all(T value) {
    std::array<T, D> entries{};
    entries.fill(value);
    return entries;
  }

 private:
  // An unsigned count that is too large stays too large, and does not turn negative.
  template <class U>
  static constexpr T converted(U entry) {
    if constexpr (std::signed_integral<T> && std::unsigned_integral<U> && sizeof(U) >= sizeof(T))
      if (entry > static_cast<U>(std::numeric_limits<T>::max())) return std::numeric_limits<T>::max();
    return static_cast<T>(entry);
  }
};

template <int D>
using Point = PerAxis<double, D>;

}  // namespace fluidpde
