// Factors of  d_i x_i + c_i (x_i - x_(i-1)) + c_(i+1) (x_i - x_(i+1)) = b_i,  with d, c >= 0, without a subtraction.
//
// The rows are a ladder of conductances: c between neighbours, d to ground. Once the rows before it are eliminated,
// row i sees the conductance s_i to ground, and
//
//   pivot_i = s_i + c_(i+1),    u_i = c_(i+1) / pivot_i,    s_(i+1) = d_(i+1) + s_i u_i.
//
// Every term is positive, so d counts in full however far below c it lies.
#pragma once

#include "fluidpde/backend/lines.hpp"

namespace fluidpde::detail {

struct ChainFactoring {
  LineFactors factors;
  const double *d, *c;
  double negligible;  // pin the last unknown if that changes the differences of x by less than this fraction

  FLUIDPDE_CELL void run() const {
    const LineLayout layout = factors.layout;
    // The held-back row of a ring is tied to the current row by `through`, and to ground by `grounded`.
    double ground = layout.cyclic ? 0 : c[0], through = layout.cyclic ? c[0] : 0, grounded = 0;
    for (Index k = 0; k <= layout.pieces(); ++k) {
      const Run run = layout.run(k);
      for (Index j = 0; j < run.count; ++j) {
        const double s = d[run.first + j] + ground, link = c[run.first + j + 1], pivot = s + (through + link);
        const double r = pivot > 0 ? 1 / pivot : 0, u = pivot > 0 ? link / pivot : 0;
        factors.r[run.at + j * run.stride] = r;
        factors.u[run.at + j * run.stride] = u;
        grounded += through * r * s;
        ground = s * u;
        through *= u;
      }
    }
    const Index m = layout.n - 1;
    if (layout.cyclic) {
      const double schur = d[m] + ground + grounded;
      factors.r[m] = schur > 0 ? 1 / schur : 0;
      factors.u[m] = c[0];
    }
    if (negligible > 0 && floats()) factors.r[m] = 0;
  }

  // Whether the chain is one piece whose ties to ground are negligible beside its own resistance from end to end.
  FLUIDPDE_CELL bool floats() const {
    const Index n = factors.layout.n;
    const bool cyclic = factors.layout.cyclic;
    double ground = cyclic ? 0 : c[0] + c[n], resistance = 0;
    Index breaks = cyclic && c[0] > 0 ? -1 : 0;
    if (breaks < 0 && n > 1) resistance = 1 / c[0];
    for (Index i = 1; i < n; ++i) {
      ground += d[i];
      if (c[i] > 0)
        resistance += 1 / c[i];
      else
        ++breaks;
      if (breaks > 0 || ground * resistance > negligible) return false;
    }
    return (ground + d[0]) * resistance <= negligible;
  }
};

}  // namespace fluidpde::detail
