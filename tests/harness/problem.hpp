// The options of any of the equations as plain data, the same for every dimension, precision and backend.
#pragma once

#include <algorithm>
#include <concepts>
#include <initializer_list>
#include <utility>

#include "harness/mesh.hpp"

namespace testing {

// A coefficient, source or boundary value, in one of the four forms that the library takes.
struct Value {
  enum class Form { number, field, of_position, of_time };

  Value(double value = 0) : number(value) {}
  Value(Values values) : form(Form::field), cells(std::move(values)) {}
  template <std::invocable<Point> F>
  Value(F f) : form(Form::of_position), function([f](const Point& x, double /*t*/) { return f(x); }) {}
  template <std::invocable<Point, double> F>
  Value(F f) : form(Form::of_time), function(f) {}

  double at(const Point& x, double t) const { return function ? function(x, t) : number; }
  Values on(const Mesh& mesh, double t) const {
    return form == Form::field ? cells : mesh.tabulate([&](const Point& x) { return at(x, t); });
  }

  Form form = Form::number;
  double number = 0;
  Values cells;
  std::function<double(const Point&, double)> function;
};

enum class Kind { unnamed, dirichlet, neumann, flux, convective, wall, slip, inflow, outflow };

struct Side {
  Kind kind = Kind::unnamed;
  Value value = 0;  // for a flow, the velocity along the side's axis
  Value transfer = 0;
};

// x_min, x_max, y_min and so on. Those left out are unnamed.
struct Sides : std::array<Side, 6> {
  Sides(std::initializer_list<Side> first) { std::copy(first.begin(), first.end(), begin()); }
};

struct Stopping {
  double tolerance = 0;
  Index max_iterations = 0, fixed_iterations = 0;
};

// For the Cpu backend.
struct Tuning {
  int threads = 1;
  Index cells_per_thread = 4096, cache_bytes = 0;
  int fused_stages = 0;
};

struct Problem {
  Mesh mesh{};
  Value coefficient = 1, capacity = 1, decay = 0, source = 0;  // the source is also Poisson's f
  Sides sides{};
  double density = 1;
  bool remove_mean = false, allow_unstable = false;
  Stopping stopping{};
  Tuning tuning{};

  Problem& enclose(const Side& side) {
    for (int s = 0; s < 2 * mesh.dim; ++s)
      if (!mesh.periodic[s / 2]) sides[s] = side;
    return *this;
  }
};

}  // namespace testing
