// The CPU's kernels. Each runs one stage on a block of rows, with the functor inlined into a vector loop along x.
//
// A row's last vector is computed whole, into padding. There is no scalar remainder, so an edge cell goes through the
// same instructions as any other, however the grid is cut into tiles.
#pragma once

#include <cstddef>
#include <utility>

#include "fluidpde/backend/cpu/register.hpp"
#include "fluidpde/backend/stage.hpp"

namespace fluidpde::detail {

// A sweep marches along its slowest axis, plane by plane. A plane is rows side by side along the cross axis; in two
// dimensions that is z, which is one cell thick.
constexpr int march_axis(int dim) { return dim == 3 ? 2 : 1; }
constexpr int cross_axis(int dim) { return dim == 3 ? 1 : 2; }

// The most planes of one result that exist at a time.
inline constexpr Index window = 64;

// A count of cells, rounded up to whole vectors.
template <Precision T, int Bytes>
FLUIDPDE_INLINE Index in_vectors(Index cells) {
  constexpr Index lanes = Bytes / sizeof(T);
  return (cells + lanes - 1) & -lanes;
}

// Where a block's cells are: in an array, or in planes that are scattered over the scratch memory. All in bytes.
struct Operand {
  std::byte* first;         // of an array
  std::byte* const* table;  // of a result: `window` planes, by index modulo `window`
  Index offset, row_stride, plane_stride;
  int reach;
};

struct Rows {
  const Stage* stage;
  Index3 first;  // the global index of the first cell
  Index cells, rows, planes;
  Index first_plane;  // as the tables count, which do not wrap on a periodic axis
  Operand in[Stage::most_sources], out;

  template <class T>
  FLUIDPDE_INLINE T* plane(const Operand& at, Index k) const {
    return reinterpret_cast<T*>(at.table != nullptr ? at.table[(first_plane + k) & (window - 1)] + at.offset
                                                    : at.first + k * at.plane_stride);
  }
  template <class T>
  FLUIDPDE_INLINE T* row(const Operand& at, Index j, Index k) const {
    return reinterpret_cast<T*>(plane<std::byte>(at, k) + j * at.row_stride);
  }
};

// Three planes of an input. Moved to a cell, it is that cell's accessor.
template <int D, Precision T>
struct Planes {
  const T *below, *centre, *above;
  Index stride;

  FLUIDPDE_CELL T operator()() const { return *centre; }
  FLUIDPDE_CELL T operator()(int axis, int step) const {
    if (axis == 0) return centre[step];
    return axis < D - 1 ? centre[step * stride] : step < 0 ? *below : *above;
  }
};

template <int D>
struct PlaneReader {
  const Rows& block;
  Index k;

  template <Precision T, bool WithGhosts>
  FLUIDPDE_INLINE Planes<D, T> open(Slot<T, WithGhosts> slot) const {
    const Operand& at = block.in[slot.index];
    const T* centre = block.plane<T>(at, k);
    const Index stride = at.row_stride / Index{sizeof(T)};
    if (D == 1 || at.reach == 0) return {centre, centre, centre, stride};
    // An array on faces has no plane below its first, and none is read there.
    return {at.table != nullptr ? block.plane<T>(at, k - 1) : centre, centre, block.plane<T>(at, k + 1), stride};
  }
  FLUIDPDE_INLINE Same<double> open(Scalar scalar) const { return {*scalar.address}; }
  FLUIDPDE_INLINE Index3 open(Position /*position*/) const { return shifted(block.first, march_axis(D), k); }
};

template <int D, Precision T>
FLUIDPDE_INLINE Planes<D, T> moved(const Planes<D, T>& p, Index i, Index j) {
  const Index by = i + j * p.stride;
  return {p.below + by, p.centre + by, p.above + by, p.stride};
}
template <Precision T>
FLUIDPDE_INLINE Same<T> moved(Same<T> same, Index /*i*/, Index /*j*/) {
  return same;
}
FLUIDPDE_INLINE Index3 moved(const Index3& position, Index i, Index j) {
  return {{position[0] + i, position[1] + j, position[2]}};
}
template <class Accessor, int N>
FLUIDPDE_INLINE Vec<Accessor, N> moved(const Vec<Accessor, N>& accessors, Index i, Index j) {
  Vec<Accessor, N> result{};
  FLUIDPDE_UNROLL
  for (int n = 0; n < N; ++n) result[n] = moved(accessors[n], i, j);
  return result;
}

// Calls Loop::plane(block, k, functor, accessors...) for each plane of a block. The functor and its numbers are copies,
// which no store can alias, so they stay in registers.
template <int D, int Bytes, class Loop, class F, std::size_t... I, class... Inputs>
FLUIDPDE_INLINE void for_each_plane(const Rows& block, const F functor,
                                    const Items<std::index_sequence<I...>, Inputs...> inputs) {
  for (Index k = 0; k < block.planes; ++k) {
    const PlaneReader<D> reader{block, k};
    Loop::template plane<Bytes>(block, k, functor, opened(reader, static_cast<const Item<I, Inputs>&>(inputs).item)...);
  }
}

template <int D, Precision T, class Recorded>
struct MapRows {
  using Arguments = Rows;

  template <int Bytes>
  static FLUIDPDE_INLINE void run(const Rows& block) {
    const auto bound = block.stage->unpack<Recorded>();
    for_each_plane<D, Bytes, MapRows>(block, bound.functor, bound.inputs);
  }

  template <int Bytes, class F, class... In>
  static FLUIDPDE_INLINE void plane(const Rows& block, Index k, const F functor, const In... in) {
    const Index n = in_vectors<T, Bytes>(block.cells), rows = D == 3 ? block.rows : 1;
    const Index stride = block.out.row_stride / Index{sizeof(T)};
    T* const first = block.plane<T>(block.out, k);
    for (Index j = 0; j < rows; ++j) {
      T* const out = first + j * stride;
      FLUIDPDE_INDEPENDENT
      for (Index i = 0; i < n; ++i) out[i] = static_cast<T>(functor(moved(in, i, j)...));
    }
  }
};

// Leaves one double in `out` for each block of each row.
template <int D, Fold How, class Recorded>
struct ReduceRows {
  using Arguments = Rows;

  template <int Bytes>
  static FLUIDPDE_INLINE void run(const Rows& block) {
    const auto bound = block.stage->unpack<Recorded>();
    for_each_plane<D, Bytes, ReduceRows>(block, bound.functor, bound.inputs);
  }

  template <int Bytes, class F, class... In>
  static FLUIDPDE_INLINE void plane(const Rows& block, Index k, const F term, const In... in) {
    using T = decltype(term(in...));
    for (Index j = 0; j < (D == 3 ? block.rows : 1); ++j) {
      auto* partial = block.row<double>(block.out, j, k);
      for (Index first = 0; first < block.cells; first += Layout::row_block) {
        const Index count = smaller(Layout::row_block, block.cells - first), n = in_vectors<T, Bytes>(count);
        alignas(64) T terms[Layout::row_block];
        FLUIDPDE_INDEPENDENT
        for (Index i = 0; i < n; ++i) terms[i] = term(moved(in, first + i, j)...);
        if constexpr (std::same_as<How, Add>) {
          LaneSum<T, Bytes> sum;
          sum.add(terms, count);
          *partial++ = sum.total();
        } else {
          *partial++ = largest(terms, count);
        }
      }
    }
  }

  template <Precision T>
  static FLUIDPDE_INLINE T largest(T* terms, Index count) {
    for (Index half = count / 2; half > 0; count -= half, half = count / 2) {
      FLUIDPDE_INDEPENDENT
      for (Index i = 0; i < half; ++i) terms[i] = Largest{}(terms[i], terms[count - half + i]);
    }
    return terms[0];
  }
};

// Copies exactly `cells` bytes of each row. For rows of a few kilobytes, memcpy picks a slower instruction.
struct CopyRows {
  using Arguments = Rows;

  template <int Bytes>
  static FLUIDPDE_INLINE void run(const Rows& block) {
    using Register = typename RegisterOf<std::uint64_t, lanes_in<std::uint64_t, Bytes>>::Type;
    constexpr Index size = sizeof(Register);
    const Index n = block.cells;
    for (Index k = 0; k < block.planes; ++k)
      for (Index j = 0; j < block.rows; ++j) {
        const std::byte* from = block.row<std::byte>(block.in[0], j, k);
        std::byte* to = block.row<std::byte>(block.out, j, k);
        if (n < size) std::memcpy(to, from, n);
        for (Index next = 0; next < n && n >= size; next += size) {
          const Index at = smaller(next, n - size);
          Register moved;
          std::memcpy(&moved, from + at, size);
          std::memcpy(to + at, &moved, size);
        }
      }
  }
};

}  // namespace fluidpde::detail
