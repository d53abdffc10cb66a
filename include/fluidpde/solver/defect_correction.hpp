// Solves A x = b with any method:  r = b - A x in double,  e ~ A^-1 r by the method,  x += e,  until x is right.
//
// So every solver is judged on the true residual, may work in float, and shares one treatment of singular problems.
// The answer stays here until the caller takes it, so a solve that fails changes nothing.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "fluidpde/core/report.hpp"
#include "fluidpde/solver/convergence.hpp"
#include "fluidpde/solver/iterate.hpp"

namespace fluidpde::detail {

// A singular problem whose right-hand side has this mean.
struct Unsolvable {
  double mean;
};

template <LinearOperator A, SolverPolicy S>
class DefectCorrection {
  using Real = typename A::Real;
  using Sweep = typename A::Sweep;
  using Problem = LinearProblem<Real>;

 public:
  FLUIDPDE_COLD DefectCorrection(const S& policy, const A& matrix, Sweep& sweep)
      : stopping_(Stopping::of<Real>(policy)), method_(policy, matrix), x_(matrix, stopping_.fixed_iterations == 0) {
    if (decltype(method_)::in_place) sweep.reserve(matrix.layout, sizeof(Real), true);
  }

  Iterate<A>& x() { return x_; }

  // Does now what the first solve would do.
  void update(Sweep& sweep, const A& matrix) {
    if (!built_for_.changed(matrix)) return;
    method_.update(sweep, matrix);
    x_.note_diagonal(sweep, matrix);
    built_for_.note(matrix);
  }

  // Throws an Error, or Unsolvable for the caller to put into words. A solve that does not wait leaves its error with
  // `reporter`, the backend of the user's field.
  Report solve(Sweep& sweep, const A& matrix, const Problem& problem, const typename A::BackendType& reporter) {
    update(sweep, matrix);
    x_.open(sweep, matrix, problem);
    Solve solve{*this, sweep, matrix, problem};
    if (stopping_.fixed_iterations > 0 && !A::BackendType::on_host) {
      solve.iterate_fixed();
      x_.ledger().update(NoteHealth{});
      reporter.require_finite(&x_.ledger()->health, "a solve met values that are not finite, or had no solution");
      return solve.report;
    }

    const Ledger& opened = solve.opened = x_.ledger().fetch();
    if (!is_finite(opened.magnitude) || !is_finite(opened.weighted_sum)) fail(problem.not_finite);
    if (opened.norm == 0) {
      x_.start_from_zero(matrix);
      solve.report.residual = 0;
    } else if (opened.unsolvable) {
      throw Unsolvable{opened.mean};
    } else if (stopping_.fixed_iterations > 0) {
      solve.iterate_fixed();
      solve.report.residual = solve.residual_norm(false) / opened.norm;
    } else {
      solve.converge();
    }
    return solve.report;
  }

 private:
  // One solve. Norms are scaled as the ledger's are.
  struct Solve {
    DefectCorrection& self;
    Sweep& sweep;
    const A& matrix;
    const Problem& problem;
    Report report{.solver = S::name};
    Ledger opened{}, last{};
    double norm = 0, floor = 0, target = 0;  // of b; of its own round-off; and what the residual must come down to

    // One pass for the true residual and, if asked, the start of the method's round.
    FLUIDPDE_NOINLINE void take_residual(bool begin) {
      const auto residual = [&]<Precision T>(T /*precision*/) {
        return self.x_.template residual<T>(sweep, matrix, problem);
      };
      sweep.over(matrix.layout);
      begin ? self.method_.begin(sweep, matrix, residual) : static_cast<void>(residual(Real{}));
      sweep.run();
    }

    FLUIDPDE_NOINLINE double residual_norm(bool begin) {
      take_residual(begin);
      last = self.x_.ledger().fetch();
      if (!is_finite(last.residual) && !self.x_.at_guess()) fail_overflow();
      return std::sqrt(last.residual);
    }

    FLUIDPDE_NOINLINE Round run_round(const Goal& goal, bool measure) {
      const Round round = self.method_.iterate(sweep, matrix, goal);
      report.iterations += round.iterations;
      // The weighted sum doubles as the check for values that are not finite, where no residual follows.
      self.x_.correct(sweep, matrix, goal.fixed || self.stopping_.direct,
                      measure || (!goal.fixed && round.iterations > 1),
                      [&](const auto& use) { self.method_.finish(sweep, matrix, use); });
      return round;
    }

    void iterate_fixed() {
      while (report.iterations < self.stopping_.fixed_iterations) {
        take_residual(true);
        run_round({.most = self.stopping_.fixed_iterations - report.iterations, .fixed = true}, false);
      }
    }

    // Chooses between the guess and zero, sets the target, and returns the residual.
    double start() {
      // Taking off a large mean leaves a b that is much smaller than the one surveyed.
      const bool mostly_mean = std::abs(opened.mean) * opened.scale > 0.1;
      if (mostly_mean) self.x_.start_from_zero(matrix);
      double r = residual_norm(true);
      norm = mostly_mean ? r : opened.norm;
      if (self.x_.at_guess() && !(is_finite(r) && r <= 2 * norm)) {
        self.x_.start_from_zero(matrix);
        r = residual_norm(true);
      }
      if (mostly_mean) floor = 4 * (problem.boundary != nullptr ? epsilon<Real> : epsilon<double>)*opened.norm;
      if (problem.noise != nullptr && !self.stopping_.tolerance_given) {
        double noise = 0;
        matrix.backend.download(&noise, problem.noise, sizeof noise);
        if (is_finite(noise)) floor = std::max(floor, std::sqrt(noise) * opened.scale);
      }
      target = std::max(self.stopping_.direct ? 0 : self.stopping_.tolerance * norm, floor);
      report.residual = r / (mostly_mean && r <= floor ? opened.norm : norm);
      return r;
    }

    FLUIDPDE_NOINLINE void converge() {
      const double r = start();
      if (r <= floor || (r <= target && is_accurate(r, -1))) return;
      self.stopping_.direct ? solve_directly() : iterate(r);
      if (!matrix.may_split()) return;
      if (matrix.k[A::dim] == 0 && !self.x_.has_its_energy(sweep, matrix, problem)) fail_cut_off();
      if (matrix.k[A::dim] > 0 && epsilon<Real> * norm > 1e-2 * matrix.k[A::dim] * self.x_.norms(sweep, matrix).size)
        fail(S::name, ": a coefficient of zero may seal off a region, and with so small a decay or so large a dt, ",
             "round-off in ", precision_name<Real>,
             " would decide its level; use smaller steps, or a small positive coefficient");
    }

    void solve_directly() {
      run_round({}, false);
      if (!is_finite(self.x_.ledger().fetch().weighted_sum)) fail_overflow();
      report.residual = Report::unmeasured;
      if (!self.stopping_.measured && !matrix.may_split()) return;
      const double r = residual_norm(false);
      report.residual = r / norm;
      const bool missed = matrix.may_split() && r > std::max(self.stopping_.tolerance * norm, floor);
      if (missed && r > rounding_noise(self.x_.norms(sweep, matrix).size)) fail_cut_off();
    }

    void iterate(double r) {
      Convergence<Real> convergence(self.stopping_, S::name, target / norm, r / norm);
      // Once the residual is met but does not vouch for x, each round must gain enough for its e to stand for the
      // error.
      for (bool verifying = r <= target;;) {
        const double aim = verifying ? 1e-3 * r : 0.95 * target;
        const bool measure = verifying || convergence.residual_is_slowing();
        const Round round =
            run_round({r * r, aim * aim, convergence.iterations_left(report.iterations), report.iterations}, measure);
        // The start of a round that will not be needed is worth saving.
        const bool begin = round.iterations == 1 && !convergence.about_to_converge();
        r = residual_norm(begin);
        report.residual = r / norm;

        const double step = measure || round.iterations > 1 ? std::sqrt(last.step) : -1, size = size_of_x();
        const Verdict verdict =
            convergence.judge(round, report.iterations, r / norm, step / size, rounding_noise(size) / norm);

        if (verdict != Verdict::going) {
          if ((verifying && verdict == Verdict::round_off) || r <= floor) return;
          if (is_accurate(std::min(r, target), verifying && round.end == Round::End::solved ? step : -1)) return;
          verifying = true;
        }
        convergence.require_progress(round, report.iterations);
        if (!begin) take_residual(true);
      }
    }

    // A small residual need not mean a small error: boundary values or one material may make up nearly all of b. So by
    // default the error must also be small beside the variation of x, by the bound |r| / (least eigenvalue) or by
    // `step`.
    FLUIDPDE_NOINLINE bool is_accurate(double r, double step) {
      if (self.stopping_.tolerance_given || problem.noise != nullptr) return true;
      constexpr double accuracy = std::same_as<Real, float> ? 1e-4 : 1e-5;
      const double least = matrix.least_eigenvalue();
      if (!problem.guess && r * matrix.largest_eigenvalue() <= accuracy * least * norm) return true;
      const double allowed = accuracy * self.x_.norms(sweep, matrix).spread;
      return r <= least * allowed || (step >= 0 && step <= allowed);
    }

    // Near the smallest normal number, values are lost whole instead of rounded.
    double size_of_x() const {
      const double smallest = std::numeric_limits<Real>::min() / epsilon<Real>;
      return std::max(std::sqrt(last.size), smallest * opened.scale * std::sqrt(matrix.count()));
    }

    // A bound on the residual that rounding x can cause.
    double rounding_noise(double size) const { return 4 * epsilon<Real> * matrix.largest_eigenvalue() * size; }

    [[noreturn]] void fail_overflow() const {
      if (matrix.may_split()) fail_cut_off();
      fail(S::name, ": the solution is beyond the range of ", precision_name<Real>, "; check the data and their units");
    }

    [[noreturn]] static void fail_cut_off() {
      fail(S::name,
           ": there is no solution: a coefficient of zero seals off a region whose sources do not sum to zero; ",
           "remove those sources, or use a small positive coefficient");
    }
  };

  Stopping stopping_;
  typename S::template Method<A> method_;
  Iterate<A> x_;
  Freshness built_for_;
};

}  // namespace fluidpde::detail
