// What a solve or a step did. One that fails throws instead, so there is no status to remember to ask for.
#pragma once

#include <string_view>

#include "fluidpde/core/vec.hpp"

namespace fluidpde {

struct Report {
  static constexpr double unmeasured = -1;

  Index iterations = 0;          // summed over the solves of a call
  double residual = unmeasured;  // |b - A x| / |b| in the 2-norm, from the solution itself; the worst of those solves
  std::string_view solver = "none";

  void add(const Report& solve) {
    iterations += solve.iterations;
    residual = solve.residual > residual ? solve.residual : residual;
    solver = solve.solver;
  }
};

}  // namespace fluidpde
