// -div(coefficient grad p) + decay p = f: the steady state of Diffusion, with the same signs.
//
//   fp::Poisson poisson(grid, {.boundary = {.others = fp::dirichlet(0.0)}});
//   fp::Report report = poisson.solve(p, f);
//
// With no decay and no side that fixes p, the answer has zero mean, and f with the boundary fluxes must sum to zero.
#pragma once

#include <optional>
#include <utility>

#include "fluidpde/equation/time.hpp"
#include "fluidpde/grid/view.hpp"
#include "fluidpde/solver/default_solver.hpp"
#include "fluidpde/stencil/medium.hpp"

namespace fluidpde {

template <StructuredGrid G>
struct PoissonOptions {
  ByName by_name{};
  Quantity<G> coefficient = 1;
  Quantity<G> decay = 0;
  Boundary<G::dim> boundary{};
  bool remove_mean = false;  // make a singular problem solvable by taking the mean off f
};

struct SolveOptions {
  ByName by_name{};
  std::optional<double> time{};
};

template <StructuredGrid G, class Solver = DefaultSolver>
class Poisson {
  static_assert(SolverChoice<Solver>, "fluidpde: Poisson takes a linear solver, such as fp::Multigrid{}");
  using Real = typename G::Real;

 public:
  FLUIDPDE_COLD explicit Poisson(const G& grid, std::type_identity_t<PoissonOptions<G>> options = {},
                                 const Solver& solver = {})
      : medium_(grid, name, std::move(options.coefficient), 1, std::move(options.decay), options.boundary),
        solver_(detail::chosen<G::dim>(solver), medium_.matrix(), medium_.sweep()),
        remove_mean_(options.remove_mean) {
    prepare();
  }

  const G& grid() const { return medium_.grid(); }

  // p, a Field or a view, is the first guess, and is left as it was if the solve fails. f is a Field, a view, a number
  // or a function of position.
  template <class P, class F>
  Report solve(P&& p, const F& f, const SolveOptions& options = {}) {
    static_assert(std::same_as<P, Field<G>&> || std::same_as<std::remove_cvref_t<P>, FieldView<G>>,
                  "fluidpde: the solution must be a Field or a view that can be written, of this grid's type");
    detail::require_same_grid(grid(), p.grid(), name, "p");
    if constexpr (std::same_as<P, Field<G>&>) {
      return solve_for(p, right_hand_side(f), options);
    } else {
      const Report report = solve_for(p_stand_in_.filled_from(p), right_hand_side(f), options);
      p_stand_in_.empty_into(p);
      return report;
    }
  }

  void set_coefficient(Quantity<G> coefficient) {
    medium_.set_coefficient(std::move(coefficient));
    prepare();
  }
  void set_boundary(const Boundary<G::dim>& boundary) {
    medium_.set_boundary(boundary);
    prepare();
  }

 private:
  static constexpr const char* name = "Poisson";

  struct RightHandSide {
    detail::Cells<Real> cells;
    double factor = 1;
  };

  RightHandSide right_hand_side(const Field<G>& f) const {
    detail::require_same_grid(grid(), f.grid(), name, "f");
    return {detail::cells_of(f.array())};
  }
  template <class T>
  RightHandSide right_hand_side(const FieldView<G, T>& f) {
    detail::require_same_grid(grid(), f.grid(), name, "f");
    return right_hand_side(f_stand_in_.filled_from(f));
  }
  template <FunctionOf<G::dim> F>
  RightHandSide right_hand_side(const F& f) {
    Field<G>& values = f_stand_in_.made(grid());
    values.fill(f);
    return right_hand_side(values);
  }
  RightHandSide right_hand_side(double f) const {
    if (!detail::is_finite(f)) detail::fail("Poisson: f is ", f, "; it must be finite");
    return {detail::cells_of(medium_.matrix().one), f};
  }

  void prepare() {
    medium_.set_shift(0);
    solver_.update(medium_.sweep(), medium_.matrix());
  }

  Report solve_for(Field<G>& p, const RightHandSide& f, const SolveOptions& options) {
    medium_.fit_unit(0);
    const detail::Ghosts walls = medium_.at_time(detail::time_of_call(options.time, medium_.varies_in_time(), name));
    medium_.set_shift(0);
    detail::SweepOn<G>& sweep = medium_.sweep();
    const detail::OperatorOn<G>& A = medium_.matrix();
    Report report;
    try {
      report = solver_.solve(sweep, A,
                             {.not_finite = "Poisson: f or the first guess in p holds a NaN or an infinity",
                              .b = f.cells,
                              .source = f.factor / medium_.unit(),
                              .boundary = medium_.homogeneous() ? nullptr : &walls,
                              .guess = detail::cells_of(p.array()),
                              .remove_mean = remove_mean_},
                             p.grid().backend());
    } catch (const detail::Unsolvable& unsolvable) {
      const double mean = unsolvable.mean * medium_.unit();
      detail::fail("Poisson: no side fixes p, so f and the boundary fluxes must sum to zero, but their imbalance is ",
                   mean * A.count() * grid().cell_volume(), " (a mean of ", mean,
                   "); correct the data, give a side a dirichlet condition, or set .remove_mean = true");
    }
    sweep.over(A.layout);
    sweep.store(solver_.x().solution(sweep, A), p.array());
    sweep.run();
    return report;
  }

  detail::Medium<G> medium_;
  detail::SolverOf<detail::OperatorOn<G>, Solver> solver_;
  bool remove_mean_;
  detail::StandIn<Field<G>> p_stand_in_, f_stand_in_;
};

}  // namespace fluidpde
