// The kernel that writes the ghosts of a stage's result as its planes are finished.
#pragma once

#include "fluidpde/backend/cpu/tiling.hpp"

namespace fluidpde::detail {

// Rows in scratch memory start on a cache line, and their padding holds a ghost of either neighbour.
inline Index row_with_ghosts(Index cells, Index element) { return (cells + 2 + 64 / element - 1) & -(64 / element); }

// An odd number of cache lines, so that planes fall in different cache sets, with one to spare for the first ghost.
inline Index staggered(Index plane_bytes) { return (plane_bytes + 64) | 64; }

// The planes of one result within a tile.
struct Window {
  std::byte* planes[window];
  Index3 first;     // the cell at which each plane starts; its entry for the march axis is zero
  Index row_cells;  // from one row to the next

  FLUIDPDE_INLINE std::byte*& plane(Index k) { return planes[k & (window - 1)]; }
  FLUIDPDE_INLINE Index offset(const Index3& cell, int cross) const {
    return (cell[cross] - first[cross]) * row_cells + cell[0] - first[0];
  }
};

// Cells of a result that no periodic side runs through; `at` is the first of them, wrapped into the grid. If they touch
// a wall across the march axis, the plane beyond it must be in the window.
struct Fresh {
  const Tiling* tiling;
  const Ghosts* ghosts;
  Window* result;
  Box box;
  Index3 at;
};

// One end of the rows of a result.
template <Precision T>
class RowEnd {
 public:
  FLUIDPDE_INLINE RowEnd(const Layout& layout, const Ghosts& ghosts, int end)
      : wall_(layout.periodic[0] ? Ghost{} : ghosts[0][end]),
        from_((end == 0) == layout.periodic[0] ? layout.cells[0] - 1 : 0),
        to_(end == 0 ? -1 : layout.cells[0]),
        alpha_(static_cast<T>(wall_.alpha)),
        beta_(static_cast<T>(wall_.beta)) {}

  // `row` points at x = 0.
  FLUIDPDE_INLINE void write(T* row, Index y, Index z) const {
    row[to_] = wall_.table.data == nullptr ? alpha_ * row[from_] + beta_ : wall_.beyond(row[from_], {{from_, y, z}});
  }

 private:
  Ghost wall_;
  Index from_, to_;
  T alpha_, beta_;
};

template <int D, Precision T>
struct GhostRows {
  using Arguments = Fresh;
  static constexpr int march = march_axis(D), cross = cross_axis(D);

  template <int Bytes>
  static FLUIDPDE_INLINE void run(const Fresh& fresh) {
    const Layout& layout = fresh.tiling->layout;
    const Box& box = fresh.box;
    // Row ends come last: a whole row runs on into the padding, where the next row keeps its first ghost.
    for (int side = 2 * layout.dim - 1; side >= 0; --side) {
      const int a = side / 2, end = side % 2;
      if (layout.periodic[a] && !fresh.tiling->closes(a)) continue;
      if (end == 0 ? box.lo[a] != 0 : box.hi[a] != layout.cells[a]) continue;
      a == 0 ? row_ends(fresh, end) : whole_rows<Bytes>(fresh, a, end);
    }
  }

 private:
  static FLUIDPDE_INLINE T* row(const Fresh& fresh, Index j, Index k) {
    Window& result = *fresh.result;
    return reinterpret_cast<T*>(result.plane(k)) + (D == 3 ? (j - result.first[1]) * result.row_cells : 0) -
           result.first[0];
  }

  static FLUIDPDE_INLINE void row_ends(const Fresh& fresh, int end) {
    const RowEnd<T> side(fresh.tiling->layout, *fresh.ghosts, end);
    const Box box = fresh.box;
    const Index dy = fresh.at[1] - box.lo[1], dz = fresh.at[2] - box.lo[2];
    for (Index z = box.lo[2]; z < (D == 3 ? box.hi[2] : box.lo[2] + 1); ++z)
      for (Index y = box.lo[1]; y < box.hi[1]; ++y) side.write(row(fresh, y, D == 3 ? z : y), y + dy, z + dz);
  }

  template <int Bytes>
  static FLUIDPDE_INLINE void whole_rows(const Fresh& fresh, int axis, int end) {
    const Layout& layout = fresh.tiling->layout;
    const Ghost wall = layout.periodic[axis] ? Ghost{} : (*fresh.ghosts)[axis][end];
    const Index n = layout.cells[axis], from = (end == 0) == layout.periodic[axis] ? n - 1 : 0, to = end == 0 ? -1 : n;
    const auto alpha = static_cast<T>(wall.alpha), beta = static_cast<T>(wall.beta);
    const int other = axis == march ? cross : march;
    const Index first = fresh.box.lo[0], count = fresh.box.extent(0);
    for (Index m = fresh.box.lo[other]; m < fresh.box.hi[other]; ++m) {
      const T* inside = (axis == march ? row(fresh, m, from) : row(fresh, from, m)) + first;
      T* ghost = (axis == march ? row(fresh, m, to) : row(fresh, to, m)) + first;
      if (wall.table.data == nullptr) {
        const Index padded = in_vectors<T, Bytes>(count);
        FLUIDPDE_INDEPENDENT
        for (Index i = 0; i < padded; ++i) ghost[i] = alpha * inside[i] + beta;
      } else {
        const Index3 cell = shifted(shifted(fresh.at, other, m - fresh.box.lo[other]), axis, from - fresh.at[axis]);
        from_table(wall, cell, count, inside, ghost);
      }
    }
  }

  FLUIDPDE_NOINLINE static void from_table(const Ghost wall, const Index3& first, Index count, const T* inside,
                                           T* ghost) {
    for (Index i = 0; i < count; ++i) ghost[i] = wall.beyond(inside[i], shifted(first, 0, i));
  }
};

}  // namespace fluidpde::detail
