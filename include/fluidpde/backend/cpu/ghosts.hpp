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
  T* plane(Index k) const { return reinterpret_cast<T*>(result_.plane(k)); }

  // Fills layer `to` of an axis from the cells of `from`.
  void side(const Box& from, int axis, Index to, const Ghost& wall) const {
    if (tiling_.layout.periodic[axis]) return fill(from, axis, to, [](T inside, Index, Index, Index) { return inside; });
    if (wall.table.data == nullptr) {
      const auto alpha = static_cast<T>(wall.alpha), beta = static_cast<T>(wall.beta);
      return fill(from, axis, to, [=](T inside, Index, Index, Index) { return alpha * inside + beta; });
    }
    const Index along = wall.table.stride[0], across = wall.table.stride[tiling_.cross], ahead = wall.table.stride[tiling_.march];
    tiling_.for_each_piece(from, nullptr, [&](const Box& piece, const Index3& at) {
      const double *table = &wall.table(at), alpha = wall.alpha, beta = wall.beta;
      fill(piece, axis, to, [=](T inside, Index i, Index j, Index k) {
        return static_cast<T>(alpha * inside + beta * table[i * along + j * across + k * ahead]);
      });
    });
  }

  // ghost = rule(inside, i, j, k), with indices counted from the corner of `from`.
  template <class Rule>
  void fill(const Box& from, int axis, Index to, const Rule rule) const {
    const int march = tiling_.march, cross = tiling_.cross;
    const Index n = from.extent(0), rows = from.extent(cross), planes = from.extent(march), first = from.lo[march];
    const Index offset = result_.offset(from.lo, cross), stride = result_.row_cells, apart = to - from.lo[axis];
    if (axis == 0) {
      for (Index j = 0; j < rows; ++j)
        for (Index k = 0; k < planes; ++k) {
          T* inside = plane(first + k) + offset + j * stride;
          inside[apart] = rule(*inside, 0, j, k);
        }
      return;
    }
    for (Index k = 0; k < planes; ++k)
      for (Index j = 0; j < rows; ++j) {
        const T* inside = plane(first + k) + offset + j * stride;
        T* ghost = plane(axis == march ? to : first + k) + offset + (axis == march ? j : apart) * stride;
        FLUIDPDE_INDEPENDENT
        for (Index i = 0; i < n; ++i) ghost[i] = rule(inside[i], i, j, k);
      }
  }

  const Tiling& tiling_;
  const Ghosts& ghosts_;
  Window& result_;
};

}  // namespace fluidpde::detail
