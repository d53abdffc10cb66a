// Substitution with the factors of a tridiagonal matrix, for every backend.
//
//   down:  y_i = b_i + l_(i-1) y_(i-1)        l_i = -A(i+1, i) r_i,  r_i = 1 / pivot_i
//   up:    x_i = r_i y_i + u_i x_(i+1)        u_i = -A(i, i+1) r_i
//
// A cyclic line holds back its last unknown, x_m. The other rows are then an open line with x_m beyond both ends, and
// a first pass that writes nothing finds x_m. Row m keeps 1 / (Schur complement) in r, and minus the corners in l, u.
#pragma once

#include <concepts>

#include "fluidpde/backend/lines.hpp"

namespace fluidpde::detail {

// What a stretch of rows does to its neighbours. If `in` is added to its first b, and `next` is the x after it, then
//   the b after it gains  y + L in,     and its own first x is  x + H in + U next.
template <LineValue T>
struct LineTransfer {
  T y, x, L, H, U;

  FLUIDPDE_CELL static LineTransfer of_no_rows() { return {T(0.0), T(0.0), T(1.0), T(0.0), T(1.0)}; }

  FLUIDPDE_CELL void append(const T& b, const T& l, const T& r, const T& u) {
    const T weight = U * r, sum = b + y;
    x = multiply_add(weight, sum, x);
    H = multiply_add(weight, L, H);
    y = l * sum;
    L = l * L;
    U = u * U;
  }

  FLUIDPDE_CELL void append(const LineTransfer& more) {
    x = multiply_add(U, multiply_add(more.H, y, more.x), x);
    H = multiply_add(U * more.H, L, H);
    y = multiply_add(more.L, y, more.y);
    L = more.L * L;
    U = more.U * U;
  }
};

template <LineRows Rows, LineValue T>
FLUIDPDE_CELL void summarise(const LineFactors& f, RowRun run, const Rows& b, LineTransfer<T>& transfer) {
  const Index end = run.first + run.count;
  Index i = run.first, at = run.at;
  for (T even, odd; i + 1 < end; i += 2, at += 2 * run.stride) {
    b.load(i, even, odd);
    transfer.append(even, b.factor(f.l, at), b.factor(f.r, at), b.factor(f.u, at));
    transfer.append(odd, b.factor(f.l, at + run.stride), b.factor(f.r, at + run.stride),
                    b.factor(f.u, at + run.stride));
  }
  if (i < end) transfer.append(b.load(i), b.factor(f.l, at), b.factor(f.r, at), b.factor(f.u, at));
}

// Leaves r y in x, which unlike y has the size of the solution. `carry` enters the first b and leaves for the next.
template <LineRows Source, LineRows Rows, LineValue T>
FLUIDPDE_CELL void sweep_down(const LineFactors& f, RowRun run, const Source& b, const Rows& x, T& carry) {
  const Index end = run.first + run.count;
  Index i = run.first, at = run.at;
  T y = carry, l(1.0);
  for (T even, odd; i + 1 < end; i += 2, at += 2 * run.stride) {
    b.load(i, even, odd);
    even = multiply_add(l, y, even);
    y = multiply_add(b.factor(f.l, at), even, odd);
    l = b.factor(f.l, at + run.stride);
    x.store(i, b.factor(f.r, at) * even, b.factor(f.r, at + run.stride) * y);
  }
  if (i < end) {
    y = multiply_add(l, y, b.load(i));
    l = b.factor(f.l, at);
    x.store(i, b.factor(f.r, at) * y);
  }
  carry = l * y;
}

// `next` enters as the x after these rows and leaves as their first. A value that is not finite spreads to that one,
// but a double that is too large for a float does not.
template <LineRows Rows, LineValue T>
FLUIDPDE_CELL void sweep_up(const LineFactors& f, RowRun run, const Rows& x, T& next, Tripwire<T>& wire) {
  constexpr bool narrow = std::same_as<typename Rows::Real, float>;
  const T largest(largest_finite<typename Rows::Real>);
  Index i = run.first + run.count - 1, at = run.at + (run.count - 1) * run.stride;
  for (T even, odd; i > run.first; i -= 2, at -= 2 * run.stride) {
    x.load(i - 1, even, odd);
    odd = multiply_add(x.factor(f.u, at), next, odd);
    next = multiply_add(x.factor(f.u, at - run.stride), odd, even);
    x.store(i - 1, next, odd);
    if constexpr (narrow) wire.watch(odd, largest), wire.watch(next, largest);
  }
  if (i == run.first) {
    next = multiply_add(x.factor(f.u, at), next, x.load(i));
    x.store(i, next);
  }
  wire.watch(next, largest);
}

// The last unknown of a cyclic line, from its b and the LineTransfer of the other rows.
template <LineRows Rows, LineValue T>
FLUIDPDE_CELL T held_back(const LineFactors& f, const Rows& b, const LineTransfer<T>& open) {
  const Index m = f.layout.n - 1;
  return b.factor(f.r, m) * multiply_add(b.factor(f.u, m), open.x, b.load(m) + open.y);
}

enum class LineTask {
  reduce,         // only append the rows to `ends`
  solve,          // ends.y is added to the first b and ends.x lies after the last row; ends.x becomes the first x
  solve_or_stop,  // the same, but stop so early that the first value in x that is not finite shows the cause
};

// b and x may be the same. Returns false if a value is not finite. For a whole system, `ends` is of_no_rows().
template <LineRows Source, LineRows Rows, LineValue T>
FLUIDPDE_CELL bool substitute(const LineFactors f, const Source& b, const Rows& x, LineTask task,
                              LineTransfer<T>& ends) {
  const Index pieces = f.layout.pieces(), m = f.layout.n - 1;
  Tripwire<T> wire;
  if (f.layout.cyclic || task == LineTask::reduce) {
    LineTransfer<T> open = ends;
    for (Index k = 0; k <= pieces; ++k) summarise(f, f.layout.run(k), b, open);
    ends = open;
    if (task == LineTask::reduce) return true;
    ends.x = held_back(f, b, open);
    ends.y = b.factor(f.l, m) * ends.x;
    wire.watch(ends.x, T(largest_finite<typename Rows::Real>));
    if (task == LineTask::solve_or_stop && wire.tripped()) return false;
    x.store(m, ends.x);
  }
  T carry = ends.y;
  for (Index k = 0; k <= pieces; ++k) sweep_down(f, f.layout.run(k), b, x, carry);
  wire.watch(carry, T(largest_finite<double>));
  if (task == LineTask::solve_or_stop && wire.tripped()) return false;
  T next = ends.x;
  for (Index k = pieces; k >= 0; --k) sweep_up(f, f.layout.run(k), x, next, wire);
  ends.x = next;
  return !wire.tripped();
}

// The one scalar copy of the above.
template <Precision Real>
FLUIDPDE_HOST_DEVICE FLUIDPDE_NOINLINE bool substitute_one(const LineFactors& f, const Real* b, Real* x, LineTask task,
                                                           LineTransfer<double>& ends) {
  return substitute(f, OneLine<const Real>{b}, OneLine<Real>{x}, task, ends);
}

// Right-hand sides stored one after another. System s has matrix s % matrices.
template <Precision Real>
struct Substitution {
  LineFactors factors;
  const Real* b;
  Real* x;
  Index systems = 1, matrices = 1;
  bool amplifies = false;  // products of l or of u grow large, so that a line must not be solved in pieces
  LineTask task = LineTask::solve;

  FLUIDPDE_CELL bool solve(Index s) const {
    const Index start = s * factors.layout.n;
    // A lone system looks before it writes, so that a refusal leaves it as it was.
    if (task == LineTask::solve_or_stop && systems == 1) {
      Tripwire<double> wire;
      for (Index i = 0; i < factors.layout.n; ++i) wire.watch(b[i], largest_finite<double>);
      if (wire.tripped()) return false;
    }
    auto ends = LineTransfer<double>::of_no_rows();
    return substitute_one(factors.of(s % matrices), b + start, x + start, task, ends);
  }
};

}  // namespace fluidpde::detail
