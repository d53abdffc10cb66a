// Factors of  d_i x_i + c_i (x_i - x_(i-1)) + c_(i+1) (x_i - x_(i+1)) = b_i,  with d, c >= 0, without a subtraction.
//
// The rows are a ladder of conductances: c between neighbours, d to ground. Once the rows before it are eliminated,
// row i sees the conductance s_i to ground, and
//
//   pivot_i = s_i + c_(i+1),    l_i = u_i = c_(i+1) / pivot_i,    s_(i+1) = d_(i+1) + s_i u_i.
//
// Every term is positive, so d counts in full however far below c it lies. A pivot of zero gives r = u = 0, which
// pins that unknown to zero.
#pragma once

#include "fluidpde/backend/lines.hpp"

namespace fluidpde::detail {

// What the eliminated rows amount to, between the next row and an anchor that is kept: the last row of a ring, or the
// first row of a piece.
template <LineValue T>
struct Ladder {
  T ground;         // from the next row to ground
  T through;        // from the next row to the anchor
  T anchor_ground;  // from the anchor to ground

  // The star-mesh transform of the next row. u has its own division, so that it is exactly 1 where s is negligible.
  FLUIDPDE_CELL void eliminate(const T& d, const T& c_next, T& r, T& u) {
    const T s = d + ground, pivot = s + (through + c_next);
    r = divide_or_zero(T(1.0), pivot);
    u = divide_or_zero(c_next, pivot);
    anchor_ground = multiply_add(through * r, s, anchor_ground);
    ground = s * u;
    through = through * u;
  }
};

struct ChainFactoring {
  LineFactors factors;
  const double *d, *c;
  double negligible;  // pin the last unknown if that changes the differences of x by less than this fraction

  FLUIDPDE_CELL Ladder<double> start() const {
    return factors.layout.cyclic ? Ladder<double>{0, c[0], 0} : Ladder<double>{c[0], 0, 0};
  }

  // Factors the tail of the layout, given the ladder of all its pieces.
  FLUIDPDE_CELL void finish(Ladder<double> ladder) const {
    const LineLayout layout = factors.layout;
    for (Index i = layout.pieces() * layout.length; i < layout.open_rows(); ++i) {
      double r = 0, u = 0;
      ladder.eliminate(d[i], c[i + 1], r, u);
      factors.r[i] = r, factors.u[i] = u;
    }
    const Index m = layout.n - 1;
    if (layout.cyclic) {
      factors.r[m] = divide_or_zero(1, d[m] + ladder.ground + ladder.anchor_ground);
      factors.u[m] = c[0];
    }
    if (negligible > 0 && factors.r[m] != 0 && floats()) factors.r[m] = 0;
  }

  // Whether the chain is connected, with ties to ground that are negligible beside its resistance from end to end.
  FLUIDPDE_CELL bool floats() const {
    const Index n = factors.layout.n;
    const bool closed = factors.layout.cyclic && n > 1 && c[0] > 0;
    double ground = factors.layout.cyclic ? d[0] : d[0] + c[0] + c[n], resistance = closed ? 1 / c[0] : 0;
    int parts = closed ? 0 : 1;
    for (Index i = 1; i < n; ++i) {
      ground += d[i];
      if (c[i] > 0)
        resistance += 1 / c[i];
      else
        ++parts;
      if (parts > 1 || ground * resistance > negligible) return false;
    }
    return n > 1 || factors.layout.cyclic || c[0] + c[1] == 0;
  }
};

}  // namespace fluidpde::detail
