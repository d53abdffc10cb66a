// A grid as plain data, with the tests' own arithmetic of places and indices. Absent axes are one cell thick.
#pragma once

#include <array>
#include <fluidpde/core/vec.hpp>
#include <functional>
#include <vector>

namespace testing {

using fluidpde::Index;
using Point = std::array<double, 3>;
using Cell = std::array<Index, 3>;
using Values = std::vector<double>;  // x fastest; for a velocity, one component after another

struct Mesh {
  int dim = 1;
  Cell cells{1, 1, 1};
  Point size{1, 1, 1}, origin{};
  std::array<bool, 3> periodic{};

  static Mesh cube(int dim, Index n) { return {dim, {n, dim > 1 ? n : 1, dim > 2 ? n : 1}}; }

  Index count() const { return cells[0] * cells[1] * cells[2]; }
  double width(int axis) const { return size[axis] / static_cast<double>(cells[axis]); }

  Cell cell(Index n) const { return {n % cells[0], n / cells[0] % cells[1], n / (cells[0] * cells[1])}; }
  Index index(const Cell& c) const { return c[0] + cells[0] * (c[1] + cells[1] * c[2]); }

  Point center(const Cell& c) const {
    Point x{};
    for (int a = 0; a < dim; ++a) x[a] = origin[a] + (static_cast<double>(c[a]) + 0.5) * width(a);
    return x;
  }

  // The cell next door, around a periodic axis, or -1 beyond a wall.
  Index neighbour(Cell c, int axis, int step) const {
    c[axis] += step;
    if (periodic[axis]) c[axis] = (c[axis] + cells[axis]) % cells[axis];
    return c[axis] < 0 || c[axis] >= cells[axis] ? -1 : index(c);
  }

  // The mesh whose cell centres are this one's faces normal to an axis.
  Mesh faces(int axis) const {
    Mesh mesh = *this;
    mesh.origin[axis] -= width(axis) / 2;
    if (!periodic[axis]) mesh.cells[axis] += 1, mesh.size[axis] += width(axis);
    return mesh;
  }

  // Where a component starts among a velocity's values. That of `dim` is their number.
  Index first_face(int axis) const { return axis == 0 ? 0 : first_face(axis - 1) + faces(axis - 1).count(); }

  Values tabulate(const std::function<double(const Point&)>& f) const {
    Values values(count());
    for (Index n = 0; n < count(); ++n) values[n] = f(center(cell(n)));
    return values;
  }
};

}  // namespace testing
