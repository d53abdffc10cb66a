// Gaussian elimination without pivoting for  a_i x_(i-1) + d_i x_i + c_i x_(i+1) = b_i:
//
//   pivot_i = d_i + a_i u_(i-1),    r_i = 1 / pivot_i,    u_i = -c_i r_i,    l_i = -a_(i+1) r_i.
//
// It can go wrong in two ways, and both are watched. A pivot may be no larger than the rounding error that it carries,
// for which a first-order bound runs along. Or a small pivot may make the factors far larger than the matrix, which
// multiplies the backward error by the same amount. A matrix that is positive definite, or diagonally dominant by rows
// or by columns, has no such growth.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>

#include "fluidpde/backend/lines.hpp"

namespace fluidpde::detail {

// Times the precision's epsilon, this is a backward error of 2e-10 in double and 1e-5 in float.
template <Precision Real>
inline constexpr double growth_limit = std::same_as<Real, float> ? 1e2 : 1e6;

enum class Hazard { lost_pivot, huge_pivot, growth };

// A witness is shown, for each hazard of each row, a value whose magnitude must not pass a limit.
template <class W, class T>
concept Witness = requires(W witness, const T& value) {
  witness.watch(Hazard::growth, Index{}, value, value);
};

template <LineValue T>
struct AnyHazard {
  Tripwire<T> wire;

  FLUIDPDE_CELL void watch(Hazard /*hazard*/, Index /*row*/, const T& value, const T& limit) {
    wire.watch(value, limit);
  }
};

struct FirstHazard {
  double strictness = 1;  // what the limits are divided by
  bool found = false;
  Hazard hazard = Hazard::growth;
  Index row = 0;
  double excess = 0;  // value / limit

  FLUIDPDE_CELL void watch(Hazard kind, Index i, double value, double limit) {
    if (magnitude_bits(strictness * value) <= magnitude_bits(limit) || found) [[likely]]
      return;
    found = true, hazard = kind, row = i, excess = magnitude(value / limit);
  }
};

// Facts about a set of matrices, as bits, so that those of many threads can be merged.
using Findings = unsigned;
inline constexpr Findings found_hazard = 1, found_amplification = 2;

template <LineValue T>
struct RowFactors {
  T l, r, u;
};

template <LineValue T, Precision Real>
class Elimination {
 public:
  // A ring gives a_0 and the end of its last row; an open line gives zeros.
  FLUIDPDE_CELL Elimination(bool cyclic, const T& a_first, const T& d_last, const T& c_last)
      : cyclic_(cyclic),
        a_(a_first),
        d_last_(d_last),
        ring_allowed_(T(growth_limit<Real>) * (magnitude(d_last) + magnitude(c_last))),
        column_(-a_first),
        border_(c_last) {}

  template <Witness<T> W>
  FLUIDPDE_CELL RowFactors<T> row(Index i, const T& d, const T& c, const T& a_next, W& witness) {
    const T fill = a_ * u_, pivot = d + fill, r = T(1.0) / pivot, l = -a_next * r;
    const T allowed = T(growth_limit<Real>) * (magnitude(a_) + magnitude(d) + magnitude(c));
    error_ = multiply_add(magnitude(fill * r), error_ + T(2 * epsilon<Real>), T(epsilon<Real>));
    witness.watch(Hazard::growth, i - 1, fill, allowed);
    watch_pivot(i, pivot, error_, witness);
    u_ = -c * r;
    if (cyclic_) [[unlikely]] {
      witness.watch(Hazard::growth, i - 1, column_, allowed + ring_allowed_);
      witness.watch(Hazard::growth, i - 1, border_, allowed + ring_allowed_);
      const T term = border_ * (r * column_);
      overlap_ = overlap_ + term;
      overlap_size_ = overlap_size_ + magnitude(term);
      overlap_error_ = multiply_add(magnitude(term), drift_ + drift_ + error_, overlap_error_);
      drift_ = drift_ + error_ + T(epsilon<Real>);
      column_ = column_ * l;
      border_ = border_ * u_;
    }
    a_ = a_next;
    return {l, r, u_};
  }

  // The last row of a cyclic matrix, whose pivot is the Schur complement of all the others. Returns its r.
  template <Witness<T> W>
  FLUIDPDE_CELL T close_ring(Index m, W& witness) {
    const T fill = a_ * u_, schur = d_last_ + fill + (overlap_ + border_ + -column_), r = T(1.0) / schur;
    const T ends = magnitude(border_) + magnitude(column_), size = overlap_size_ + ends + magnitude(fill);
    const T inherited = magnitude(fill * r) * error_ + magnitude(ends * r) * drift_ + overlap_error_ * magnitude(r);
    const T error = multiply_add(T(epsilon<Real>), (size + magnitude(d_last_)) * magnitude(r), inherited);
    witness.watch(Hazard::growth, m - 1, size, multiply_add(T(growth_limit<Real>), magnitude(a_), ring_allowed_));
    watch_pivot(m, schur, error, witness);
    return r;
  }

  // In a ring, the next row's y gains column() x_m, and b_m loses border() times its r y.
  FLUIDPDE_CELL const T& column() const { return column_; }
  FLUIDPDE_CELL const T& border() const { return border_; }

 private:
  template <Witness<T> W>
  FLUIDPDE_CELL static void watch_pivot(Index i, const T& pivot, const T& relative_error, W& witness) {
    witness.watch(Hazard::huge_pivot, i, pivot, T(0x1p1022));  // its reciprocal would be flushed to zero
    witness.watch(Hazard::lost_pivot, i, relative_error, T(1.0));
  }

  bool cyclic_;
  T a_, u_ = T(0.0), error_ = T(0.0);  // error_ bounds the relative error of the latest pivot
  T d_last_, ring_allowed_;
  // A ring fills in its last column and its last row, the border. drift_ bounds their relative error.
  T column_, border_, drift_ = T(0.0);
  T overlap_ = T(0.0), overlap_size_ = T(0.0), overlap_error_ = T(0.0);  // the sum of border r column
};

// max(1, x), in a form that g++ cannot turn into an unpredictable branch.
FLUIDPDE_CELL double at_least_one(double x) { return 0.5 * (x + 1 + magnitude(x - 1)); }

// The diagonals of matrices that are stored one after another.
template <Precision Real>
struct Diagonals {
  const Real *below, *diagonal, *above;  // `below` starts at a_1
  Index n, matrices;
  Index off_length;  // of one matrix's off-diagonal: n or n - 1
  bool cyclic;

  // Returns whether some product of successive multipliers is large, which would magnify rounding errors at the seams
  // between pieces. The scale of a row does not enter that.
  FLUIDPDE_HOST_DEVICE FLUIDPDE_NOINLINE bool eliminate(Index matrix, const LineFactors f, FirstHazard& witness) const {
    const Real *a = below + matrix * off_length, *d = diagonal + matrix * n, *c = above + matrix * off_length;
    const Index m = n - 1;
    double a_this = cyclic ? a[-1] : 0, gain_down = 1, gain_up = 1;
    Tripwire<double> gains;
    Elimination<double, Real> elimination(cyclic, a_this, cyclic ? d[m] : 0, cyclic ? c[m] : 0);
    for (Index k = 0; k <= f.layout.pieces(); ++k) {
      const RowRun run = f.layout.run(k);
      for (Index i = run.first, at = run.at; i < run.first + run.count; ++i, at += run.stride) {
        const double a_next = i < m ? a[i] : 0;
        const RowFactors<double> row = elimination.row(i, d[i], i < m ? c[i] : 0, a_next, witness);
        f.l[at] = row.l, f.r[at] = row.r, f.u[at] = row.u;
        gain_down = at_least_one(gain_down * magnitude(a_this * row.r));
        gain_up = at_least_one(gain_up * magnitude(row.u));
        gains.watch(gain_down + gain_up, 200);
        a_this = a_next;
      }
    }
    if (cyclic) f.l[m] = -a[-1], f.r[m] = elimination.close_ring(m, witness), f.u[m] = -c[m];
    return gains.tripped();
  }

  FLUIDPDE_CELL Findings factor(Index k, const LineFactors& factors) const {
    FirstHazard witness;
    const bool amplifies = eliminate(k, factors.of(k), witness);
    return (witness.found ? found_hazard : 0) | (amplifies ? found_amplification : 0);
  }

  // For diagonals in host memory.
  bool symmetric() const {
    for (Index k = 0; k < matrices; ++k) {
      const Real *a = below + k * off_length, *c = above + k * off_length;
      if (n > 1 && std::memcmp(a, c, static_cast<std::size_t>(n - 1) * sizeof(Real)) != 0) return false;
      if (cyclic && std::memcmp(a - 1, c + n - 1, sizeof(Real)) != 0) return false;
    }
    return true;
  }
};

}  // namespace fluidpde::detail
