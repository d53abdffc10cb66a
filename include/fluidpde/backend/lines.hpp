// Substitution with the factors of a tridiagonal matrix, for every backend.
//
//   forward:   y_i = b_i + l_(i-1) y_(i-1)        l_i = -A(i+1, i) r_i,  r_i = 1 / pivot_i
//   backward:  x_i = r_i y_i + u_i x_(i+1)        u_i = -A(i, i+1) r_i
//
// A cyclic line holds back its last unknown, x_m. The other rows are then an open line with x_m beyond both ends, and
// a first pass that writes nothing finds x_m. Row m keeps 1 / (Schur complement) in r, and minus the corners in l, u.
//
// Arithmetic is in double for either precision. The sweeps take a value type T, which is a double or several side by
// side, so that the same text serves one line, many lines, and many pieces of one line.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "fluidpde/backend/buffer.hpp"
#include "fluidpde/core/macros.hpp"
#include "fluidpde/core/real.hpp"
#include "fluidpde/core/vec.hpp"

namespace fluidpde::detail {

// How a backend runs the code of this file. Each has its specialisation in its own folder.
template <Backend B>
struct Lines;

FLUIDPDE_CELL double multiply_add(double a, double b, double c) { return a * b + c; }

FLUIDPDE_CELL std::int64_t magnitude_bits(double value) {
  std::int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits & INT64_MAX;
}

template <class T>
concept LineValue = requires(const T& a) {
  T(1.0);
  { multiply_add(a, a, a * a + a / a) } -> std::same_as<T>;
};

// Remembers whether any |value| was above its |limit|, or NaN. It compares bits, which -ffast-math cannot remove.
template <class T>
struct Alarm {
  std::int64_t signs = 0;

  FLUIDPDE_CELL void watch(double value, double limit) { signs |= magnitude_bits(limit) - magnitude_bits(value); }
  FLUIDPDE_CELL bool raised() const { return signs < 0; }
};

template <Precision Real>
inline constexpr double largest_finite = std::same_as<Real, float> ? 0x1.fffffep127 : 0x1.fffffffffffffp1023;

// `count` rows from `first` on, whose factors lie `stride` apart from `at` on.
struct Run {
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
  FLUIDPDE_CELL Run run(Index k) const {
    if (k == pieces()) return {k * length, open_rows() - k * length, k * length, 1};
    return {k * length, length, (k - k % lanes) * length + k % lanes, lanes};
  }
};

// The factors of one or more matrices, n apart. For a symmetric matrix, l and u are the same array.
struct LineFactors {
  LineLayout layout;
  double *l = nullptr, *r = nullptr, *u = nullptr;

  FLUIDPDE_CELL LineFactors of(Index matrix) const {
    return {layout, l + matrix * layout.n, r + matrix * layout.n, u + matrix * layout.n};
  }
};

// The factors of a run, the same in every lane of T.
template <LineValue T>
struct RunFactors {
  const LineFactors& factors;
  Run run;

  FLUIDPDE_CELL T l(Index j) const { return T(factors.l[run.at + j * run.stride]); }
  FLUIDPDE_CELL T r(Index j) const { return T(factors.r[run.at + j * run.stride]); }
  FLUIDPDE_CELL T u(Index j) const { return T(factors.u[run.at + j * run.stride]); }
};

// One line of values. Rows move in pairs where they can, since that is what a vector register transposes cheaply.
template <class Item>
struct OneLine {
  using Value = double;
  using Real = std::remove_const_t<Item>;

  Item* data;

  FLUIDPDE_CELL double load(Index i) const { return data[i]; }
  FLUIDPDE_CELL void store(Index i, double value) const { data[i] = static_cast<Real>(value); }
  FLUIDPDE_CELL void load(Index i, double& first, double& second) const { first = load(i), second = load(i + 1); }
  FLUIDPDE_CELL void store(Index i, double first, double second) const { store(i, first), store(i + 1, second); }
};

template <class Rows>
concept LineRows = LineValue<typename Rows::Value> && Precision<typename Rows::Real>;

// What a stretch of rows does to its neighbours. If `in` is added to its first b, and `next` is the x after it, then
//   the b after it gains  y + L in,     and its own first x is  x + H in + U next.
template <LineValue T>
struct Transfer {
  T y = T(0.0), x = T(0.0), L = T(1.0), H = T(0.0), U = T(1.0);

  FLUIDPDE_CELL void append(const T& b, const T& l, const T& r, const T& u) {
    const T weight = U * r, sum = b + y;
    x = multiply_add(weight, sum, x);
    H = multiply_add(weight, L, H);
    y = l * sum;
    L = l * L;
    U = u * U;
  }
};

template <LineRows Rows, class Factors, LineValue T>
FLUIDPDE_CELL void summarise(const Rows& b, Index first, Index count, const Factors& f, Transfer<T>& transfer) {
  Index j = 0;
  for (T even, odd; j + 1 < count; j += 2) {
    b.load(first + j, even, odd);
    transfer.append(even, f.l(j), f.r(j), f.u(j));
    transfer.append(odd, f.l(j + 1), f.r(j + 1), f.u(j + 1));
  }
  if (j < count) transfer.append(b.load(first + j), f.l(j), f.r(j), f.u(j));
}

// Leaves r y in x, which unlike y has the size of the solution. `carry` enters the first b and leaves for the next.
template <LineRows Source, LineRows Rows, class Factors, LineValue T>
FLUIDPDE_CELL void sweep_down(const Source& b, const Rows& x, Index first, Index count, const Factors& f, T& carry) {
  T y = carry, l(1.0);
  Index j = 0;
  for (T even, odd; j + 1 < count; j += 2) {
    b.load(first + j, even, odd);
    even = multiply_add(l, y, even);
    y = multiply_add(f.l(j), even, odd);
    l = f.l(j + 1);
    x.store(first + j, f.r(j) * even, f.r(j + 1) * y);
  }
  if (j < count) {
    y = multiply_add(l, y, b.load(first + j));
    l = f.l(j);
    x.store(first + j, f.r(j) * y);
  }
  carry = l * y;
}

// `next` enters as the x after these rows and leaves as their first. A value that is not finite spreads to that one,
// but a double that is too large for a float does not.
template <LineRows Rows, class Factors, LineValue T>
FLUIDPDE_CELL void sweep_up(const Rows& x, Index first, Index count, const Factors& f, T& next, Alarm<T>& alarm) {
  const T largest(largest_finite<typename Rows::Real>);
  Index j = count;
  if (j % 2 == 1) {
    --j;
    next = multiply_add(f.u(j), next, x.load(first + j));
    x.store(first + j, next);
    alarm.watch(next, largest);
  }
  for (T even, odd; (j -= 2) >= 0;) {
    x.load(first + j, even, odd);
    odd = multiply_add(f.u(j + 1), next, odd);
    next = multiply_add(f.u(j), odd, even);
    x.store(first + j, next, odd);
    if constexpr (std::same_as<typename Rows::Real, float>) alarm.watch(odd, largest), alarm.watch(next, largest);
  }
  alarm.watch(next, largest);
}

// The last unknown of a cyclic line, from its b and from the y and x of the open rows' Transfer.
template <LineValue T>
FLUIDPDE_CELL T held_back(const LineFactors& f, const T& b, const T& y, const T& x) {
  const Index m = f.layout.n - 1;
  return T(f.r[m]) * multiply_add(T(f.u[m]), x, b + y);
}

// Solves from end to end; b and x may be the same. Returns false if a value is not finite. If `stop` is set, it then
// stops early enough that the first such value in x shows where the trouble began.
template <LineRows Source, LineRows Rows>
FLUIDPDE_CELL bool substitute(const LineFactors factors, const Source& b, const Rows& x, bool stop) {
  using T = typename Rows::Value;
  const Index pieces = factors.layout.pieces(), m = factors.layout.n - 1;
  const T largest(largest_finite<typename Rows::Real>);
  Alarm<T> alarm;
  T carry(0.0), next(0.0);
  if (factors.layout.cyclic) {
    Transfer<T> open;
    for (Index k = 0; k <= pieces; ++k) {
      const Run run = factors.layout.run(k);
      summarise(b, run.first, run.count, RunFactors<T>{factors, run}, open);
    }
    next = held_back(factors, b.load(m), open.y, open.x);
    carry = T(factors.l[m]) * next;
    x.store(m, next);
    alarm.watch(next, largest);
    if (stop && alarm.raised()) return false;
  }
  for (Index k = 0; k <= pieces; ++k) {
    const Run run = factors.layout.run(k);
    sweep_down(b, x, run.first, run.count, RunFactors<T>{factors, run}, carry);
  }
  alarm.watch(carry, T(largest_finite<double>));
  if (stop && alarm.raised()) return false;
  for (Index k = pieces; k >= 0; --k) {
    const Run run = factors.layout.run(k);
    sweep_up(x, run.first, run.count, RunFactors<T>{factors, run}, next, alarm);
  }
  return !alarm.raised();
}

// Right-hand sides stored one after another. System s has matrix s % matrices.
template <Precision Real>
struct Substitution {
  LineFactors factors;
  const Real* b;
  Real* x;
  Index systems = 1, matrices = 1;
  bool amplifies = false;  // products of l or of u grow large, so that a line must not be solved in pieces
  bool checked = false;    // stop at a value that is not finite, instead of letting it spread

  FLUIDPDE_CELL bool solve(Index s) const {
    const Index start = s * factors.layout.n;
    return substitute(factors.of(s % matrices), OneLine<const Real>{b + start}, OneLine<Real>{x + start}, checked);
  }
};

}  // namespace fluidpde::detail
