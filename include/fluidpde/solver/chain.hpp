// The direct solve of the library's operator in one dimension:
//
//   d_i x_i + c_i (x_i - x_(i-1)) + c_(i+1) (x_i - x_(i+1)) = b_i,    i = 0 ... n - 1,    d >= 0, c >= 0.
//
// An open chain has x_(-1) = x_n = 0, so c_0 and c_n tie its ends to ground. A cyclic one has c_n = c_0, and its
// indices wrap. Each part that nothing ties to ground has one unknown pinned to 0.
#pragma once

#include <utility>

#include "fluidpde/backend/buffer.hpp"
#include "fluidpde/backend/cpu/lines.hpp"
#include "fluidpde/backend/lines_chain.hpp"
#include "fluidpde/backend/lines_substitute.hpp"

namespace fluidpde::detail {

// All pointers are to the backend's memory. Only the constructor allocates, and nothing waits for a device.
template <Precision Real, Backend B>
class Chain {
 public:
  Chain(B backend, Index n, bool cyclic)
      : layout_(Lines<B>::layout(n, cyclic)), r_(backend, n), u_(std::move(backend), n) {}

  // Takes n values of d and n + 1 of c.
  //
  // `drop_constant` promises that sum(b) is zero but for round-off, and asks for x only up to a constant. If d is so
  // small that this round-off could swamp x, the last unknown is pinned to 0. Any larger d is solved for as usual,
  // since pinning would then bend x.
  void factor(const double* d, const double* c, bool drop_constant = false) {
    Lines<B>::factor(r_.backend(), ChainFactoring{factors(), d, c, drop_constant ? epsilon<Real> : 0});
  }

  // b and x may be the same. A value that is not finite spreads to x, unreported.
  void solve(const Real* b, Real* x) const {
    Lines<B>::solve_unchecked(r_.backend(), Substitution<Real>{factors(), b, x});
  }

 private:
  LineFactors factors() const { return {layout_, u_.data(), r_.data(), u_.data()}; }

  LineLayout layout_;
  Buffer<double, B> r_, u_;
};

}  // namespace fluidpde::detail
