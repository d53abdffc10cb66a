// The two vector kernels for tridiagonal lines. Each lane takes a line, which may be a system or a piece of one.
//
// Their bodies are hidden from nvcc's device pass, which refuses vector types in functions that it could also compile.
#pragma once

#include "fluidpde/backend/cpu/lines_transpose.hpp"
#include "fluidpde/backend/lines_eliminate.hpp"
#include "fluidpde/backend/lines_substitute.hpp"

namespace fluidpde::detail {

// The LineTransfer of each lane, in a form that does not depend on the width of a register.
struct LaneTransfers {
  static constexpr int lanes = LineLayout::lanes;
  double y[lanes], x[lanes], L[lanes], H[lanes], U[lanes];

  LineTransfer<double> lane(Index k) const { return {y[k], x[k], L[k], H[k], U[k]}; }
};

template <Precision Real>
struct LaneSubstitution {
  struct Arguments {
    const LineFactors& factors;
    const Real* b;  // lines that follow one another
    Real* x;
    Index lines;      // the first eight of these are taken
    bool one_matrix;  // otherwise the factors of the lines are interleaved
    LineTask task;
    LaneTransfers* ends;  // null for whole systems
    bool& finite;         // cleared if a value is not
  };

  template <int Bytes>
  FLUIDPDE_INLINE static void run([[maybe_unused]] const Arguments& in) {
#if !defined(__CUDA_ARCH__)
    constexpr int width = lanes_in<double, Bytes>;
    using T = Pack<width>;
    const Index lanes = LineLayout::lanes, n = in.factors.layout.n;
    ManyLines<const Real, width> b(in.b, n, in.lines);
    ManyLines<Real, width> x(in.x, n, in.lines);
    b.one_matrix = x.one_matrix = in.one_matrix;
    if (in.lines >= 2 * lanes) b.ahead = in.b + lanes * n, x.ahead = b.ahead + lanes / 2 * n;
    auto ends = LineTransfer<T>::of_no_rows();
    if (in.ends != nullptr && in.task != LineTask::reduce) ends.y = T::load(in.ends->y), ends.x = T::load(in.ends->x);
    if (!substitute(in.factors, b, x, in.task, ends)) in.finite = false;
    if (in.task != LineTask::reduce) return;
    ends.y.store(in.ends->y), ends.x.store(in.ends->x);
    ends.L.store(in.ends->L), ends.H.store(in.ends->H), ends.U.store(in.ends->U);
#endif
  }
};

// Up to eight systems with a matrix each, whose factors are not kept. The sweep down rides on the elimination, whose
// divisions leave time for it, and b is written only if the matrices are sound.
template <Precision Real>
struct LaneElimination {
  static constexpr Index lanes = LineLayout::lanes;
  static constexpr Index block = 512;  // rows that are transposed at a time

  static Index scratch_doubles(Index n) { return (3 * n + 2 * smaller(block, n)) * lanes; }

  struct Arguments {
    const Diagonals<Real>& diagonals;
    Real* b;
    Index first;    // system
    void* scratch;  // on a cache line
    bool& solved;   // cleared on any trouble
  };

  template <int Bytes>
  FLUIDPDE_INLINE static void run([[maybe_unused]] const Arguments& in) {
#if !defined(__CUDA_ARCH__)
    constexpr int width = lanes_in<double, Bytes>;
    using T = Pack<width>;
    const Diagonals<Real> a = in.diagonals;
    const Index n = a.n, m = n - 1, lines = a.matrices - in.first;
    // Aligning one array makes clang align the whole frame, and with it the registers that it spills.
    alignas(64) const Real* const start[] = {a.below + in.first * a.off_length, a.diagonal + in.first * n,
                                             a.above + in.first * a.off_length, in.b + in.first * n};
    const Index stride[] = {a.off_length, n, a.off_length, n}, length[] = {m, n, m, n};
    T *w = static_cast<T*>(in.scratch), *u = w + n, *z = u + n;  // x_i = w_i + u_i x_(i+1) + z_i x_m
    T *below = z + n, *diagonal = below + smaller(block, n);     // the other two arrays go straight to u and w
    // The next eight systems are fetched at an even pace: `above` and half of b while rows are transposed, `below` and
    // `diagonal` during the elimination, and the rest of b on the way up.
    const Index next = lines >= 2 * lanes ? lanes : 0, half = next + next / 2;
    const Real* const ahead[] = {start[2] + next * stride[2], start[2] + half * stride[2], start[3] + next * n,
                                 nullptr};

    AnyHazard<T> witness;
    T ring[] = {T(0.0), T(0.0), T(0.0)}, carry(0.0), lost(0.0);
    for (int k = 0; a.cyclic && k < 3; ++k)
      ring[k] = ManyLines<const Real, width>(start[k], stride[k], lines).load(k == 0 ? -1 : m);
    Elimination<T, Real> elimination(a.cyclic, ring[0], ring[1], ring[2]);
    for (Index begin = 0; begin < n; begin += block) {
      // One array at a time: at a stride that is a power of two, more than eight lines would evict one another.
      T* const tile[] = {below, diagonal, u + begin, w + begin};
      for (int k = 0; k < 4; ++k) {
        ManyLines<const Real, width> rows(start[k], stride[k], lines);
        rows.ahead = ahead[k];
        rows.load_rows(begin, smaller(block, length[k] - begin), tile[k]);
      }
      if (m - begin < block) below[m - begin] = u[m] = T(0.0);
      for (Index i = begin, j = 0; j < block && i < (a.cyclic ? m : n); ++i, ++j) {
        fetch_ahead(start[0], next * stride[0] + lanes * i), fetch_ahead(start[1], next * n + lanes * i);
        const T y = w[i] + carry, column = elimination.column(), border = elimination.border();
        const RowFactors<T> f = elimination.row(i, diagonal[j], u[i], below[j], witness);
        w[i] = f.r * y, u[i] = f.u, carry = f.l * y;
        if (a.cyclic) [[unlikely]]
          z[i] = f.r * column, lost = multiply_add(border, f.r * y, lost);
      }
    }
    if (a.cyclic) {
      w[m] = elimination.close_ring(m, witness) * (w[m] + carry + -lost);
      for (Index i = 0; i < m; ++i) w[i] = multiply_add(z[i], w[m], w[i]);
    }
    witness.wire.watch(w[m], T(largest_finite<Real>));
    const ManyLines<Real, width> x(in.b + in.first * n, n, lines);
    if (witness.wire.tripped() || !finish(w, u, n, x, start[3] + half * n)) in.solved = false;
#endif
  }

 private:
  template <LineValue T, LineRows Rows>
  FLUIDPDE_INLINE static bool finish(const T* w, const T* u, Index n, const Rows& x, const Real* ahead) {
    const T largest(largest_finite<Real>);
    Tripwire<T> wire;
    Index i = n - 1;
    T next = w[i];
    for (; i > 0; i -= 2) {
      const T before = multiply_add(u[i - 1], next, w[i - 1]);
      x.store(i - 1, before, next);
      fetch_ahead(ahead, (n - 1 - i) * (lanes / 2));
      wire.watch(before, largest), wire.watch(next, largest);
      if (i > 1) next = multiply_add(u[i - 2], before, w[i - 2]);
    }
    if (i == 0) x.store(0, next), wire.watch(next, largest);
    return !wire.tripped();
  }
};

}  // namespace fluidpde::detail
