// Differences between the cell centres and the faces of the staggered grid.
#pragma once

#include "fluidpde/grid/velocity.hpp"

namespace fluidpde {
namespace detail {

// The sum over axes of factor (u_above - u_below).
template <int D, Precision T>
struct NetOutflow {
  Vec<T, D> factor;

  template <class U>
  FLUIDPDE_CELL T operator()(const U& u) const {
    T sum = 0;
    FLUIDPDE_UNROLL
    for (int a = 0; a < D; ++a) sum += factor[a] * (u[a](a, +1) - u[a]());
    return sum;
  }
};

// The stage  scale * div u.
template <StructuredGrid G>
Cells<typename G::Real> divergence_stage(SweepOn<G>& sweep, const Velocity<G>& u, double scale) {
  using Real = typename G::Real;
  static constexpr Ghosts only_wrapped{};
  NetOutflow<G::dim, Real> outflow{};
  Vec<Near<Real>, G::dim> faces{};
  for (int a = 0; a < G::dim; ++a) {
    const ArrayOn<G>& component = u.component(a).array();
    outflow.factor[a] = static_cast<Real>(scale / u.grid().width(a));
    faces[a] = u.grid().periodic(a) ? sweep.near(cells_of(component), only_wrapped) : Near<Real>{faces_of(component)};
  }
  return sweep.template map<Real>(outflow, faces);
}

// u - factor (p - p_below), on a cell's lower face. The axis is a template parameter so that the loop vectorises.
template <Precision T, int Axis>
struct SubtractGradient {
  T factor;
  template <class U, class P>
  FLUIDPDE_CELL T operator()(const U& u, const P& p) const {
    return u() - factor * (p() - p(Axis, -1));
  }
};

// The same on the upper faces of an outflow, which belong to no cell. Beyond them the pressure is -p.
template <Precision T>
struct SubtractOutletGradient {
  Strided<T> u;
  Strided<const T> p;
  int axis;
  T factor;
  FLUIDPDE_CELL void operator()(const Index3& face) const { u(face) += 2 * factor * p(shifted(face, axis, -1)); }
};

template <Precision T>
struct FaceGradient {
  Strided<T> faces;
  Strided<const T> u;
  int axis;
  Index cells;
  bool periodic;
  T inverse_width;

  FLUIDPDE_CELL void operator()(const Index3& face) const {
    const Index i = axis == 0 ? face[0] : axis == 1 ? face[1] : face[2];
    const auto across = [&](Index f) {
      return u(shifted(face, axis, f - i)) - u(shifted(face, axis, (f > 0 ? f : cells) - 1 - i));
    };
    const Index inward = i == 0 ? 1 : -1;
    faces(face) = inverse_width * (periodic || (i > 0 && i < cells) ? across(i)
                                   : cells > 2                      ? 2 * across(i + inward) - across(i + 2 * inward)
                                   : cells == 2                     ? across(1)
                                                                    : T{0});
  }
};

}  // namespace detail

template <StructuredGrid G>
Field<G> divergence(const Velocity<G>& u) {
  Field<G> result(u.grid());
  detail::SweepOn<G> sweep(u.grid().backend());
  sweep.over(u.grid().layout());
  sweep.store(detail::divergence_stage(sweep, u, 1), result.array());
  sweep.run();
  return result;
}

// On the faces. A field carries no boundary condition, so at a wall this extrapolates, to second order.
template <StructuredGrid G>
Velocity<G> gradient(const Field<G>& u) {
  using Real = typename G::Real;
  const G& grid = u.grid();
  Velocity<G> result(grid);
  for (int a = 0; a < G::dim; ++a) {
    auto& faces = result.component(a).array();
    for_each(grid.backend(), faces.layout().owned,
             detail::FaceGradient<Real>{faces.cells(), u.array().cells(), a, grid.cells(a), grid.periodic(a),
                                        static_cast<Real>(1 / grid.width(a))});
  }
  return result;
}

}  // namespace fluidpde
