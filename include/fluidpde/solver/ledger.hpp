// The numbers of one solve. They stay in the backend's memory, so a fixed number of iterations never waits for a
// device.
//
// For a closed operator, summing A x = b over all cells gives  sum(d x) = sum(b). That one equation fixes the constant
// part of x, which iterations find slowly and round-off can swamp, so it is applied directly: x stands for x + offset.
// It is why an insulated box keeps its heat to round-off, whatever the tolerance. With d = 0 the constant is free, and
// the offset removes the mean of x instead.
#pragma once

#include <cmath>

#include "fluidpde/core/real.hpp"

namespace fluidpde::detail {

struct Ledger {
  double sum, magnitude, square;  // of b, |b| and b^2
  double total;                   // sum(b) as the equation knows it, free of the round-off of fluxes that cancel
  double diagonal_sum;

  double mean;                  // what is taken off b to make it agree with the total
  double scale, inverse_scale;  // residuals are multiplied by this, which brings b to order 1
  double norm;                  // |b|, scaled
  bool unsolvable;              // a singular problem whose b does not sum to zero
  double health;                // see NoteHealth

  double residual, step, size;  // squared norms of r, e and x, scaled
  double weighted_sum;          // of d x; of x where d is uniform
  double offset;
  double first, second;  // for sums that are read at once

  double zero = 0, one = 1;  // so that a plain b - A u shares the kernel of the scaled one
};

// How the constant part of x is fixed.
struct Anchor {
  enum class Kind { none, zero_mean, total };
  Kind kind;
  double count;
  double uniform_diagonal;  // 0 where d varies

  FLUIDPDE_CELL void operator()(Ledger& l) const {
    if (kind == Kind::none)
      l.offset = 0;
    else if (kind == Kind::zero_mean)
      l.offset = -l.weighted_sum / count;
    else if (uniform_diagonal > 0)
      l.offset = (l.total / uniform_diagonal - l.weighted_sum) / count;
    else
      l.offset = (l.total - l.weighted_sum) / l.diagonal_sum;
  }
};

// Turns the sums over factor * b into the mean, the scale and the norm.
struct OpenLedger {
  Anchor anchor;
  double factor;
  bool total_given, from_zero;
  double solvable_within;  // |sum(b)| / sum(|b|), for a singular problem

  FLUIDPDE_CELL void operator()(Ledger& l) const {
    const double n = anchor.count;
    const double size = std::fabs(factor), typical = size * l.magnitude / n;
    l.scale = typical > 1e-300 ? 1 / typical : 1;
    l.inverse_scale = 1 / l.scale;
    l.total = anchor.kind == Anchor::Kind::zero_mean ? 0 : total_given ? l.total : factor * l.sum;
    l.mean = anchor.kind == Anchor::Kind::none ? 0 : (factor * l.sum - l.total) / n;
    l.unsolvable =
        anchor.kind == Anchor::Kind::zero_mean && size > 0 && std::fabs(l.sum) > solvable_within * l.magnitude;
    // Where b^2 leaves the range of double, sum(|b|) / sqrt(n) is a lower bound.
    const bool in_range = l.square > 1e-280 && is_finite(l.square);
    l.norm = !(typical > 1e-300) ? 0 : l.scale * size * (in_range ? std::sqrt(l.square) : l.magnitude / std::sqrt(n));
    if (from_zero) l.weighted_sum = 0;
    anchor(l);
  }
};

// For a solve that does not wait: one number that is finite only if all went well.
struct NoteHealth {
  FLUIDPDE_CELL void operator()(Ledger& l) const { l.health = l.unsolvable ? HUGE_VAL : l.magnitude + l.weighted_sum; }
};

struct StartFromZero {
  Anchor anchor;
  FLUIDPDE_CELL void operator()(Ledger& l) const {
    l.weighted_sum = 0;
    anchor(l);
  }
};

}  // namespace fluidpde::detail
