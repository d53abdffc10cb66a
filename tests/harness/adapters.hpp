// The library's equations as testing::Equation. A file that includes this registers one grid type:
//
//   const bool registered = testing::register_grid<fp::Grid<2, float>, fp::Jacobi, fp::ConjugateGradient<>>();
//
// Kernels are compiled per grid type, so a further solver costs far less than a further file.
#pragma once

#include "harness/setup.hpp"
#include "harness/translate.hpp"

namespace testing {

// The bases hold all that does not depend on the solver, so that it is compiled once for each grid type.
template <class State>
class Holding : public Equation {
 public:
  void set(const Values& values) override { assign(state_, values); }
  Values get() const override { return values_of(state_); }

 protected:
  using G = typename State::Grid;
  explicit Holding(const Problem& problem) : state_(grid_of<G>(problem.mesh, problem.tuning)) {}

  State state_;
};

template <class G>
fp::DiffusionOptions<G> diffusion_options(const G& grid, const Problem& problem) {
  return {.coefficient = quantity_of(grid, problem.coefficient),
          .capacity = quantity_of(grid, problem.capacity),
          .decay = quantity_of(grid, problem.decay),
          .source = quantity_of(grid, problem.source),
          .boundary = sides_of<fp::Side<G::dim>>(problem)};
}

template <class G>
fp::PoissonOptions<G> poisson_options(const G& grid, const Problem& problem) {
  return {.coefficient = quantity_of(grid, problem.coefficient),
          .decay = quantity_of(grid, problem.decay),
          .boundary = sides_of<fp::Side<G::dim>>(problem),
          .remove_mean = problem.remove_mean};
}

template <class G>
fp::ProjectionOptions<G> projection_options(const Problem& problem) {
  return {.density = problem.density,
          .boundary = sides_of<fp::FlowSide<G::dim>>(problem),
          .remove_mean = problem.remove_mean};
}

template <class G, class Integrator>
class AsDiffusion final : public Holding<fp::Field<G>> {
 public:
  AsDiffusion(const Problem& problem, const Integrator& integrator)
      : Holding<fp::Field<G>>(problem),
        equation_(this->state_.grid(), diffusion_options(this->state_.grid(), problem), integrator) {}

  Report run(const Call& call) override {
    return equation_.step(this->state_, call.dt, {.count = call.count, .time = call.time});
  }
  void replace(const Problem& problem) override {
    equation_.set_coefficient(quantity_of(equation_.grid(), problem.coefficient));
    equation_.set_source(quantity_of(equation_.grid(), problem.source));
    equation_.set_boundary(sides_of<fp::Side<G::dim>>(problem));
  }
  int order() const override { return Integrator::order; }

 private:
  fp::Diffusion<G, Integrator> equation_;
};

template <class G, class S>
class AsPoisson final : public Holding<fp::Field<G>> {
 public:
  explicit AsPoisson(const Problem& problem)
      : Holding<fp::Field<G>>(problem),
        equation_(this->state_.grid(), poisson_options(this->state_.grid(), problem), solver_of<S>(problem.stopping)),
        f_(this->state_.grid()) {
    take_source(problem);
  }

  Report run(const Call& call) override {
    return number_ ? equation_.solve(this->state_, *number_, {.time = call.time})
                   : equation_.solve(this->state_, f_, {.time = call.time});
  }
  void replace(const Problem& problem) override {
    equation_.set_coefficient(quantity_of(equation_.grid(), problem.coefficient));
    equation_.set_boundary(sides_of<fp::Side<G::dim>>(problem));
    take_source(problem);
  }

 private:
  // An f that varies in time is taken at t = 0.
  void take_source(const Problem& problem) {
    number_ = problem.source.form == Value::Form::number ? std::optional(problem.source.number) : std::nullopt;
    assign(f_, problem.source.on(problem.mesh, 0));
  }

  fp::Poisson<G, S> equation_;
  fp::Field<G> f_;
  std::optional<double> number_;
};

template <class G, class S>
class AsProjection final : public Holding<fp::Velocity<G>> {
 public:
  explicit AsProjection(const Problem& problem)
      : Holding<fp::Velocity<G>>(problem),
        equation_(this->state_.grid(), projection_options<G>(problem), solver_of<S>(problem.stopping)) {}

  Report run(const Call& call) override { return equation_.apply(this->state_, {.dt = call.dt, .time = call.time}); }
  void replace(const Problem& problem) override { equation_.set_boundary(sides_of<fp::FlowSide<G::dim>>(problem)); }
  Values pressure() const override { return values_of(equation_.pressure()); }

 private:
  fp::Projection<G, S> equation_;
};

template <class Adapter, class... More>
std::unique_ptr<Equation> make(const Problem& problem, const More&... more) {
  return std::unique_ptr<Equation>(new Adapter(problem, more...));
}

template <class G, class S>
std::unique_ptr<Equation> make_diffusion(const Problem& problem, Scheme scheme) {
  const auto with = [&]<class I>(const I& integrator) { return make<AsDiffusion<G, I>>(problem, integrator); };
  const S solver = solver_of<S>(problem.stopping);
  if (scheme == Scheme::backward_euler) return with(fp::BackwardEuler{solver});
  if (scheme == Scheme::crank_nicolson) return with(fp::CrankNicolson{solver});
  if (scheme == Scheme::tr_bdf2) return with(fp::TrBdf2{solver});
  return with(fp::ForwardEuler{.allow_unstable = problem.allow_unstable});
}

template <class G, class S>
std::unique_ptr<Equation> make_copied_poisson(const Problem& problem) {
  AsPoisson<G, S> original(problem);
  original.run({.time = 0});
  return std::unique_ptr<Equation>(new AsPoisson<G, S>(original));
}

template <class S>
std::string name_of(const S& /*solver*/) {
  return std::string(S::name);
}
template <class P>
std::string name_of(const fp::ConjugateGradient<P>& /*solver*/) {
  return "ConjugateGradient<" + std::string(P::name) + ">";
}

template <class G, class S>
bool register_solver() {
  return register_setup({"", name_of(S{}), G::dim, std::same_as<typename G::Real, float>, G::Backend::on_host,
                         make_diffusion<G, S>, make<AsPoisson<G, S>>, make<AsProjection<G, S>>,
                         make_copied_poisson<G, S>});
}

// Multigrid, and the solvers named.
template <class G, class... Solvers>
bool register_grid() {
  return (register_solver<G, fp::Multigrid>() && ... && register_solver<G, Solvers>());
}

}  // namespace testing
