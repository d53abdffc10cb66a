// What the tridiagonal solves of every backend share: their values, and where a line and its factors lie in memory.
//
// Arithmetic is in double for either precision. The algorithms take a value type T, which is a double or several side
// by side, so that the same text serves one line, many lines, and many pieces of one line.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "fluidpde/backend/buffer.hpp"
#include "fluidpde/core/macros.hpp"
#include "fluidpde/core/real.hpp"
#include "fluidpde/core/vec.hpp"

namespace fluidpde::detail {

// How a backend runs the algorithms. Each has its specialisation in its own folder.
template <Backend B>
struct Lines {
  static_assert(sizeof(B) == 0, "fluidpde: tridiagonal solves run on Cpu, or on Cuda in a file that nvcc compiles");
};

FLUIDPDE_CELL double multiply_add(double a, double b, double c) { return a * b + c; }
FLUIDPDE_CELL double magnitude(double a) { return std::fabs(a); }
FLUIDPDE_CELL double divide_or_zero(double a, double b) { return b != 0 ? a / b : 0; }

FLUIDPDE_CELL std::int64_t magnitude_bits(double value) {
  std::int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits & INT64_MAX;
}

template <class T>
concept LineValue = requires(const T& a) {
  T(1.0);
  { multiply_add(magnitude(-a), divide_or_zero(a, a), a * a + a / a) } -> std::same_as<T>;
};

// Remembers whether any |value| was above its |limit|, or NaN. It compares bits, which -ffast-math cannot remove.
template <LineValue T>
struct Tripwire {
  std::int64_t signs = 0;

  FLUIDPDE_CELL void watch(double value, double limit) { signs |= magnitude_bits(limit) - magnitude_bits(value); }
  FLUIDPDE_CELL bool tripped() const { return signs < 0; }
};

template <Precision Real>
inline constexpr double largest_finite = std::same_as<Real, float> ? 0x1.fffffep127 : 0x1.fffffffffffffp1023;

// `count` rows from `first` on, whose factors lie `stride` apart from `at` on.
struct RowRun {
  Index first, count, at, stride;
};

// Where the factors of each row lie. A line is cut into `groups` of `lanes` equal pieces and a short tail. The factors
// of a group are interleaved, so that its pieces can advance together. With no groups, the whole line is the tail.
struct LineLayout {
  static constexpr int lanes = 8;

  Index n = 0;
  bool cyclic = false;
  Index groups = 0;
  Index length = 0;  // of a piece; even

  FLUIDPDE_CELL Index open_rows() const { return cyclic ? n - 1 : n; }
  FLUIDPDE_CELL Index pieces() const { return groups * lanes; }

  // Piece k, or the tail for k = pieces().
  FLUIDPDE_CELL RowRun run(Index k) const {
    if (k == pieces()) return {k * length, open_rows() - k * length, k * length, 1};
    return {k * length, length, (k - k % lanes) * length + k % lanes, lanes};
  }
};

// The factors of one or more matrices, n apart. For a symmetric matrix, l and u may be the same array.
struct LineFactors {
  LineLayout layout;
  double *l = nullptr, *r = nullptr, *u = nullptr;

  FLUIDPDE_CELL LineFactors of(Index matrix) const {
    return {layout, l + matrix * layout.n, r + matrix * layout.n, u + matrix * layout.n};
  }
};

// One line of values, and the way to read its factors. Rows move in pairs where they can, since that is what a vector
// register transposes cheaply.
template <class Item>
requires Precision<std::remove_const_t<Item>>
struct OneLine {
  using Value = double;
  using Real = std::remove_const_t<Item>;

  Item* data;

  FLUIDPDE_CELL double factor(const double* array, Index at) const { return array[at]; }
  FLUIDPDE_CELL double load(Index i) const { return data[i]; }
  FLUIDPDE_CELL void store(Index i, double value) const { data[i] = static_cast<Real>(value); }
  FLUIDPDE_CELL void load(Index i, double& first, double& second) const { first = load(i), second = load(i + 1); }
  FLUIDPDE_CELL void store(Index i, double first, double second) const { store(i, first), store(i + 1, second); }
};

template <class Rows>
concept LineRows = LineValue<typename Rows::Value> && Precision<typename Rows::Real>;

}  // namespace fluidpde::detail
