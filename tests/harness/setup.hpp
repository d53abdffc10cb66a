// The library behind an interface with no templates, so that a property is written and compiled once.
//
// A Setup is one grid type with one solver. Each tests/grid_*.cpp and tests/cuda/grid_*.cpp registers a few, which
// together hold every pair of dimension, precision, solver and backend.
#pragma once

#include <fluidpde/core/error.hpp>
#include <fluidpde/core/report.hpp>
#include <memory>
#include <optional>
#include <string>

#include "harness/problem.hpp"

namespace testing {

using fluidpde::Report;

enum class Scheme { forward_euler, backward_euler, crank_nicolson, tr_bdf2 };

inline constexpr Scheme implicit_schemes[] = {Scheme::backward_euler, Scheme::crank_nicolson, Scheme::tr_bdf2};
inline constexpr Scheme all_schemes[] = {Scheme::forward_euler, Scheme::backward_euler, Scheme::crank_nicolson,
                                         Scheme::tr_bdf2};

const char* name_of(Scheme scheme);

struct Call {
  double dt = 1;
  Index count = 1;
  std::optional<double> time{};
};

// An equation with the field or velocity that it works on, which starts at zero.
class Equation {
 public:
  virtual ~Equation() = default;

  virtual void set(const Values& values) = 0;
  virtual Values get() const = 0;

  // step(), solve() or apply(), and nothing else.
  virtual Report run(const Call& call) = 0;

  // Takes the problem's coefficient, source and boundary, as far as the equation has setters for them.
  virtual void replace(const Problem& problem) = 0;

  virtual Values pressure() const { return {}; }
  virtual int order() const { return 0; }

  Values after(const Values& start, const Call& call = {}) {
    set(start);
    run(call);
    return get();
  }
};

struct Setup {
  std::string name, solver;
  int dim;
  bool single, on_host;

  std::unique_ptr<Equation> (*diffusion)(const Problem&, Scheme);
  std::unique_ptr<Equation> (*poisson)(const Problem&);
  std::unique_ptr<Equation> (*projection)(const Problem&);

  // A copy of a Poisson equation that has solved once, and is gone.
  std::unique_ptr<Equation> (*copied_poisson)(const Problem&);

  double epsilon() const { return single ? 0x1p-23 : 0x1p-52; }
  double tolerance() const { return single ? 1e-5 : 1e-8; }  // the default
  bool direct() const { return solver == "Thomas"; }
  bool stationary() const { return solver == "Jacobi" || solver.ends_with("GaussSeidel"); }
  bool multigrid() const { return solver.find("Multigrid") != std::string::npos; }

  Values rounded(Values values) const {
    for (double& value : values) value = single ? static_cast<float>(value) : value;
    return values;
  }
};

bool register_setup(Setup setup);

// A failure, or an exception, names the setup, and does not keep the others from running.
void for_each_setup(const std::function<void(const Setup&)>& body);
void for_each_setup(int dim, const std::function<void(const Setup&)>& body);

// One setup of each grid type, for what does not depend on the solver. Its solver is Multigrid.
void for_each_grid_type(const std::function<void(const Setup&)>& body);

}  // namespace testing
