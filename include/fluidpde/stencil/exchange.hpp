// The one operator, per cell:  (A u)_i = d_i u_i - sum over faces of c_f (u_beyond - u_i).
//
// Its coefficients k come as one input: k[a] holds the conductances of the faces normal to axis a, each stored with
// the cell above it, and k[D] the diagonal d. They are numbers (Same) or arrays, and the formulas do not care which.
#pragma once

#include "fluidpde/backend/stage.hpp"

namespace fluidpde::detail {

// b - A u. Differences come first, so a uniform u exchanges exactly nothing, however large it is.
template <int D, Precision T, class K, class U>
FLUIDPDE_CELL T imbalance(const K& k, const U& u, T b) {
  T from_below = b - k[D]() * u(), from_above = k[0](0, +1) * (u(0, +1) - u());
  FLUIDPDE_UNROLL
  for (int a = 0; a < D; ++a) {
    from_below += k[a]() * (u(a, -1) - u());
    if (a > 0) from_above += k[a](a, +1) * (u(a, +1) - u());
  }
  return from_below + from_above;
}

// keep u + weight m (source b - A u): by choice of numbers a forward Euler step, a Jacobi sweep, a residual or A u.
template <int D, Precision T>
struct Relax {
  T keep = 1, weight = 1, source = 1;

  template <class K, class U, class B, class M>
  FLUIDPDE_CELL T operator()(const K& k, const U& u, const B& b, const M& m) const {
    return keep * u() + weight * m() * imbalance<D>(k, u, source * b());
  }
};

// scale (source b - mean - A u), in double whatever the precision of b and k: the true residual.
template <int D>
struct Defect {
  double source = 1;

  template <class K, class U, class B>
  FLUIDPDE_CELL double operator()(const K& k, const U& u, const B& b, Same<double> mean, Same<double> scale) const {
    return scale() * imbalance<D>(k, u, source * b() - mean());
  }
};

// The sum over a row of A, given a field w whose ghosts are the walls' alpha. Where w = 0 it is the diagonal entry;
// where w = -1, the sum of magnitudes.
template <int D, Precision T>
struct RowSum {
  template <class K, class W>
  FLUIDPDE_CELL T operator()(const K& k, const W& w) const {
    T sum = k[D]();
    FLUIDPDE_UNROLL
    for (int a = 0; a < D; ++a) sum += k[a]() * (1 - w(a, -1)) + k[a](a, +1) * (1 - w(a, +1));
    return sum;
  }
};

// The two loops that most time is spent in are Relax with uniform numbers multiplied out, at half its operations.

// A forward Euler step with no source and no decay. A uniform u still stays exactly as it is.
template <int D, Precision T>
struct Spread {
  Vec<T, D> r;

  template <class U>
  FLUIDPDE_CELL T operator()(const U& u) const {
    T next = u();
    FLUIDPDE_UNROLL
    for (int a = 0; a < D; ++a) next += r[a] * ((u(a, -1) + u(a, +1)) - 2 * u());
    return next;
  }
};

// For multigrid's corrections only, where an error of one rounding in the sum of the weights does no harm.
template <int D, Precision T>
struct Smooth {
  T centre, source;
  Vec<T, D> sides;

  template <class U, class B>
  FLUIDPDE_CELL T operator()(const U& u, const B& b) const {
    T next = centre * u() + source * b();
    FLUIDPDE_UNROLL
    for (int a = 0; a < D; ++a) next += sides[a] * (u(a, -1) + u(a, +1));
    return next;
  }
};

}  // namespace fluidpde::detail
