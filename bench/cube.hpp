// The unit square or cube on which every grid benchmark runs.
#pragma once

#include <array>
#include <cmath>
#include <fluidpde/fluidpde.hpp>
#include <string>

#include "contest.hpp"

namespace bench {

template <int Dim, class Real = double>
fluidpde::Grid<Dim, Real> unit_cube(int n) {
  std::array<int, Dim> cells;
  std::array<double, Dim> size;
  cells.fill(n);
  size.fill(1.0);
  return fluidpde::Grid<Dim, Real>({.cells = cells, .size = size});
}

// Its size reads "3d-128", which needs no escapes in a filter.
inline Work work_on_cube(const std::string& name, int dim, int n, double bar) {
  return {.name = name, .size = std::to_string(dim) + "d-" + std::to_string(n), .cells = std::pow(n, dim), .bar = bar};
}

}  // namespace bench
