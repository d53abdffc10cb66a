// The operator of a coarser level, on cells that join pairs of fine cells.
//
// Rows are summed, not averaged, so the coarse operator stays symmetric and conservative. An odd count leaves a last
// cell with no partner, which merely makes the coarse grid stretched. Only strongly coupled axes are coarsened, since a
// point smoother leaves the error smooth along those alone.
#pragma once

#include <algorithm>
#include <vector>

#include "fluidpde/stencil/operator.hpp"

namespace fluidpde::detail {

// 1 on each axis to coarsen; all 0 for a single cell.
template <int D>
Vec<int, 3> axes_to_halve(const Layout& layout, const Vec<double, D>& strength) {
  double strongest = 0;
  for (int a = 0; a < D; ++a)
    if (layout.cells[a] > 1) strongest = std::max(strongest, strength[a]);
  Vec<int, 3> halved{};
  for (int a = 0; a < D; ++a) halved[a] = layout.cells[a] > 1 && strength[a] >= 0.55 * strongest ? 1 : 0;
  return halved;
}

inline Layout coarsened(const Layout& fine, const Vec<int, 3>& halved) {
  Index3 cells{};
  for (int a = 0; a < 3; ++a) cells[a] = ceil_div(fine.cells[a], 1 << halved[a]);
  return Layout::whole(fine.dim, cells, fine.periodic);
}

// A conductance or a diagonal, for uniform cells: face area over distance, or volume.
template <int D>
Vec<double, D + 1> coarsened(Vec<double, D + 1> k, const Vec<int, 3>& halved) {
  const int children = 1 << (halved[0] + halved[1] + halved[2]);
  for (int a = 0; a <= D; ++a) k[a] *= a < D && halved[a] != 0 ? children / 4.0 : children;
  return k;
}

// A wall's leak: its own resistance is in series with another half of a fine cell.
inline double coarsened_leak(double leak) { return 2 * leak / (1 + leak / 2); }

// Sums the fine paths between two coarse centres in parallel. Each path is the fine face in series with part of the
// face inside either coarse cell. That part counts as no worse a conductor than the face itself: the correction is
// constant over a coarse cell, so it never has to cross an obstacle inside one.
template <Precision From>
struct CoarseFace {
  Strided<float> coarse;
  NumberOrArray<From> fine;
  int axis;
  Vec<int, 3> halved;
  Index3 cells;  // of the fine level
  Index n;       // cells[axis]
  bool periodic;
  double lower_leak, upper_leak;
  double last_width;  // of the last fine cell along the axis; the others have 1

  FLUIDPDE_CELL void operator()(const Index3& face) const {
    Box lines;
    FLUIDPDE_UNROLL
    for (int a = 0; a < 3; ++a) {
      lines.lo[a] = a == axis ? 0 : face[a] << halved[a];
      lines.hi[a] = a == axis ? 1 : smaller((face[a] + 1) << halved[a], cells[a]);
    }
    const int halve = axis == 0 ? halved[0] : axis == 1 ? halved[1] : halved[2];
    const Index f = smaller((axis == 0 ? face[0] : axis == 1 ? face[1] : face[2]) << halve, n);
    const Index below = f > 0 ? f - 1 : periodic ? n - 1 : -1, above = f < n ? f : periodic ? 0 : -1;
    const double leak = below < 0 ? lower_leak : above < 0 ? upper_leak : 1;
    const bool pair_below = halve != 0 && below > 0 && below % 2 == 1,
               pair_above = halve != 0 && above >= 0 && above + 1 < n;
    const double distance = width(below) + width(above);

    double sum = 0;
    for (Index k = lines.lo[2]; k < lines.hi[2]; ++k)
      for (Index j = lines.lo[1]; j < lines.hi[1]; ++j)
        for (Index i = lines.lo[0]; i < lines.hi[0]; ++i) {
          const Index3 line{{i, j, k}};
          const double c = leak * fine(shifted(line, axis, f));
          // The resistance added, over the face's own.
          const auto added = [&](Index inner_face, Index near, Index far) {
            const double inner = fine(shifted(line, axis, inner_face)) * (width(near) + width(far));
            return width(far) * c / larger(inner, c * distance);
          };
          if (c > 0)
            sum += c / (1 + (pair_below ? added(below, below, below - 1) : 0) +
                        (pair_above ? added(above + 1, above, above + 1) : 0));
        }
    coarse(face) = periodic && n <= (Index{1} << halve) ? 0 : static_cast<float>(sum);
  }

  FLUIDPDE_CELL double width(Index cell) const { return cell < 0 ? 0 : cell == n - 1 ? last_width : 1; }
};

// Fills the conductance arrays of `coarse`, whose walls then have alpha = 0. With nothing halved it is a copy.
template <Backend B, int D, Precision From>
void coarsen_faces(const Operator<B, D, From>& fine, const Vec<double, 3>& last_width, const Vec<int, 3>& halved,
                   Operator<B, D, float>& coarse) {
  for (int a = 0; a < D; ++a) {
    for_each(fine.backend, coarse.conductances[a].layout().owned,
             CoarseFace<From>{coarse.conductances[a].cells(), fine.conductance(a), a, halved, fine.layout.cells,
                              fine.layout.cells[a], fine.layout.periodic[a], fine.leak(a, 0), fine.leak(a, 1),
                              last_width[a]});
    coarse.ghosts[a][0].alpha = coarse.ghosts[a][1].alpha = 0;
  }
}

}  // namespace fluidpde::detail
