// A staggered (MAC) vector field: each component lies on the faces normal to its axis.
//
//   fp::Velocity u(grid, [](double x, double y) { return std::array{-y, x}; });  // or {1.0, 0.0}; zero by default
//   u.component(0)(i, j) += 1;                                                   // the x face below cell (i, j)
#pragma once

#include <vector>

#include "fluidpde/grid/field.hpp"

namespace fluidpde {
namespace detail {

// Picks one component of what a user's function returns.
template <int D>
struct Component {
  int axis;

  template <class Vector>
  double operator()(const Vector& vector) const {
    if constexpr (Number<Vector>) {
      static_assert(D == 1, "fluidpde: a velocity function returns one component per axis, as a std::array");
      return static_cast<double>(vector);
    } else {
      if constexpr (requires { std::tuple_size<Vector>::value; })
        static_assert(std::tuple_size_v<Vector> == D, "fluidpde: a velocity function returns one component per axis");
      return static_cast<double>(vector[axis]);
    }
  }
};

}  // namespace detail

template <StructuredGrid G>
class Velocity {
 public:
  using Grid = G;
  using Real = typename G::Real;

  explicit Velocity(const G& grid) : grid_(grid) {
    components_.reserve(G::dim);
    for (int a = 0; a < G::dim; ++a) components_.emplace_back(grid, a);
  }

  Velocity(const G& grid, const PerAxis<double, G::dim>& value) : Velocity(grid) {
    for (int a = 0; a < G::dim; ++a) components_[a].fill(value[a]);
  }

  template <FunctionOf<G::dim> F>
  Velocity(const G& grid, F f) : Velocity(grid) {
    for (int a = 0; a < G::dim; ++a) components_[a].fill(f, detail::Component<G::dim>{a});
  }

  const G& grid() const { return grid_; }

  FaceField<G>& component(int axis) { return components_[checked(axis)]; }
  const FaceField<G>& component(int axis) const { return components_[checked(axis)]; }

 private:
  std::size_t checked(int axis) const {
    if (components_.empty()) detail::fail("this velocity has been moved from, and holds no values");
    if (axis < 0 || axis >= G::dim) detail::fail("Velocity: axis ", axis, " is outside 0 to ", G::dim - 1);
    // A component can be assigned to.
    const FaceField<G>& faces = components_[axis];
    detail::require_same_grid(grid_, faces.grid(), "Velocity", "a component");
    if (faces.face_axis() != axis) detail::fail("Velocity: component ", axis, " was given the faces of another axis");
    return static_cast<std::size_t>(axis);
  }

  G grid_;
  std::vector<FaceField<G>> components_;
};

}  // namespace fluidpde
