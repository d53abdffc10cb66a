// Writes the ghosts of a stage's result as its planes are finished.
#pragma once

#include <cstring>

#include "fluidpde/backend/cpu/tiling.hpp"

namespace fluidpde::detail {

// The planes of one result within a tile.
struct Window {
  std::byte* planes[window];
  Index3 first;     // the cell at which each plane starts; its entry for the march axis is zero
  Index row_cells;  // from one row to the next

  std::byte*& plane(Index k) { return planes[k & (window - 1)]; }
  Index offset(const Index3& cell, int cross) const {
    return (cell[cross] - first[cross]) * row_cells + cell[0] - first[0];
  }
};

template <Precision T>
class GhostWriter {
 public:
  GhostWriter(const Tiling& tiling, const Ghosts& ghosts, Window& result)
      : tiling_(tiling), ghosts_(ghosts), result_(result) {}

  // Around the cells of `fresh`. Planes -1 and n must be in the window if it touches those walls.
  void around(const Box& fresh) const {
    const Layout& layout = tiling_.layout;
    for (int a = 0; a < layout.dim; ++a) {
      if (layout.periodic[a] && !tiling_.closes(a)) continue;
      const Index n = layout.cells[a];
      if (fresh.lo[a] == 0) side(fresh.layer(a, layout.periodic[a] ? n - 1 : 0), a, -1, ghosts_[a][0]);
      if (fresh.hi[a] == n) side(fresh.layer(a, layout.periodic[a] ? 0 : n - 1), a, n, ghosts_[a][1]);
    }
  }

 private:
  T* at(const Index3& cell) const {
    return reinterpret_cast<T*>(result_.plane(cell[tiling_.march])) + result_.offset(cell, tiling_.cross);
  }

  // Fills layer `to` of an axis from the cells of `from`.
  void side(const Box& from, int axis, Index to, const Ghost& wall) const {
    const bool periodic = tiling_.layout.periodic[axis];
    if (!periodic && wall.table.data != nullptr) {
      tiling_.for_each_piece(from, nullptr, [&](const Box& piece, const Index3& wrapped) {
        for_each_index(piece, [&](const Index3& cell) {
          const Index3 index{{cell[0] - piece.lo[0] + wrapped[0], cell[1] - piece.lo[1] + wrapped[1],
                              cell[2] - piece.lo[2] + wrapped[2]}};
          *at(shifted(cell, axis, to - from.lo[axis])) = wall.beyond(*at(cell), index);
        });
      });
      return;
    }
    const auto alpha = static_cast<T>(periodic ? 1 : wall.alpha), beta = static_cast<T>(periodic ? 0 : wall.beta);
    const int march = tiling_.march, cross = tiling_.cross;
    const Index n = from.extent(0), rows = from.extent(cross), stride = result_.row_cells;
    const Index offset = result_.offset(from.lo, cross), across = to - from.lo[axis];
    if (axis == 0) {
      for (Index k = from.lo[march]; k < from.hi[march]; ++k) {
        T* inside = reinterpret_cast<T*>(result_.plane(k)) + offset;
        for (Index j = 0; j < rows; ++j, inside += stride) inside[across] = alpha * *inside + beta;
      }
      return;
    }
    for (Index k = from.lo[march]; k < from.hi[march]; ++k)
      for (Index j = 0; j < rows; ++j) {
        const T* inside = reinterpret_cast<T*>(result_.plane(k)) + offset + j * stride;
        T* ghost = reinterpret_cast<T*>(result_.plane(axis == march ? to : k)) + offset +
                   (axis == march ? j : across) * stride;
        FLUIDPDE_INDEPENDENT
        for (Index i = 0; i < n; ++i) ghost[i] = alpha * inside[i] + beta;
      }
  }

  const Tiling& tiling_;
  const Ghosts& ghosts_;
  Window& result_;
};

}  // namespace fluidpde::detail
