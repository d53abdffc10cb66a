// A half-open box of cell indices, lo <= i < hi on each axis.
#pragma once

#include "fluidpde/core/macros.hpp"
#include "fluidpde/core/real.hpp"
#include "fluidpde/core/vec.hpp"

namespace fluidpde::detail {

struct Box {
  Index3 lo{{0, 0, 0}}, hi{{1, 1, 1}};

  FLUIDPDE_CELL Index extent(int axis) const { return hi[axis] - lo[axis]; }
  FLUIDPDE_CELL Index count() const { return extent(0) * extent(1) * extent(2); }
  bool empty() const { return extent(0) <= 0 || extent(1) <= 0 || extent(2) <= 0; }
  bool operator==(const Box&) const = default;

  bool contains(const Box& other) const {
    for (int a = 0; a < 3; ++a)
      if (other.lo[a] < lo[a] || other.hi[a] > hi[a]) return false;
    return true;
  }

  // The same box with another range on one axis.
  Box with(int axis, Index first, Index end) const {
    Box box = *this;
    box.lo[axis] = first;
    box.hi[axis] = end;
    return box;
  }

  Box layer(int axis, Index at) const { return with(axis, at, at + 1); }

  // Share `which` of `shares` along an axis. Cuts fall on multiples of `unit`, and the last share takes the remainder.
  Box share(int axis, Index which, Index shares, Index unit = 1) const {
    if (shares == 1) return *this;
    const Index units = extent(axis) / unit;
    const auto cut = [&](Index s) { return lo[axis] + unit * (units / shares * s + smaller(s, units % shares)); };
    return with(axis, cut(which), which + 1 == shares ? hi[axis] : cut(which + 1));
  }
};

template <class Visit>
FLUIDPDE_INLINE void for_each_index(const Box& box, Visit&& visit) {
  for (Index k = box.lo[2]; k < box.hi[2]; ++k)
    for (Index j = box.lo[1]; j < box.hi[1]; ++j)
      for (Index i = box.lo[0]; i < box.hi[0]; ++i) visit(Index3{{i, j, k}});
}

FLUIDPDE_CELL Index3 shifted(Index3 cell, int axis, Index by) {
  // Not cell[axis] += by: indexing by a run-time axis would put the cell in a GPU's local memory.
  return {{cell[0] + (axis == 0 ? by : 0), cell[1] + (axis == 1 ? by : 0), cell[2] + (axis == 2 ? by : 0)}};
}

}  // namespace fluidpde::detail
