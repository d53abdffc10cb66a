// One long line, cut into pieces that run in lanes and threads.
//
// A first pass reduces each piece to its effect on its neighbours. A short serial pass joins these, which gives every
// piece the values at its ends. A second pass then finishes the pieces independently. Nothing is truncated, and the
// cuts depend only on n, so the result does not depend on the number of threads.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "fluidpde/backend/cpu/lines_lanes.hpp"
#include "fluidpde/backend/cpu/threads.hpp"
#include "fluidpde/backend/cpu/vectors.hpp"
#include "fluidpde/backend/lines_chain.hpp"
#include "fluidpde/backend/lines_substitute.hpp"

namespace fluidpde::detail {

// With a bounded number of pieces, the joins fit on the stack.
inline constexpr Index most_groups = 128;
inline constexpr Index most_pieces = most_groups * LineLayout::lanes;

inline LineLayout layout_in_pieces(Index n, bool cyclic) {
  constexpr Index shortest_worth_cutting = 49, rows_in_a_group = 4096;
  if (n < shortest_worth_cutting) return {n, cyclic};
  const auto wanted = static_cast<std::uint64_t>(smaller(ceil_div(n, rows_in_a_group), most_groups));
  const auto groups = static_cast<Index>(std::bit_ceil(wanted));
  const Index length = (n - 1) / (2 * groups * LineLayout::lanes) * 2;
  return {n, cyclic, groups, length % 256 == 0 ? length - 2 : length};  // or the lanes would share a cache set
}

// Thread `rank` of `size` takes the items from its own start up to that of the next rank.
inline Index share_start(Index items, int rank, int size) { return items * rank / size; }

template <Precision Real>
class PieceSolve {
 public:
  PieceSolve(const LineFactors& factors, const Real* b, Real* x) : factors_(factors), b_(b), x_(x) {}

  // Every thread of a team calls this. LineTask::solve_or_stop does not touch x if b is not finite.
  template <ThreadPolicy Threads, VectorPolicy Vectors>
  FLUIDPDE_NOINLINE bool solve(int rank, int size, LineTask task) {
    const auto kernel = Vectors::template select<LaneSubstitution<Real>>();
    const Index length = factors_.layout.length, groups = factors_.layout.groups;
    const Index first = share_start(groups, rank, size), last = share_start(groups, rank + 1, size);
    bool finite = true;
    const auto pass = [&](Index group, LineTask step) {
      const Index start = group * lanes * length;
      kernel({open_line(start, length), b_ + start, x_ + start, lanes, false, step, &ends_[group], finite});
    };
    for (Index group = first; group < last; ++group) pass(group, LineTask::reduce);
    Threads::barrier(size);
    if (rank == 0) finite = join(task);
    Threads::barrier(size);
    if (stopped_) return false;
    for (Index group = last - 1; group >= first; --group) pass(group, LineTask::solve);  // the last are still in cache
    return finite;
  }

 private:
  static constexpr int lanes = LineLayout::lanes;

  LineFactors open_line(Index start, Index rows) const {
    return {{rows}, factors_.l + start, factors_.r + start, factors_.u + start};
  }

  // Gives each piece what enters it from above and the x that follows it. Also solves the tail.
  bool join(LineTask task) {
    const LineLayout& layout = factors_.layout;
    const Index pieces = layout.pieces(), m = layout.n - 1;
    const RowRun tail = layout.run(pieces);
    const auto on_tail = [&](LineTask step, LineTransfer<double>& ends) {
      return substitute_one(open_line(tail.at, tail.count), b_ + tail.first, x_ + tail.first, step, ends);
    };

    auto open = LineTransfer<double>::of_no_rows();
    if (layout.cyclic || task == LineTask::solve_or_stop) {
      for (Index k = 0; k < pieces; ++k) open.append(ends_[k / lanes].lane(k % lanes));
      on_tail(LineTask::reduce, open);
    }
    const double last = layout.cyclic ? held_back(factors_, OneLine<const Real>{b_}, open) : 0;
    stopped_ = task == LineTask::solve_or_stop && !(is_finite(open.y) && is_finite(last));
    if (stopped_) return false;
    if (layout.cyclic) x_[m] = static_cast<Real>(last);

    double carry = layout.cyclic ? factors_.l[m] * last : 0;
    for (Index k = 0; k < pieces; ++k) {
      LaneTransfers& group = ends_[k / lanes];
      const Index j = k % lanes;
      group.x[j] += group.H[j] * carry;
      carry = multiply_add(group.L[j], carry, std::exchange(group.y[j], carry));
    }
    open.y = carry, open.x = last;
    const bool finite = on_tail(LineTask::solve, open) && is_finite(static_cast<Real>(last));
    double next = open.x;
    for (Index k = pieces - 1; k >= 0; --k) {
      LaneTransfers& group = ends_[k / lanes];
      next = multiply_add(group.U[k % lanes], next, std::exchange(group.x[k % lanes], next));
    }
    return finite;
  }

  LineFactors factors_;
  const Real* b_;
  Real* x_;
  bool stopped_ = false;
  LaneTransfers ends_[most_groups];  // the first pass writes those that are used
};

// The first pass reduces each piece to a Ladder that is anchored at its first row. These form a shorter chain.
class PieceFactoring {
 public:
  explicit PieceFactoring(const ChainFactoring& chain) : chain_(chain) {}

  // Every thread of a team calls this.
  template <ThreadPolicy Threads, VectorPolicy Vectors>
  void factor(int rank, int size) {
    const KernelPointer<Pass> pass = Vectors::template select<Pass>();
    const Index groups = chain_.factors.layout.groups;
    const Index first = share_start(groups, rank, size), last = share_start(groups, rank + 1, size);
    for (Index group = first; group < last; ++group) pass({this, group, true});
    Threads::barrier(size);
    if (rank == 0) join();
    Threads::barrier(size);
    for (Index group = last - 1; group >= first; --group) pass({this, group, false});
  }

 private:
  struct Pass {
    struct Arguments {
      PieceFactoring* self;
      Index group;
      bool reduce;
    };

    template <int Bytes>
    FLUIDPDE_INLINE static void run([[maybe_unused]] const Arguments& arguments) {
#if !defined(__CUDA_ARCH__)
      constexpr int width = lanes_in<double, Bytes>;
      using T = Pack<width>;
      PieceFactoring& self = *arguments.self;
      const LineFactors factors = self.chain_.factors;
      const Index length = factors.layout.length, k = arguments.group * LineLayout::lanes, start = k * length;
      const ManyLines<const double, width> d(self.chain_.d + start, length), c(self.chain_.c + start + 1, length);
      const bool reduce = arguments.reduce;
      Ladder<T> ladder{T(0.0), T(0.0), T(0.0)};
      if (!reduce) ladder.ground = T::load(self.ground_ + k), ladder.through = T::load(self.through_ + k);
      for (Index j = 0; j < length; j += 2) {
        T d_even, d_odd, c_even, c_odd, r[2], u[2];
        d.load(j, d_even, d_odd), c.load(j, c_even, c_odd);
        ladder.eliminate(d_even, c_even, r[0], u[0]);
        if (reduce && j == 0) ladder = {T(0.0), c_even, d_even};
        ladder.eliminate(d_odd, c_odd, r[1], u[1]);
        if (reduce) continue;
        const Index at = start + j * LineLayout::lanes;
        r[0].store(factors.r + at), r[1].store(factors.r + at + LineLayout::lanes);
        u[0].store(factors.u + at), u[1].store(factors.u + at + LineLayout::lanes);
      }
      ladder.ground.store(self.ground_ + k), ladder.through.store(self.through_ + k);
      ladder.anchor_ground.store(self.anchor_ground_ + k);
#endif
    }
  };

  // Leaves in ground_ and through_ the ladder at which each piece starts.
  void join() {
    Ladder<double> ladder = chain_.start();
    for (Index k = 0; k < chain_.factors.layout.pieces(); ++k) {
      const double ground = std::exchange(ground_[k], ladder.ground), link = std::exchange(through_[k], ladder.through);
      double r = 0, u = 0;
      ladder.eliminate(anchor_ground_[k], link, r, u);
      ladder.ground += ground;
    }
    chain_.finish(ladder);
  }

  ChainFactoring chain_;
  double ground_[most_pieces], through_[most_pieces], anchor_ground_[most_pieces];
};

}  // namespace fluidpde::detail
