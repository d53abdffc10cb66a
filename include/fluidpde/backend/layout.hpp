// What a backend knows of a grid: which cells exist, which of them are here, and what lies beyond the sides.
#pragma once

#include <concepts>
#include <cstddef>

#include "fluidpde/core/box.hpp"

namespace fluidpde::detail {

struct Layout {
  int dim = 1;
  Index3 cells{{1, 1, 1}};
  Vec<bool, 3> periodic{{false, false, false}};
  Box owned;  // in global indices; a cut across x falls on a multiple of row_block

  // Sums run over fixed blocks of this many cells of a row, so they do not depend on how the work is shared.
  static constexpr Index row_block = 256;

  static Layout whole(int dim, Index3 cells, Vec<bool, 3> periodic) {
    return {dim, cells, periodic, Box{{{0, 0, 0}}, cells}};
  }

  bool owns_all_of(int axis) const { return owned.extent(axis) == cells[axis]; }

  // An index past the end of such an axis means a cell at its other end. On a split axis it means the halo.
  bool wraps(int axis) const { return periodic[axis] && owns_all_of(axis); }

  // A box widened along one axis, up to the walls.
  Box widened(Box box, int axis, Index by) const {
    if (axis >= dim) return box;
    const Index lo = box.lo[axis] - by, hi = box.hi[axis] + by;
    return periodic[axis] ? box.with(axis, lo, hi) : box.with(axis, larger<Index>(lo, 0), smaller(hi, cells[axis]));
  }

  // The owned box and the cells of other owners within `depth` of it.
  Box with_halo(Index depth) const {
    Box box = owned;
    for (int a = 0; a < dim; ++a)
      if (!owns_all_of(a)) box = widened(box, a, depth);
    return box;
  }

  // The faces normal to an axis, both ends included. Face i is the lower face of cell i.
  Layout faces(int axis) const {
    Layout layout = *this;
    layout.periodic[axis] = false;
    layout.cells[axis] += 1;
    layout.owned.hi[axis] += 1;
    return layout;
  }

  bool operator==(const Layout&) const = default;
};

// Cells in memory that something else owns. Strides count elements; a stride of zero repeats a value along that axis.
template <class T>
struct Strided {
  T* data = nullptr;
  Index offset = 0;  // of cell (0, 0, 0), which need not be stored
  Index3 stride{{0, 0, 0}};

  FLUIDPDE_CELL T& operator()(const Index3& cell) const { return data[offset + dot(cell, stride)]; }

  // A template, because nvcc warns of a conversion from Strided<const T> to itself even if it is constrained away.
  template <std::same_as<const T> U>
  FLUIDPDE_CELL operator Strided<U>() const {
    return {data, offset, stride};
  }

  // Holds `box` with no gaps, x fastest.
  static Strided dense(T* data, const Box& box) {
    const Index3 stride{{1, box.extent(0), box.extent(0) * box.extent(1)}};
    return {data, -dot(box.lo, stride), stride};
  }
};

// A wall as data: ghost = alpha * inside + beta * table(inside's cell), or + beta alone if there is no table.
struct Ghost {
  double alpha = 1, beta = 0;
  Strided<const double> table;

  template <Precision T>
  FLUIDPDE_CELL T beyond(T inside, const Index3& cell) const {
    return static_cast<T>(alpha * inside + (table.data != nullptr ? beta * table(cell) : beta));
  }
};

// One for each axis and end. Those of a periodic axis are not used.
using Ghosts = Vec<Vec<Ghost, 2>, 3>;

}  // namespace fluidpde::detail
