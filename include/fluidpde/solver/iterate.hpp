// The unknown x of a solve of A x = b, and every pass over the cells that involves it. What to make of the numbers that
// those passes find is left to DefectCorrection.
#pragma once

#include <cmath>
#include <optional>

#include "fluidpde/solver/ledger.hpp"
#include "fluidpde/solver/method.hpp"

namespace fluidpde::detail {

template <Precision Real>
struct LinearProblem {
  const char* not_finite;  // what to say if the data are not finite
  Cells<Real> b;
  double source = 1;                   // the right-hand side is source * b
  const Ghosts* boundary = nullptr;    // the walls with their values, unless those are all zero
  std::optional<Cells<Real>> guess{};  // zero by default
  bool surveyed = false;               // the caller has passed b to survey()
  bool total_given = false;            // the caller has set *total()
  bool remove_mean = true;             // or else a singular problem must have a solution
  // For a caller that wants only a small residual: the squared norm of b's own round-off, in the backend's memory.
  const double* noise = nullptr;
};

// x + offset + inverse_scale e
template <Precision Real>
struct Correct {
  template <class X, class E>
  FLUIDPDE_CELL Real operator()(const X& x, Same<double> offset, Same<double> inverse_scale, const E& e) const {
    return x() + static_cast<Real>(offset()) + static_cast<Real>(inverse_scale()) * e();
  }
};

template <LinearOperator A>
class Iterate {
  using Real = typename A::Real;
  using Sweep = typename A::Sweep;
  using Problem = LinearProblem<Real>;

 public:
  // `keeps_total` is off for fixed iterations: spreading their error over all cells would put dye where none has been.
  Iterate(const A& matrix, bool keeps_total)
      : ledger_(matrix.backend), x_(matrix.new_array()), keeps_total_(keeps_total) {}

  Resident<Ledger, typename A::BackendType>& ledger() { return ledger_; }
  double* total() { return &ledger_->total; }
  bool at_guess() const { return at_ == At::guess; }

  // Room for a guess that the caller has to compute.
  typename A::Array& spare() { return x_; }

  // Adds the sums that a solve needs of b to the sweep that makes it.
  FLUIDPDE_NOINLINE void survey(Sweep& sweep, const Cells<Real>& b) {
    sum(sweep, &ledger_->sum, b);
    sweep.template reduce<Add>(&ledger_->magnitude, Magnitude<double>{}, b);
    sweep.template reduce<Add>(&ledger_->square, Product<double>{}, b, b);
  }

  // The stage  source * b - A u,  with the walls' values and with or without A's diagonal.
  FLUIDPDE_NOINLINE Cells<Real> defect_stage(Sweep& sweep, const A& matrix, const Cells<Real>& u, const Ghosts& walls,
                                             const Cells<Real>& b, double source, bool with_diagonal) {
    const Scalar zero{&ledger_->zero};
    return defect<Real>(sweep, matrix, u, zero, walls, b, source, zero, Scalar{&ledger_->one}, with_diagonal);
  }

  // The stage that gives x.
  FLUIDPDE_NOINLINE Cells<Real> solution(Sweep& sweep, const A& matrix) {
    return sweep.template map<Real>(Sum<double>{}, stored(matrix), Scalar{&ledger_->offset});
  }

  // The stage that gives the scaled residual, whose squared norm goes to the ledger.
  template <Precision T>
  Cells<T> residual(Sweep& sweep, const A& matrix, const Problem& problem) {
    const Cells<T> r = defect<T>(sweep, matrix, stored(matrix), Scalar{&ledger_->offset},
                                 problem.boundary != nullptr ? *problem.boundary : matrix.ghosts, problem.b,
                                 problem.source, Scalar{&ledger_->mean}, Scalar{&ledger_->scale}, true);
    sweep.template reduce<Add>(&ledger_->residual, Product<T>{}, r, r);
    return r;
  }

  void note_diagonal(Sweep& sweep, const A& matrix) {
    if (matrix.diagonal.is_constant()) return;
    sweep.over(matrix.layout);
    sum(sweep, &ledger_->diagonal_sum, cells_of(matrix.diagonal));
    sweep.run();
  }

  void open(Sweep& sweep, const A& matrix, const Problem& problem) {
    at_ = problem.guess ? At::guess : At::zero;
    guess_ = problem.guess.value_or(Cells<Real>{});
    sweep.over(matrix.layout);
    if (!problem.surveyed)
      survey(sweep, problem.boundary != nullptr ? with_boundary(sweep, matrix, problem) : problem.b);
    if (problem.guess) weigh(sweep, matrix, guess_);
    sweep.run();
    // Summing many values by hand, to take their mean off, leaves more than one rounding behind.
    const double solvable_within = problem.remove_mean ? 2 : std::same_as<Real, float> ? 4e-6 : 1e-10;
    ledger_.update(OpenLedger{anchor(matrix), problem.boundary != nullptr ? 1 : problem.source, problem.total_given,
                              !problem.guess, solvable_within});
  }

  void start_from_zero(const A& matrix) {
    at_ = At::zero;
    ledger_.update(StartFromZero{anchor(matrix)});
  }

  // x += e, for the e that `finish` makes as a method does. With `measure`, the ledger gets the norms of e and x.
  template <class Finish>
  FLUIDPDE_NOINLINE void correct(Sweep& sweep, const A& matrix, bool always_weigh, bool measure, const Finish& finish) {
    sweep.over(matrix.layout);
    finish([&]<Precision T>(const Cells<T>& e) {
      const Cells<Real> x = sweep.template map<Real>(Correct<Real>{}, stored(matrix), Scalar{&ledger_->offset},
                                                     Scalar{&ledger_->inverse_scale}, e);
      sweep.store(x, x_);
      if (matrix.closed() || always_weigh) weigh(sweep, matrix, x);
      if (!measure) return;
      sweep.template reduce<Add>(&ledger_->step, Product<double>{}, e, e);
      sweep.template reduce<Add>(&ledger_->size, ScaledSquare<double>{}, Scalar{&ledger_->scale}, x);
    });
    sweep.run();
    at_ = At::x;
    ledger_.update(anchor(matrix));
  }

  // |x| and |x - its mean|, scaled.
  struct Norms {
    double size, spread;
  };
  FLUIDPDE_NOINLINE Norms norms(Sweep& sweep, const A& matrix) {
    sweep.over(matrix.layout);
    sum(sweep, &ledger_->first, stored(matrix));
    sweep.template reduce<Add>(&ledger_->second, ScaledSquare<double>{}, Scalar{&ledger_->scale}, stored(matrix));
    sweep.run();
    const Ledger l = ledger_.fetch();
    const double sum = l.scale * l.first, spread = l.second * (1 - 1e-14) - sum * sum / matrix.count();
    return {std::sqrt(l.second), spread > 0 ? std::sqrt(spread) : 0};
  }

  // Whether x . A x is near x . b, as for any solution however it is rounded. An x that has run away fails this.
  FLUIDPDE_NOINLINE bool has_its_energy(Sweep& sweep, const A& matrix, const Problem& problem) {
    sweep.over(matrix.layout);
    const Cells<Real> x = solution(sweep, matrix);
    sweep.template reduce<Add>(&ledger_->first, Product<double>{}, x,
                               defect_stage(sweep, matrix, x, matrix.ghosts, cells_of(matrix.zero), 0, true));
    sweep.template reduce<Add>(&ledger_->second, Product<double>{}, x, with_boundary(sweep, matrix, problem));
    sweep.run();
    const Ledger l = ledger_.fetch();
    return std::abs(l.first + l.second) <= 0.5 * std::abs(l.second);
  }

 private:
  enum class At { zero, guess, x };

  // x, less the ledger's offset.
  Cells<Real> stored(const A& matrix) const {
    return at_ == At::zero ? cells_of(matrix.zero) : at_ == At::x ? cells_of(x_) : guess_;
  }

  // Boundary values are part of the right-hand side: it is the residual of x = 0.
  Cells<Real> with_boundary(Sweep& sweep, const A& matrix, const Problem& problem) {
    return defect_stage(sweep, matrix, cells_of(matrix.zero),
                        problem.boundary != nullptr ? *problem.boundary : matrix.ghosts, problem.b, problem.source,
                        true);
  }

  Anchor anchor(const A& matrix) const {
    const Anchor::Kind kind = matrix.closed() && keeps_total_ ? Anchor::Kind::total : Anchor::Kind::none;
    return {matrix.singular() ? Anchor::Kind::zero_mean : kind, matrix.count(),
            matrix.diagonal.is_constant() ? matrix.k[A::dim] : 0};
  }

  static void sum(Sweep& sweep, double* result, const Cells<Real>& cells) {
    sweep.template reduce<Add>(result, Product<double>{}, Same<double>{1}, cells);
  }

  FLUIDPDE_NOINLINE void weigh(Sweep& sweep, const A& matrix, const Cells<Real>& x) {
    if (matrix.diagonal.is_constant() || matrix.singular()) return sum(sweep, &ledger_->weighted_sum, x);
    sweep.template reduce<Add>(&ledger_->weighted_sum, Product<double>{}, cells_of(matrix.diagonal), x);
  }

  template <Precision T>
  FLUIDPDE_NOINLINE static Cells<T> defect(Sweep& sweep, const A& matrix, const Cells<Real>& x, Scalar offset,
                                           const Ghosts& walls, const Cells<Real>& b, double source, Scalar mean,
                                           Scalar scale, bool with_diagonal) {
    const Near<double> u = sweep.near(sweep.template map<double>(Sum<double>{}, x, offset), walls);
    return matrix.template with_coefficients<double>(
        [&](const auto& k) { return sweep.template map<T>(Defect<A::dim>{source}, k, u, b, mean, scale); },
        with_diagonal);
  }

  Resident<Ledger, typename A::BackendType> ledger_;
  typename A::Array x_;
  bool keeps_total_;
  At at_ = At::zero;
  Cells<Real> guess_;
};

}  // namespace fluidpde::detail
