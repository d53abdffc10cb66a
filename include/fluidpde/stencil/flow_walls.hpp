// What the sides of a flow mean for a projection: a given normal velocity with no pressure gradient, or, at an outflow,
// a pressure of zero.
#pragma once

#include <vector>

#include "fluidpde/grid/boundary.hpp"
#include "fluidpde/grid/flow_boundary.hpp"

namespace fluidpde::detail {

// Sets a side's faces and keeps what they held, or puts that back.
template <Precision T>
struct ImposeNormal {
  Strided<T> faces, kept;
  Ghost velocity;
  bool undo;

  FLUIDPDE_CELL void operator()(const Index3& face) const {
    if (!undo) kept(face) = faces(face);
    faces(face) = undo ? kept(face) : velocity.beyond(T{0}, face);
  }
};

template <StructuredGrid G>
class FlowWalls {
  static constexpr int D = G::dim;
  using Real = typename G::Real;

 public:
  FLUIDPDE_COLD FlowWalls(const G& grid, const FlowBoundary<D>& boundary, const char* owner) {
    const auto sides = by_axis(grid, boundary, owner);
    Side<D>* const pressure[3][2] = {{&pressure_.x_min, &pressure_.x_max},
                                     {&pressure_.y_min, &pressure_.y_max},
                                     {&pressure_.z_min, &pressure_.z_max}};
    for (int a = 0; a < D; ++a)
      for (int end = 0; end < 2 && !grid.periodic(a); ++end) {
        if (sides[a][end].kind == FlowKind::outflow) {
          *pressure[a][end] = dirichlet(0.0);
          continue;
        }
        Given& side = given_.emplace_back();
        side.axis = a;
        side.inward_area = (end == 0 ? 1 : -1) * grid.cell_volume() / grid.width(a);
        for (int c = 0; c < D; ++c)
          side.velocity[c] = {
              grid,         a, end, sides[a][end].velocity[c], owner + (": the velocity on " + side_name(a, end)),
              Range::finite};
        side.kept = {grid.backend(), side.normal().faces().count()};
      }
  }

  const Boundary<D>& pressure_boundary() const { return pressure_; }

  bool varies_in_time() const {
    return std::any_of(given_.begin(), given_.end(), [](const Given& side) { return side.normal().varies_in_time(); });
  }
  void at_time(double t) {
    for (Given& side : given_)
      for (SideValues<G>& component : side.velocity) component.at_time(t);
  }

  // Volume per time through the sides whose velocity is given; its scale, from all components; and their area.
  struct Flow {
    double net_inward = 0, gross = 0, area = 0;
  };
  Flow flow() const {
    Flow flow;
    for (const Given& side : given_) {
      flow.net_inward += side.inward_area * side.normal().summary().sum;
      for (const SideValues<G>& component : side.velocity)
        flow.gross += std::abs(side.inward_area) * component.summary().magnitude;
      flow.area += std::abs(side.inward_area) * static_cast<double>(side.normal().faces().count());
    }
    return flow;
  }

  void impose(Velocity<G>& u) { apply(u, false); }
  void undo(Velocity<G>& u) { apply(u, true); }

 private:
  struct Given {
    int axis = 0;
    double inward_area = 0;  // of one face
    std::array<SideValues<G>, D> velocity;
    Buffer<Real, typename G::Backend> kept;

    const SideValues<G>& normal() const { return velocity[axis]; }
  };

  void apply(Velocity<G>& u, bool undo) {
    for (Given& side : given_) {
      const Box& faces = side.normal().faces();
      for_each(u.grid().backend(), faces,
               ImposeNormal<Real>{u.component(side.axis).array().cells(), Strided<Real>::dense(side.kept.data(), faces),
                                  side.normal().as_ghost(0, 1), undo});
    }
  }

  Boundary<D> pressure_;
  std::vector<Given> given_;
};

}  // namespace fluidpde::detail
