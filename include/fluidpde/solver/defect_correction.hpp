// Solves A x = b with any method:  r = b - A x in double,  e ~ A^-1 r by the method,  x += e,  until r is small.
//
// So every solver is judged on the true residual, may work in float, and shares one treatment of singular problems.
// The answer stays here until the caller takes it, so a solve that fails changes nothing.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "fluidpde/core/report.hpp"
#include "fluidpde/solver/convergence.hpp"
#include "fluidpde/solver/ledger.hpp"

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
  const double* noise = nullptr;       // in the backend's memory: the squared norm of b's own round-off
};

// x + offset + inverse_scale e
template <Precision Real>
struct Correct {
  template <class X, class E>
  FLUIDPDE_CELL Real operator()(const X& x, Same<double> offset, Same<double> inverse_scale, const E& e) const {
    return x() + static_cast<Real>(offset()) + static_cast<Real>(inverse_scale()) * e();
  }
};

// A singular problem whose right-hand side has this mean.
struct Unsolvable {
  double mean;
};

template <LinearOperator A, SolverPolicy S>
class DefectCorrection {
  using Real = typename A::Real;
  using Sweep = typename A::Sweep;
  using Problem = LinearProblem<Real>;
  static constexpr int D = A::dim;
  static constexpr bool on_host = A::BackendType::on_host;

 public:
  FLUIDPDE_COLD DefectCorrection(const S& policy, const A& matrix, Sweep& sweep)
      : stopping_(Stopping::of<Real>(policy)),
        method_(policy, matrix),
        ledger_(matrix.backend),
        x_(matrix.new_array()) {
    if (decltype(method_)::in_place) sweep.reserve(matrix.layout, sizeof(Real), true);
  }

  // Adds the sums that a solve needs of b to the sweep that makes it.
  FLUIDPDE_NOINLINE void survey(Sweep& sweep, const Cells<Real>& b) {
    sweep.template reduce<Add>(&ledger_->sum, Product<double>{}, Same<double>{1}, b);
    sweep.template reduce<Add>(&ledger_->magnitude, Magnitude<double>{}, b);
    sweep.template reduce<Add>(&ledger_->square, Product<double>{}, b, b);
  }
  double* total() { return &ledger_->total; }

  // Room for a guess that the caller has to compute.
  typename A::Array& spare() { return x_; }

  // The stage  source * b - A u,  with the walls' values and with or without A's diagonal.
  FLUIDPDE_NOINLINE Cells<Real> defect_stage(Sweep& sweep, const A& matrix, const Cells<Real>& u, const Ghosts& walls,
                                             const Cells<Real>& b, double source, bool with_diagonal) {
    return defect<Real>(sweep, matrix, u, Scalar{&ledger_->zero}, walls, b, source, Scalar{&ledger_->zero},
                        Scalar{&ledger_->one}, with_diagonal);
  }

  // Does now what the first solve would do.
  void update(Sweep& sweep, const A& matrix) {
    if (!built_for_.changed(matrix)) return;
    method_.update(sweep, matrix);
    if (!matrix.diagonal.is_constant()) {
      sweep.over(matrix.layout);
      sweep.template reduce<Add>(&ledger_->diagonal_sum, Product<double>{}, Same<double>{1}, cells_of(matrix.diagonal));
      sweep.run();
    }
    built_for_.note(matrix);
  }

  // Throws an Error, or Unsolvable for the caller to put into words. A solve that does not wait leaves its error with
  // `reporter`, the backend of the user's field.
  Report solve(Sweep& sweep, const A& matrix, const Problem& problem, const typename A::BackendType& reporter) {
    update(sweep, matrix);
    open(sweep, matrix, problem);
    Report report{.solver = S::name};
    if (stopping_.fixed_iterations > 0 && !on_host) {
      iterate_fixed(sweep, matrix, problem, report);
      ledger_.update(MarkUnsolvable{});
      reporter.require_finite(&ledger_->imbalance, "a solve met values that are not finite, or had no solution");
      return report;
    }

    const Ledger opened = ledger_.fetch();
    if (!is_finite(opened.magnitude) || !is_finite(opened.weighted_sum)) fail(problem.not_finite);
    if (!is_finite(opened.imbalance)) throw Unsolvable{opened.mean};
    if (opened.norm == 0) {
      start_from_zero(matrix);
      report.residual = 0;
    } else if (stopping_.fixed_iterations > 0) {
      iterate_fixed(sweep, matrix, problem, report);
      report.residual = residual_norm(sweep, matrix, problem, false) / opened.norm;
    } else {
      converge(sweep, matrix, problem, opened, report);
    }
    return report;
  }

  // The stage that gives the last solve's answer.
  FLUIDPDE_NOINLINE Cells<Real> solution(Sweep& sweep, const A& matrix) {
    return sweep.template map<Real>(Sum<double>{}, iterate(matrix), Scalar{&ledger_->offset});
  }

 private:
  enum class At { zero, guess, x };

  Cells<Real> iterate(const A& matrix) const {
    return at_ == At::zero ? cells_of(matrix.zero) : at_ == At::x ? cells_of(x_) : guess_;
  }

  // Fixed iterations leave the total alone: spreading their error over all cells would put dye where none has been.
  Anchor anchor(const A& matrix) const {
    const bool by_total = matrix.closed() && stopping_.fixed_iterations == 0;
    return {matrix.singular() ? Anchor::Kind::zero_mean
            : by_total        ? Anchor::Kind::total
                              : Anchor::Kind::none,
            matrix.count(), matrix.diagonal.is_constant() ? matrix.k[D] : 0};
  }

  FLUIDPDE_NOINLINE void weigh(Sweep& sweep, const A& matrix, const Cells<Real>& x) {
    if (matrix.diagonal.is_constant() || matrix.singular())
      sweep.template reduce<Add>(&ledger_->weighted_sum, Product<double>{}, Same<double>{1}, x);
    else
      sweep.template reduce<Add>(&ledger_->weighted_sum, Product<double>{}, cells_of(matrix.diagonal), x);
  }

  void open(Sweep& sweep, const A& matrix, const Problem& problem) {
    at_ = problem.guess ? At::guess : At::zero;
    guess_ = problem.guess.value_or(Cells<Real>{});
    sweep.over(matrix.layout);
    // Boundary values are part of the right-hand side: it is the residual of x = 0.
    if (problem.boundary != nullptr)
      survey(sweep,
             defect_stage(sweep, matrix, cells_of(matrix.zero), *problem.boundary, problem.b, problem.source, true));
    else if (!problem.surveyed)
      survey(sweep, problem.b);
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

  template <Precision T>
  FLUIDPDE_NOINLINE static Cells<T> defect(Sweep& sweep, const A& matrix, const Cells<Real>& x, Scalar offset,
                                           const Ghosts& walls, const Cells<Real>& b, double source, Scalar mean,
                                           Scalar scale, bool with_diagonal) {
    const Near<double> u = sweep.near(sweep.template map<double>(Sum<double>{}, x, offset), walls);
    return matrix.template with_coefficients<double>(
        [&](const auto& k) { return sweep.template map<T>(Defect<D>{source}, k, u, b, mean, scale); }, with_diagonal);
  }

  // One pass for the true residual and its norm and, if asked, the start of the method's round.
  FLUIDPDE_NOINLINE void take_residual(Sweep& sweep, const A& matrix, const Problem& problem, bool begin) {
    const auto residual = [&]<Precision T>(T /*precision*/) {
      const Cells<T> r = defect<T>(sweep, matrix, iterate(matrix), Scalar{&ledger_->offset},
                                   problem.boundary != nullptr ? *problem.boundary : matrix.ghosts, problem.b,
                                   problem.source, Scalar{&ledger_->mean}, Scalar{&ledger_->scale}, true);
      sweep.template reduce<Add>(&ledger_->residual, Product<T>{}, r, r);
      return r;
    };
    sweep.over(matrix.layout);
    if (begin)
      method_.begin(sweep, matrix, residual);
    else
      residual(Real{});
    sweep.run();
  }

  FLUIDPDE_NOINLINE double residual_norm(Sweep& sweep, const A& matrix, const Problem& problem, bool begin) {
    take_residual(sweep, matrix, problem, begin);
    last_ = ledger_.fetch();
    if (!is_finite(last_.residual) && at_ == At::x) fail_overflow();
    return std::sqrt(last_.residual);
  }

  [[noreturn]] static void fail_overflow() {
    fail(S::name, ": the solution is beyond the range of ", precision_name<Real>, "; check the data and their units");
  }

  FLUIDPDE_NOINLINE void correct(Sweep& sweep, const A& matrix, bool measure) {
    sweep.over(matrix.layout);
    method_.finish(sweep, matrix, [&]<Precision T>(const Cells<T>& e) {
      const Cells<Real> x = sweep.template map<Real>(Correct<Real>{}, iterate(matrix), Scalar{&ledger_->offset},
                                                     Scalar{&ledger_->inverse_scale}, e);
      sweep.store(x, x_);
      if (matrix.closed() || stopping_.direct || stopping_.fixed_iterations > 0) weigh(sweep, matrix, x);
      if (!measure) return;
      sweep.template reduce<Add>(&ledger_->step, Product<double>{}, e, e);
      sweep.template reduce<Add>(&ledger_->size, ScaledSquare<double>{}, Scalar{&ledger_->scale}, x);
    });
    sweep.run();
    at_ = At::x;
    ledger_.update(anchor(matrix));
  }

  void iterate_fixed(Sweep& sweep, const A& matrix, const Problem& problem, Report& report) {
    while (report.iterations < stopping_.fixed_iterations) {
      take_residual(sweep, matrix, problem, true);
      const Goal goal{.most = stopping_.fixed_iterations - report.iterations, .fixed = true};
      report.iterations += method_.iterate(sweep, matrix, goal).iterations;
      correct(sweep, matrix, false);
    }
  }

  void converge(Sweep& sweep, const A& matrix, const Problem& problem, const Ledger& opened, Report& report) {
    // Taking off a large mean leaves a b that is much smaller than the one surveyed.
    const bool mostly_mean = std::abs(opened.mean) * opened.scale > 0.1;
    if (mostly_mean) start_from_zero(matrix);
    double r = residual_norm(sweep, matrix, problem, true);
    const double norm = mostly_mean ? r : opened.norm;
    if (at_ == At::guess && !(is_finite(r) && r <= 2 * norm)) {  // zero is the better guess
      start_from_zero(matrix);
      r = residual_norm(sweep, matrix, problem, true);
    }

    const double surveyed_in = problem.boundary != nullptr ? epsilon<Real> : epsilon<double>;
    const double floor = mostly_mean ? 4 * surveyed_in * opened.norm : 0;
    double target = std::max(stopping_.tolerance * norm, floor);
    if (problem.noise != nullptr && !stopping_.tolerance_given) {
      double noise = 0;
      matrix.backend.download(&noise, problem.noise, sizeof noise);
      if (is_finite(noise)) target = std::max(target, std::sqrt(noise) * opened.scale);
    }
    report.residual = r / (r <= floor ? opened.norm : norm);
    if (r <= target) return;

    Convergence<Real> convergence(stopping_, S::name, target / norm);
    convergence.start(r / norm);
    for (;;) {
      const Index most = stopping_.max_iterations > 0 ? stopping_.max_iterations - report.iterations
                                                      : std::numeric_limits<Index>::max();
      const Round round = method_.iterate(sweep, matrix, {r * r, 0.9 * target * target, most, report.iterations});
      report.iterations += round.iterations;
      const bool measure = !stopping_.direct && (round.iterations > 1 || convergence.residual_is_slowing());
      correct(sweep, matrix, measure);
      if (stopping_.direct) {
        if (!is_finite(ledger_.fetch().weighted_sum)) fail_overflow();
        report.residual = stopping_.measured ? residual_norm(sweep, matrix, problem, false) / norm : Report::unmeasured;
        return;
      }
      // The start of a round that will not be needed is worth saving.
      const bool begin = round.iterations == 1 && !convergence.about_to_converge();
      r = residual_norm(sweep, matrix, problem, begin);
      report.residual = r / norm;
      const double size = std::sqrt(last_.size), step = measure && size > 0 ? std::sqrt(last_.step) / size : -1;
      if (convergence.done(round, report.iterations, r / norm, step, rounding_noise(matrix) * size / norm)) return;
      if (!begin) take_residual(sweep, matrix, problem, true);
    }
  }

  // A bound on |A dx| / |x| for the dx of rounding x.
  static double rounding_noise(const A& matrix) {
    double largest = 8 * matrix.mean_diagonal;
    for (int a = 0; a < D; ++a) largest += 4 * matrix.k[a];
    return 4 * epsilon<Real> * largest;
  }

  Stopping stopping_;
  typename S::template Method<A> method_;
  Freshness built_for_;
  Resident<Ledger, typename A::BackendType> ledger_;
  Ledger last_{};
  typename A::Array x_;
  At at_ = At::zero;
  Cells<Real> guess_;
};

}  // namespace fluidpde::detail
