// A user's own array, on the host or on the grid's device, standing in for a field or a velocity.
//
//   std::vector<float> dye((n + 2) * (n + 2));
//   heat.step(fp::view(grid, dye.data(), {.ghosts = 1}), dt);
//
// A call copies it in once and out once. Ghosts and gaps are never read or written.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <type_traits>
#include <utility>

#include "fluidpde/grid/velocity.hpp"

namespace fluidpde {

template <int D>
struct ViewOptions {
  ByName by_name{};
  Index ghosts = 0;  // the pointer is to the corner of a ring this wide around the values
  PerAxis<Index, D> strides = PerAxis<Index, D>::all(0);  // in elements; by default dense with x fastest, ring included
};

// T is the grid's Real, or const Real for an input.
template <StructuredGrid G, class T = typename G::Real>
class FieldView {
 public:
  FieldView(const G& grid, T* data, const ViewOptions<G::dim>& options, int face_axis = -1) : grid_(grid) {
    if (data == nullptr) detail::fail("view: the pointer is null");
    if (options.ghosts < 0) detail::fail("view: .ghosts is ", options.ghosts, "; it must not be negative");
    const bool dense = options.strides == PerAxis<Index, G::dim>::all(0);
    std::array<std::pair<Index, Index>, G::dim> steps;  // |stride| and count
    cells_.data = data;
    Index next = 1;
    for (int a = 0; a < G::dim; ++a) {
      const Index count = grid.cells(a) + (a == face_axis && !grid.periodic(a) ? 1 : 0);
      cells_.stride[a] = dense ? next : options.strides[a];
      cells_.offset += options.ghosts * cells_.stride[a];
      next *= count + 2 * options.ghosts;
      steps[a] = {std::abs(cells_.stride[a]), count};
    }
    if constexpr (!std::is_const_v<T>) require_distinct_cells(steps);
  }

  const G& grid() const { return grid_; }
  const detail::Strided<T>& cells() const { return cells_; }

 private:
  static void require_distinct_cells(std::array<std::pair<Index, Index>, G::dim> steps) {
    for (int a = 0; a < G::dim; ++a) std::swap(steps[a], *std::min_element(steps.begin() + a, steps.end()));
    Index span = 0;
    for (const auto& [stride, count] : steps) {
      if (count > 1 && stride <= span)
        detail::fail("view: with a stride of ", stride, ", cells share memory; it must be at least ", span + 1);
      span += stride * (count - 1);
    }
  }

  G grid_;
  detail::Strided<T> cells_;
};

// One array per component, each shaped as Velocity::component is.
template <StructuredGrid G>
struct VelocityView {
  std::array<FieldView<G>, G::dim> components;
  const G& grid() const { return components[0].grid(); }
};

template <StructuredGrid G, class T>
FieldView<G, T> view(const G& grid, T* data, const ViewOptions<G::dim>& options = {}) {
  static_assert(std::same_as<std::remove_const_t<T>, typename G::Real>,
                "fluidpde: a view's values must have the grid's precision; for float, use Grid<Dim, float>");
  return {grid, data, options};
}

template <StructuredGrid G>
VelocityView<G> view(const G& grid, const std::array<typename G::Real*, static_cast<std::size_t>(G::dim)>& components,
                     const ViewOptions<G::dim>& options = {}) {
  for (int a = 1; a < G::dim; ++a)
    if (components[a] != nullptr && std::count(components.begin(), components.end(), components[a]) > 1)
      detail::fail("view: two components of the velocity are the same array");
  return [&]<int... A>(std::integer_sequence<int, A...>) {
    return VelocityView<G>{{FieldView<G>(grid, components[A], options, A)...}};
  }
  (std::make_integer_sequence<int, G::dim>{});
}

namespace detail {

// The field that an equation works on in place of a view. It is made at the first call that has one.
template <class Own>
class StandIn {
 public:
  template <StructuredGrid G, class T>
  Field<G>& filled_from(const FieldView<G, T>& view) {
    Field<G>& field = made(view.grid());
    copy_in(field, view);
    return field;
  }
  template <StructuredGrid G>
  Velocity<G>& filled_from(const VelocityView<G>& view) {
    Velocity<G>& u = made(view.grid());
    for (int a = 0; a < G::dim; ++a) copy_in(u.component(a), view.components[a]);
    return u;
  }

  template <StructuredGrid G>
  void empty_into(const FieldView<G>& view) {
    copy_out_of(own_->array(), view.cells());
  }
  template <StructuredGrid G>
  void empty_into(const VelocityView<G>& view) {
    for (int a = 0; a < G::dim; ++a) copy_out_of(own_->component(a).array(), view.components[a].cells());
  }

  Own& made(const typename Own::Grid& grid) { return own_ ? *own_ : own_.emplace(grid); }

 private:
  template <StructuredGrid G, class T>
  static void copy_in(Values<G>& values, const FieldView<G, T>& view) {
    if (!view.grid().backend().reaches(view.cells().data)) values.array().keep_host_mirror();
    copy_into<typename G::Real>(values.array(), view.cells());
  }

  std::optional<Own> own_;
};

}  // namespace detail
}  // namespace fluidpde
