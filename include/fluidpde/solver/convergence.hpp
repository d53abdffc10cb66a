// The verdict on an iteration: converged, converged as far as round-off allows, or failed.
#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <string_view>

#include "fluidpde/solver/method.hpp"

namespace fluidpde::detail {

struct Stopping {
  double tolerance = 0;
  bool tolerance_given = false, direct = false, measured = true;
  Index max_iterations = 0, fixed_iterations = 0;

  template <Precision Real, SolverPolicy S>
  static Stopping of(const S& policy) {
    Stopping stopping{.tolerance = std::same_as<Real, float> ? 1e-5 : 1e-8};
    if constexpr (IterativePolicy<S>) {
      const Index most = policy.max_iterations, fixed = policy.fixed_iterations;
      if (!is_finite(policy.tolerance) || policy.tolerance < 0 || policy.tolerance >= 1)
        fail(S::name, ": .tolerance is ", policy.tolerance, "; it is relative, and must lie between 0 and 1");
      if (most < 0) fail(S::name, ": .max_iterations is ", most, "; it must not be negative");
      if (fixed < 0) fail(S::name, ": .fixed_iterations is ", fixed, "; it must not be negative");
      if (fixed > 0 && (most > 0 || policy.tolerance > 0))
        fail(S::name, ": .fixed_iterations ignores convergence; give it, or .tolerance and .max_iterations, not both");
      stopping.tolerance_given = policy.tolerance > 0;
      if (stopping.tolerance_given) stopping.tolerance = policy.tolerance;
      stopping.max_iterations = most, stopping.fixed_iterations = fixed;
    } else {
      stopping.direct = true;
      stopping.measured = policy.measure_residual;
    }
    return stopping;
  }
};

enum class Verdict { going, met, round_off };

// Follows one solve. Residuals are relative to |b|.
template <Precision Real>
class Convergence {
 public:
  Convergence(const Stopping& stopping, std::string_view solver, double target, double residual)
      : stopping_(stopping), solver_(solver), target_(target), residual_(residual), best_residual_(residual) {}

  // Corrections are worth measuring once the residual no longer shows the progress.
  bool residual_is_slowing() const { return rate_ > 0.2; }
  bool about_to_converge() const { return residual_ * rate_ <= 0.5 * target_; }

  Index iterations_left(Index done) const {
    return stopping_.max_iterations > 0 ? stopping_.max_iterations - done : std::numeric_limits<Index>::max();
  }

  // After a round. `step` is |e| / |x|, or negative if it was not measured, and `noise` is the residual that rounding x
  // could cause.
  Verdict judge(const Round& round, Index iterations, double residual, double step, double noise) {
    rate_ = residual / residual_;
    residual_ = residual;
    // A float residual is all noise long before x is right, so round-off is judged by the correction.
    const bool shrinking = step_ < 0 || step < 0.5 * step_;
    step_ = step;
    const bool tiny = step >= 0 && residual <= noise && step <= (shrinking ? 2 : 1000) * epsilon<Real>;
    // With the residual met, corrections that have long stopped shrinking are the round-off of b itself.
    const bool round_off = round.end == Round::End::solved && (tiny || (residual <= target_ && idle_rounds_ >= 3));
    if (round_off && residual > target_ && stopping_.tolerance_given)
      fail(outcome("stalled at round-off", iterations), precision_name<Real>,
           " cannot do better here; leave .tolerance at its default, which accepts this",
           std::same_as<Real, float> ? ", or use double" : "");
    return round_off ? Verdict::round_off : residual <= target_ ? Verdict::met : Verdict::going;
  }

  // Throws unless another round is allowed, and may help.
  void require_progress(const Round& round, Index iterations) {
    if (iterations == stopping_.max_iterations)
      fail(outcome("reached .max_iterations", iterations), "allow more, or use Multigrid");
    bool gained = round.end == Round::End::cut;
    if (residual_ < 0.9 * best_residual_) best_residual_ = residual_, gained = true;
    if (step_ >= 0 && step_ < 0.7 * best_step_) best_step_ = step_, gained = true;
    idle_rounds_ = gained ? 0 : idle_rounds_ + 1;
    if (idle_rounds_ == 5)
      fail(outcome("stalled", iterations), "check that the problem has a solution, or use ConjugateGradient<Multigrid>",
           std::same_as<Real, float> ? ", or double" : "");
  }

 private:
  FLUIDPDE_COLD std::string outcome(const char* what, Index iterations) const {
    return text(solver_, ": ", what, " after ", iterations, " iterations, with a relative residual of ", residual_,
                " against a tolerance of ", stopping_.tolerance,
                residual_ <= target_ ? ", but a solution that is still changing; " : "; ");
  }

  Stopping stopping_;
  std::string_view solver_;
  double target_, residual_, best_residual_;
  double rate_ = 0.1, step_ = -1, best_step_ = 1e300;
  int idle_rounds_ = 0;
};

}  // namespace fluidpde::detail
