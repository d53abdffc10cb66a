// capacity du/dt = div(coefficient grad u) - decay u + source
//
//   fp::Diffusion heat(grid, {.coefficient = 0.1, .boundary = {.x_min = fp::dirichlet(1.0)}});
//   heat.step(T, 1e-3, {.count = 100});
//
// It holds no field and no clock, so one object can step many fields.
#pragma once

#include <optional>
#include <utility>

#include "fluidpde/equation/time.hpp"
#include "fluidpde/grid/view.hpp"
#include "fluidpde/integrator/tr_bdf2.hpp"

namespace fluidpde {

template <StructuredGrid G>
struct DiffusionOptions {
  ByName by_name{};
  Quantity<G> coefficient = 1;  // not negative
  Quantity<G> capacity = 1;     // positive
  Quantity<G> decay = 0;        // not negative
  Quantity<G> source = 0;
  Boundary<G::dim> boundary{};
};

struct StepOptions {
  ByName by_name{};
  Count count = 1;               // steps, fused where that is faster
  std::optional<double> time{};  // at the start of the first
};

template <StructuredGrid G, class Integrator = TrBdf2<>>
class Diffusion {
  static_assert(IntegratorPolicy<Integrator>,
                "fluidpde: Diffusion takes an integrator; a solver goes inside one, as in fp::TrBdf2{fp::Multigrid{}}");

 public:
  FLUIDPDE_COLD explicit Diffusion(const G& grid, std::type_identity_t<DiffusionOptions<G>> options = {},
                                   const Integrator& integrator = {})
      : balance_{{grid, name, std::move(options.coefficient), std::move(options.capacity), std::move(options.decay),
                  options.boundary},
                 sampled_source(grid, std::move(options.source))},
        stepper_(integrator, balance_) {
    stepper_.prepare(balance_);
  }

  const G& grid() const { return balance_.medium.grid(); }

  // If a step is refused or its solve fails, u is as that step found it.
  Report step(Field<G>& u, double dt, const StepOptions& options = {}) {
    detail::require_same_grid(grid(), u.grid(), name, "the field");
    if (!detail::is_finite(dt) || dt < 0) detail::fail("Diffusion: dt is ", dt, "; it must be finite and not negative");
    if (options.count < 0) detail::fail("Diffusion: .count is ", Index{options.count}, "; it must not be negative");
    const double t = detail::time_of_call(options.time, balance_.varies_in_time(), name);
    return dt == 0 ? Report{} : stepper_.step(balance_, u, t, dt, options.count);
  }

  Report step(const FieldView<G>& u, double dt, const StepOptions& options = {}) {
    detail::require_same_grid(grid(), u.grid(), name, "the view");
    const Report report = step(stand_in_.filled_from(u), dt, options);
    stand_in_.empty_into(u);
    return report;
  }

  // The largest dt that an explicit integrator accepts.
  double stability_limit(const std::optional<double>& time = {}) {
    static_assert(
        requires { stepper_.limit(balance_, 0.0); }, "fluidpde: an implicit integrator is stable at any step");
    return stepper_.limit(balance_, detail::time_of_call(time, balance_.medium.matrix_varies_in_time(), name));
  }

  void set_coefficient(Quantity<G> coefficient) {
    balance_.medium.set_coefficient(std::move(coefficient));
    stepper_.prepare(balance_);
  }
  void set_source(Quantity<G> source) { balance_.source = sampled_source(grid(), std::move(source)); }
  void set_boundary(const Boundary<G::dim>& boundary) {
    balance_.medium.set_boundary(boundary);
    stepper_.prepare(balance_);
  }

 private:
  static constexpr const char* name = "Diffusion";

  static detail::Sampled<G> sampled_source(const G& grid, Quantity<G> source) {
    return {grid, std::move(source), name, "source", detail::Range::finite};
  }

  detail::Balance<G> balance_;
  typename Integrator::template Stepper<G> stepper_;
  detail::StandIn<Field<G>> stand_in_;
};

}  // namespace fluidpde
