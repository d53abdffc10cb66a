// Turns a scalar's boundary conditions into data: ghost = alpha * inside + beta, across a face of conductance c.
//
// With cells of width w, a coefficient k at the wall and the cell Biot number Bi = h w / 2k:
//
//   condition        alpha                beta            c, in array storage
//   dirichlet(g)     -1                   2 g             k / w^2
//   neumann(g)       1                    w g             k / w^2
//   flux(q)          1                    q / (w c)       any but zero, since k may be
//   convective(h, a) (1 - Bi) / (1 + Bi)  (1 - alpha) a   with numbers
//                    0                    a               2k / w^2 and h / w in series
#pragma once

#include <array>
#include <cmath>

#include "fluidpde/grid/boundary.hpp"
#include "fluidpde/stencil/operator.hpp"

namespace fluidpde::detail {

// Small, so that beta is large and survives being added to the value inside.
inline constexpr double flux_conductance = 0x1p-20;

template <Precision T>
struct WallConductance {
  Strided<T> faces;
  ScalarKind kind;
  Ghost transfer;  // reads h / w

  FLUIDPDE_CELL void operator()(const Index3& face) const {
    const double half_cell = 2.0 * faces(face), film = transfer.beyond(0.0, face);
    const double series = film > 0 && half_cell > 0 ? 1 / (1 / film + 1 / half_cell) : 0;
    faces(face) = static_cast<T>(kind == ScalarKind::flux ? flux_conductance : series);
  }
};

// A given gradient drives the flux k g, with k on the wall itself: the cell's own k would be of first order only. It is
// extrapolated by the milder of the two nearest ratios, so it stays positive and a jump between layers has no effect.
template <Precision T>
struct ExtrapolateToWall {
  Strided<T> faces;
  Strided<const T> coefficient;
  int axis, end;

  FLUIDPDE_CELL void operator()(const Index3& face) const {
    const auto k = [&](Index depth) -> double {
      return coefficient(shifted(face, axis, end == 0 ? depth : -1 - depth));
    };
    if (k(1) == 0 || k(2) == 0) return;
    const double near = k(0) / k(1), far = k(1) / k(2);
    const double ratio = larger(smaller(near, far), smaller(larger(near, far), 1.0));  // the median of those and 1
    faces(face) = static_cast<T>(faces(face) * std::sqrt(ratio));
  }
};

template <StructuredGrid G>
class Walls {
  static constexpr int D = G::dim;
  using Real = typename G::Real;

 public:
  FLUIDPDE_COLD Walls(const G& grid, const Boundary<D>& boundary, const char* owner) {
    const auto sides = by_axis(grid, boundary, owner);
    for (int a = 0; a < D; ++a)
      for (int end = 0; end < 2; ++end) {
        const Side<D>& side = sides[a][end];
        const std::string on = " on " + side_name(a, end);
        walls_[2 * a + end] = {
            a,
            end,
            grid.periodic(a),
            grid.width(a),
            side.kind,
            {grid, a, end, side.value, owner + (": the boundary value" + on), Range::finite},
            {grid, a, end, side.transfer, owner + (": the transfer coefficient" + on), Range::not_negative}};
      }
  }

  bool values_vary_in_time() const {
    return any([](const Wall& wall) { return wall.value.varies_in_time(); });
  }
  bool transfer_varies_in_time() const {
    return any([](const Wall& wall) { return wall.transfer.varies_in_time(); });
  }
  bool homogeneous() const {
    return !any([](const Wall& wall) { return wall.value.varies_in_time() || wall.value.summary().magnitude > 0; });
  }

  // One alpha cannot stand for a varying h. Nor for a tiny Bi, which 1 - alpha would round away.
  bool need_arrays(double k) const {
    constexpr double least_biot = std::same_as<Real, float> ? 1e-3 : 1e-7;
    return any(
        [&](const Wall& wall) { return !wall.transfer.uniform() || (wall.biot(k) > 0 && wall.biot(k) < least_biot); });
  }

  void values_at_time(double t, int slot) {
    for (Wall& wall : walls_) wall.value.at_time(t, slot);
  }
  void transfer_at_time(double t) {
    for (Wall& wall : walls_) wall.transfer.at_time(t);
  }

  // Sets the operator's walls. Its conductances are in `unit`, and in array storage those at walls hold k / w^2.
  FLUIDPDE_NOINLINE void close(Operator<typename G::Backend, D, Real>& A, double unit,
                               const Strided<const Real>& coefficient) {
    for (Wall& wall : walls_) {
      if (wall.periodic) continue;
      const double w = wall.width, c = A.uniform ? A.k[wall.axis] : 1, biot = wall.biot(c * unit * w * w);
      double alpha = 1;
      switch (wall.kind) {
        case ScalarKind::dirichlet:
          alpha = -1, wall.factor = 2;
          break;
        case ScalarKind::neumann:
          wall.factor = w;
          break;
        case ScalarKind::flux:
          wall.factor = 1 / (w * (A.uniform ? c : flux_conductance) * unit);
          break;
        case ScalarKind::convective:
          wall.factor = biot == 0 ? 0 : A.uniform ? 2 / (1 + 1 / biot) : 1;
          alpha = 1 - wall.factor;
      }
      A.ghosts[wall.axis][wall.end] = {alpha, 0, {}};
      if (!A.uniform && (wall.kind == ScalarKind::flux || wall.kind == ScalarKind::convective))
        for_each(A.backend, wall.value.faces(),
                 WallConductance<Real>{A.conductances[wall.axis].cells(), wall.kind,
                                       wall.transfer.as_ghost(0, 1 / (w * unit))});
      if (!A.uniform && wall.kind == ScalarKind::neumann && A.layout.cells[wall.axis] > 2)
        for_each(A.backend, wall.value.faces(),
                 ExtrapolateToWall<Real>{A.conductances[wall.axis].cells(), coefficient, wall.axis, wall.end});
    }
  }

  // The operator's walls with their boundary values, as they were tabulated into a slot.
  Ghosts with_values(Ghosts ghosts, int slot) const {
    for (const Wall& wall : walls_) {
      Ghost& ghost = ghosts[wall.axis][wall.end];
      ghost = wall.value.as_ghost(ghost.alpha, wall.factor, slot);
    }
    return ghosts;
  }

 private:
  struct Wall {
    int axis = 0, end = 0;
    bool periodic = false;
    double width = 1;
    ScalarKind kind = ScalarKind::flux;
    SideValues<G> value, transfer;
    double factor = 0;  // beta = factor * value

    double biot(double k) const { return transfer.summary().most * width / (2 * k); }
  };

  template <class Test>
  bool any(const Test& test) const {
    return std::any_of(walls_.begin(), walls_.end(), test);
  }

  std::array<Wall, 2 * D> walls_;
};

}  // namespace fluidpde::detail
