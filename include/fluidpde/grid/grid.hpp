// A box of equal cells. Its type says the dimension, the precision and the backend once, for all that is built on it.
//
//   fp::Grid<2> grid({.cells = {512, 256}, .size = {2.0, 1.0}, .periodic = {true, false}});
//
// Values lie at cell centres, and boundaries on the outer faces. A grid is a small value that allocates no cells.
#pragma once

#include <cmath>
#include <concepts>
#include <string>

#include "fluidpde/backend/backends.hpp"
#include "fluidpde/core/by_name.hpp"
#include "fluidpde/core/per_axis.hpp"

namespace fluidpde {

template <int D>
struct GridOptions {
  ByName by_name{};
  PerAxis<Index, D> cells = PerAxis<Index, D>::all(0);
  PerAxis<double, D> size = PerAxis<double, D>::all(1);
  PerAxis<double, D> origin = PerAxis<double, D>::all(0);  // the lowest corner
  PerAxis<bool, D> periodic = PerAxis<bool, D>::all(false);
};

namespace detail {
inline char axis_name(int axis) { return "xyz"[axis]; }
}  // namespace detail

template <int D, Precision RealT = double, fluidpde::Backend BackendT = Cpu>
class Grid {
  static_assert(D >= 1 && D <= 3, "fluidpde: a grid has 1, 2 or 3 dimensions");
  static_assert(
      !requires { BackendT::needs_nvcc; },
      "fluidpde: the Cuda backend needs a file that nvcc compiles, linked with fluidpde::cuda");

 public:
  static constexpr int dim = D;
  using Real = RealT;
  using Backend = BackendT;

  static constexpr Index most_cells = Index{1} << 40;

  FLUIDPDE_COLD explicit Grid(const GridOptions<D>& options, const Backend& backend = {})
      : options_(options), backend_(backend) {
    double count = 1;
    for (int a = 0; a < D; ++a) {
      const char name = detail::axis_name(a);
      const double size = options.size[a], origin = options.origin[a];
      if (options.cells[a] < 1)
        detail::fail("Grid: ", options.cells[a], " cells along ", name, "; .cells must be at least 1 on each axis");
      if (!detail::is_finite(size) || size <= 0)
        detail::fail("Grid: the size along ", name, " is ", size, "; it must be positive and finite");
      if (!detail::is_finite(origin)) detail::fail("Grid: the origin's ", name, " is ", origin, "; it must be finite");
      if (const double h = width(a); h < 1e-100 || h > 1e100)
        detail::fail("Grid: cells are ", h, " wide along ", name,
                     "; choose units that put this within 1e-100 to 1e100");
      count *= static_cast<double>(options.cells[a]);
    }
    if (count > static_cast<double>(most_cells))
      detail::fail("Grid: ", shape(), " is ", count, " cells, above the limit of 2^40 = ", most_cells);
  }

  Index cells(int axis) const { return options_.cells[checked(axis)]; }
  double size(int axis) const { return options_.size[checked(axis)]; }
  double origin(int axis) const { return options_.origin[checked(axis)]; }
  bool periodic(int axis) const { return options_.periodic[checked(axis)]; }
  const Backend& backend() const { return backend_; }

  Index cell_count() const { return layout().owned.count(); }

  double width(int axis, Index /*i*/ = 0) const { return size(axis) / static_cast<double>(cells(axis)); }
  double center(int axis, Index i) const { return origin(axis) + (static_cast<double>(i) + 0.5) * width(axis); }
  // The lower face of cell i; face cells(axis) is the upper side.
  double face(int axis, Index i) const {
    return origin(axis) + (i == cells(axis) ? size(axis) : static_cast<double>(i) * width(axis));
  }

  double cell_volume() const {
    double volume = 1;
    for (int a = 0; a < D; ++a) volume *= width(a);
    return volume;
  }

  detail::Layout layout() const {
    detail::Index3 cells{{1, 1, 1}};
    detail::Vec<bool, 3> periodic{};
    for (int a = 0; a < D; ++a) cells[a] = options_.cells[a], periodic[a] = options_.periodic[a];
    return detail::Layout::whole(D, cells, periodic);
  }

  // Such as "64 x 32 cells on [0, 2] x periodic [0, 1]".
  FLUIDPDE_COLD std::string description() const {
    std::string text = shape() + " cells on ";
    for (int a = 0; a < D; ++a)
      text +=
          detail::text(a > 0 ? " x " : "", periodic(a) ? "periodic [" : "[", origin(a), ", ", face(a, cells(a)), "]");
    return text;
  }

  friend bool operator==(const Grid& a, const Grid& b) {
    const GridOptions<D>&p = a.options_, &q = b.options_;
    return p.cells == q.cells && p.size == q.size && p.origin == q.origin && p.periodic == q.periodic;
  }

 private:
  static int checked(int axis) {
    if (axis < 0 || axis >= D) detail::fail("Grid: axis ", axis, " is outside 0 to ", D - 1);
    return axis;
  }

  FLUIDPDE_COLD std::string shape() const {
    std::string text;
    for (int a = 0; a < D; ++a) text += detail::text(a > 0 ? " x " : "", options_.cells[a]);
    return text;
  }

  GridOptions<D> options_;
  Backend backend_;
};

template <class G>
concept StructuredGrid = std::same_as<G, Grid<G::dim, typename G::Real, typename G::Backend>>;

namespace detail {

template <StructuredGrid G, Precision T = typename G::Real>
using ArrayOn = Array<T, typename G::Backend>;

template <StructuredGrid G>
using SweepOn = Sweep<typename G::Backend, G::dim>;

template <StructuredGrid G>
void require_same_grid(const G& own, const G& other, const char* who, const char* what) {
  if (own != other) fail(who, ": ", what, " is on another grid: ", other.description(), ", not ", own.description());
}

}  // namespace detail
}  // namespace fluidpde
