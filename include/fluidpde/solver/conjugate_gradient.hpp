// Conjugate gradients, with z = M r from a preconditioner:
//
//   beta = (z, r) / (z, r)_last,   p = z + beta p,   q = A p,   alpha = (z, r) / (p, q),   e += alpha p,   r -= alpha
//   q.
//
// A cycle in float is not quite symmetric or linear. For it beta = -(z, q) / (p, q), which still makes each direction
// conjugate to the last (the flexible method). An iteration is two passes over memory, and those of M.
//
// A preconditioner is `local`, with one call  z = apply(sweep, A, r)  that only adds stages, or else works in the three
// phases of a method: begin, iterate and finish.
#pragma once

#include <algorithm>

#include "fluidpde/solver/jacobi.hpp"

namespace fluidpde {
namespace detail {

struct KrylovScalars {
  double rr, zr, zq, pq, last_zr;
  double alpha, minus_alpha, beta;
  double sum, minus_mean;  // of r
};

struct NextDirection {
  bool first, z_is_r, flexible;
  FLUIDPDE_CELL void operator()(KrylovScalars& s) const {
    if (z_is_r) s.zr = s.rr;
    s.beta = first || !(s.pq > 0 && s.last_zr > 0) ? 0 : flexible ? -s.zq / s.pq : s.zr / s.last_zr;
    s.last_zr = s.zr;
  }
};

struct StepLength {
  FLUIDPDE_CELL void operator()(KrylovScalars& s) const {
    s.alpha = s.pq > 0 ? s.zr / s.pq : 0;
    s.minus_alpha = -s.alpha;
  }
};

struct MeanOfResidual {
  double count;
  FLUIDPDE_CELL void operator()(KrylovScalars& s) const { s.minus_mean = -s.sum / count; }
};

template <LinearOperator A, class Preconditioner>
class Krylov {
  using Real = typename A::Real;
  using Sweep = typename A::Sweep;
  using Z = typename Preconditioner::Result;

 public:
  template <SolverPolicy S>
  Krylov(const S& /*policy*/, const A& matrix) : preconditioner_(matrix), scalars_(matrix.backend) {}

  static constexpr bool in_place = true;

  Preconditioner& preconditioner() { return preconditioner_; }

  void update(Sweep& sweep, const A& matrix) {
    for (auto* array : {&r_, &p_, &q_, &e_})
      if (array->empty()) *array = matrix.new_array();
    if (z_.empty() && !preconditioner_.is_identity(matrix)) z_ = {matrix.backend, matrix.layout};
    preconditioner_.update(sweep, matrix);
  }

  template <class Residual>
  void begin(Sweep& sweep, const A& matrix, const Residual& residual) {
    const Cells<Real> r = residual(Real{});
    if (!matrix.floats()) return take(sweep, matrix, r);
    sweep.store(r, r_);
    sum(sweep, r);
  }

  Round iterate(Sweep& sweep, const A& matrix, const Goal& goal) {
    // The running r drifts from the true one; past this reduction, a fresh round does better.
    const double target = std::max(goal.target, goal.start * (std::same_as<Real, float> ? 1e-10 : 1e-26));
    const Index across = matrix.layout.cells[0] + matrix.layout.cells[1] + matrix.layout.cells[2];
    if (matrix.floats()) {
      sweep.over(matrix.layout);
      take(sweep, matrix, without_mean(sweep, matrix, cells_of(r_)));
      sweep.run();
    }
    double least = goal.start;
    for (Index done = 1, least_at = 0;; ++done) {
      step(sweep, matrix, done == 1);
      if (goal.fixed) {
        if (done == goal.most) return {done, Round::End::cut};
        continue;
      }
      const KrylovScalars s = scalars_.fetch();
      if (s.rr <= target) return {done, Round::End::solved};
      if (done == goal.most) return {done, Round::End::cut};
      // The residual may rest for as long as it takes news to cross the grid.
      if (s.rr < least) least = s.rr, least_at = done;
      const Index patience = Preconditioner::local || !std::same_as<Z, float> ? 200 + 8 * across : 100;
      if (!is_finite(s.rr) || s.alpha == 0 || done > 2 * least_at + patience) return {done, Round::End::stuck};
    }
  }

  template <class Use>
  void finish(Sweep& /*sweep*/, const A& /*matrix*/, const Use& use) {
    use(cells_of(e_));
  }

 private:
  void step(Sweep& sweep, const A& matrix, bool first) {
    const bool z_is_r = preconditioner_.is_identity(matrix);
    if constexpr (!Preconditioner::local) {
      preconditioner_.iterate(sweep, matrix);
      sweep.over(matrix.layout);
      keep(sweep, preconditioner_.finish(sweep), cells_of(r_));
      sweep.run();
    }
    scalars_.update(NextDirection{first, z_is_r, !Preconditioner::local});

    sweep.over(matrix.layout);
    const Cells<Z> z{z_is_r ? Source{cells_of(r_)} : Source{cells_of(z_)}};
    const Cells<Real> p = add_multiple(sweep, z, &scalars_->beta, cells_of(first ? matrix.zero : p_));
    const Cells<Real> q = matrix.times(sweep, p);
    sweep.store(p, p_);
    sweep.store(q, q_);
    sweep.template reduce<Add>(&scalars_->pq, Product<double>{}, p, q);
    sweep.run();
    scalars_.update(StepLength{});

    sweep.over(matrix.layout);
    sweep.store(add_multiple(sweep, cells_of(first ? matrix.zero : e_), &scalars_->alpha, cells_of(p_)), e_);
    const Cells<Real> r = add_multiple(sweep, cells_of(r_), &scalars_->minus_alpha, cells_of(q_));
    take(sweep, matrix, drifts(matrix) ? without_mean(sweep, matrix, r) : r);
    sweep.run();
  }

  template <Precision Y>
  FLUIDPDE_NOINLINE static Cells<Real> add_multiple(Sweep& sweep, const Cells<Y>& y, const double* a,
                                                    const Cells<Real>& x) {
    return sweep.template map<Real>(AddMultiple<Real>{}, y, Scalar{a}, x);
  }

  // No e can remove a mean from the residual of a singular problem, and chasing the one that round-off leaves would
  // make the iteration diverge. So the mean of the last stored residual is taken off.
  Cells<Real> without_mean(Sweep& sweep, const A& matrix, const Cells<Real>& r) {
    scalars_.update(MeanOfResidual{matrix.count()});
    return add_multiple(sweep, r, &scalars_->minus_mean, cells_of(matrix.one));
  }

  // With uniform coefficients, the mean that a round starts with is the only one that matters.
  static bool drifts(const A& matrix) { return !matrix.uniform && matrix.floats(); }

  void sum(Sweep& sweep, const Cells<Real>& r) {
    sweep.template reduce<Add>(&scalars_->sum, Product<double>{}, Same<double>{1}, r);
  }

  // Stores a new residual, and starts on its z.
  FLUIDPDE_NOINLINE void take(Sweep& sweep, const A& matrix, const Cells<Real>& r) {
    sweep.store(r, r_);
    if (drifts(matrix)) sum(sweep, r);
    sweep.template reduce<Add>(&scalars_->rr, Product<double>{}, r, r);
    if constexpr (!Preconditioner::local) {
      preconditioner_.begin(sweep, matrix, r);
    } else if (!preconditioner_.is_identity(matrix)) {
      keep(sweep, preconditioner_.apply(sweep, matrix, r), r);
    }
  }

  void keep(Sweep& sweep, const Cells<Z>& z, const Cells<Real>& r) {
    sweep.store(z, z_);
    sweep.template reduce<Add>(&scalars_->zr, Product<double>{}, z, r);
    if (!Preconditioner::local) sweep.template reduce<Add>(&scalars_->zq, Product<double>{}, z, cells_of(q_));
  }

  Preconditioner preconditioner_;
  Resident<KrylovScalars, typename A::BackendType> scalars_;
  typename A::Array r_, p_, q_, e_;
  Array<Z, typename A::BackendType> z_;
};

}  // namespace detail

template <class P>
concept PreconditionerPolicy = SolverPolicy<P> && requires {
  typename P::template Preconditioner<detail::Operator<Cpu, 1, double>>;
};

// The preconditioner is one symmetric sweep or cycle of P. With the default, a uniform problem gets plain CG.
template <SolverPolicy P = Jacobi>
struct ConjugateGradient {
  static_assert(PreconditionerPolicy<P>,
                "fluidpde: the preconditioner must be Jacobi, GaussSeidel, RedBlackGaussSeidel or Multigrid");

  ByName by_name{};
  double tolerance = 0;
  Count max_iterations = 0, fixed_iterations = 0;

  static constexpr std::string_view name = "ConjugateGradient";
  template <class A>
  using Method = detail::Krylov<A, typename P::template Preconditioner<A>>;
};

}  // namespace fluidpde
