// Makes a staggered velocity divergence-free:  u -= dt / density * grad p,  with  div(grad p) = density / dt * div u.
//
//   fp::Projection project(grid, {.boundary = {.x_min = fp::inflow({1.0, 0.0}), .x_max = fp::outflow()}});
//   project.apply(u);
//
// It first sets the normal velocity on every side but an outflow. Each solve starts from the best multiple of the last
// pressure.
#pragma once

#include <optional>
#include <utility>

#include "fluidpde/equation/time.hpp"
#include "fluidpde/grid/view.hpp"
#include "fluidpde/solver/default_solver.hpp"
#include "fluidpde/stencil/derivatives.hpp"
#include "fluidpde/stencil/flow_walls.hpp"
#include "fluidpde/stencil/medium.hpp"

namespace fluidpde {

template <StructuredGrid G>
struct ProjectionOptions {
  ByName by_name{};
  double density = 1;
  FlowBoundary<G::dim> boundary{};
  bool remove_mean = false;  // accept sides that do not balance, and leave the excess as a uniform divergence
};

struct ApplyOptions {
  ByName by_name{};
  double dt = 1;
  std::optional<double> time{};  // at which the sides' velocities are taken
};

namespace detail {

struct ProjectionScalars {
  double b_dot_q, q_dot_q, multiple;  // q = A (the last pressure)
  Vec<double, 3> rounding;            // by axis: the squared norm of what rounding u adds to b
  double noise;
};

struct BestMultiple {
  FLUIDPDE_CELL void operator()(ProjectionScalars& s) const {
    s.multiple = s.q_dot_q > 0 && is_finite(s.b_dot_q / s.q_dot_q) ? s.b_dot_q / s.q_dot_q : 0;
    s.noise = s.rounding[0] + s.rounding[1] + s.rounding[2];
  }
};

}  // namespace detail

template <StructuredGrid G, class Solver = DefaultSolver>
class Projection {
  static_assert(SolverChoice<Solver>, "fluidpde: Projection takes a linear solver, such as fp::Multigrid{}");
  using Real = typename G::Real;
  static constexpr int D = G::dim;

 public:
  FLUIDPDE_COLD explicit Projection(const G& grid, const std::type_identity_t<ProjectionOptions<G>>& options = {},
                                    const Solver& solver = {})
      : density_(checked_density(options.density)),
        remove_mean_(options.remove_mean),
        walls_(grid, options.boundary, name),
        medium_(grid, name, 1 / density_, 1, 0, walls_.pressure_boundary()),
        solver_(detail::chosen<D>(solver), medium_.matrix(), medium_.sweep()),
        pressure_(grid),
        b_(medium_.matrix().new_array()),
        scalars_(grid.backend()) {
    prepare();
  }

  const G& grid() const { return medium_.grid(); }

  // Of the last apply(). Its mean is zero, unless there is an outflow.
  const Field<G>& pressure() const { return pressure_; }

  // If it fails, u is left as it was.
  Report apply(Velocity<G>& u, const ApplyOptions& options = {}) {
    detail::require_same_grid(grid(), u.grid(), name, "the velocity");
    const double dt = options.dt;
    if (!detail::is_finite(dt) || dt <= 0) detail::fail("Projection: .dt is ", dt, "; it must be finite and positive");
    walls_.at_time(detail::time_of_call(options.time, walls_.varies_in_time(), name));
    require_balance(u);

    Report report;
    walls_.impose(u);
    try {
      report = solve(u, dt);
    } catch (...) {
      walls_.undo(u);
      throw;
    }
    subtract_gradient(u, dt);
    return report;
  }

  Report apply(const VelocityView<G>& u, const ApplyOptions& options = {}) {
    detail::require_same_grid(grid(), u.grid(), name, "the view");
    const Report report = apply(stand_in_.filled_from(u), options);
    stand_in_.empty_into(u);
    return report;
  }

  void set_boundary(const FlowBoundary<D>& boundary) {
    detail::FlowWalls<G> walls(grid(), boundary, name);
    const bool was_closed = medium_.matrix().closed();
    medium_.set_boundary(walls.pressure_boundary());
    // An open box's pressure may be nearly constant, and in a closed one its best multiple would then be huge.
    if (medium_.matrix().closed() && !was_closed) has_pressure_ = false;
    walls_ = std::move(walls);
    prepare();
  }

 private:
  static constexpr const char* name = "Projection";

  static double checked_density(double density) {
    if (!detail::in_range(density, detail::Range::positive))
      detail::fail_range("Projection: the density", density, "", detail::Range::positive);
    return density;
  }

  void prepare() {
    medium_.set_shift(0);
    solver_.update(medium_.sweep(), medium_.matrix());
  }

  // Judged against the fluxes themselves, since the divergence may be nothing but round-off.
  void require_balance(const Velocity<G>& u) const {
    if (remove_mean_ || !medium_.matrix().closed()) return;
    const auto flow = walls_.flow();
    const double excess = std::abs(flow.net_inward) / (std::same_as<Real, float> ? 1e-6 : 1e-12);
    if (excess <= flow.gross || excess <= flow.area * max_abs(u)) return;
    detail::fail("Projection: the sides give a net inflow of ", flow.net_inward,
                 ", which has nowhere to go; balance them, make one an outflow(), or set .remove_mean = true");
  }

  Report solve(const Velocity<G>& u, double dt) {
    using detail::Add, detail::Cells, detail::Product;
    detail::SweepOn<G>& sweep = medium_.sweep();
    const detail::OperatorOn<G>& A = medium_.matrix();
    const double scale = -1 / (dt * medium_.unit());

    sweep.over(A.layout);
    const Cells<Real> b = detail::divergence_stage(sweep, u, scale), last = detail::cells_of(pressure_.array());
    sweep.store(b, b_);
    solver_.x().survey(sweep, b);
    for (int a = 0; a < D; ++a)
      sweep.template reduce<Add>(scalars_->rounding.items + a, detail::ScaledSquare<double>{},
                                 detail::Same<double>{0.5 * detail::epsilon<Real> * scale / grid().width(a)},
                                 detail::cells_of(u.component(a).array()));
    if (has_pressure_) {
      const Cells<Real> q = A.times(sweep, last);
      sweep.template reduce<Add>(&scalars_->b_dot_q, Product<double>{}, b, q);
      sweep.template reduce<Add>(&scalars_->q_dot_q, Product<double>{}, q, q);
    }
    sweep.run();
    scalars_.update(detail::BestMultiple{});

    detail::LinearProblem<Real> problem{.not_finite = "Projection: the velocity holds a NaN or an infinity",
                                        .b = detail::cells_of(b_),
                                        .surveyed = true,
                                        .noise = &scalars_->noise};
    if (has_pressure_) {
      sweep.over(A.layout);
      sweep.store(sweep.template map<Real>(detail::Multiple<Real>{}, detail::Scalar{&scalars_->multiple}, last),
                  solver_.x().spare());
      sweep.run();
      problem.guess = detail::cells_of(solver_.x().spare());
    }
    return solver_.solve(sweep, A, problem, u.grid().backend());
  }

  void subtract_gradient(Velocity<G>& u, double dt) {
    detail::SweepOn<G>& sweep = medium_.sweep();
    const detail::OperatorOn<G>& A = medium_.matrix();
    const auto factor = [&](int axis) { return static_cast<Real>(dt / (density_ * grid().width(axis))); };

    sweep.over(A.layout);
    const detail::Cells<Real> p = solver_.x().solution(sweep, A);
    sweep.store(p, pressure_.array());
    const detail::Near<Real> around = sweep.near(p, A.ghosts);
    const auto along = [&]<int Axis>(std::integral_constant<int, Axis> /*axis*/) {
      if constexpr (Axis < D) {
        auto& faces = u.component(Axis).array();
        sweep.store(sweep.template map<Real>(detail::SubtractGradient<Real, Axis>{factor(Axis)},
                                             detail::cells_of(faces), around),
                    faces);
      }
    };
    along(std::integral_constant<int, 0>{}), along(std::integral_constant<int, 1>{}),
        along(std::integral_constant<int, 2>{});
    sweep.run();
    has_pressure_ = true;

    for (int a = 0; a < D; ++a)
      if (A.leak(a, 1) != 0)
        for_each(A.backend, A.layout.owned.layer(a, grid().cells(a)),
                 detail::SubtractOutletGradient<Real>{u.component(a).array().cells(), pressure_.array().cells(), a,
                                                      factor(a)});
  }

  double density_;
  bool remove_mean_, has_pressure_ = false;
  detail::FlowWalls<G> walls_;
  detail::Medium<G> medium_;
  detail::SolverOf<detail::OperatorOn<G>, Solver> solver_;
  Field<G> pressure_;
  detail::ArrayOn<G> b_;
  detail::Resident<detail::ProjectionScalars, typename G::Backend> scalars_;
  detail::StandIn<Velocity<G>> stand_in_;
};

}  // namespace fluidpde
