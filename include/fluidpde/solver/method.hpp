// What a solver policy is: its options, and a `Method` that returns an approximate e with A e = r.
//
// DefectCorrection drives every method in rounds. It owns the true residual, the scaling, singular problems and the
// verdict, so a method sees only a homogeneous problem with r of order 1, from a zero guess:
//
//   Method(policy, A)            allocates
//   in_place                     whether its sweeps read neighbours in an array that they store to
//   update(sweep, A)             after any change of A
//   begin(sweep, A, residual)    adds stages that take r = residual(T{}), in the precision T that the method works in
//   iterate(sweep, A, goal)      runs sweeps of its own, and returns a Round
//   finish(sweep, A, use)        adds stages that make e, and calls use(e)
//
// Since begin and finish add to the driver's sweeps, a method's first and last stages cost no pass over memory.
#pragma once

#include <concepts>
#include <string_view>

#include "fluidpde/core/by_name.hpp"
#include "fluidpde/core/count.hpp"
#include "fluidpde/stencil/operator.hpp"

namespace fluidpde {

template <class S>
concept SolverPolicy = requires {
  { S::name } -> std::convertible_to<std::string_view>;
  typename S::template Method<detail::Operator<Cpu, 1, double>>;
}
&&std::copyable<S>;  // last, or asking whether a class made from a policy can be copied would ask this again

// An iterative policy begins with these three options:
//
//   tolerance         on |b - A x| / |b| in the 2-norm. By default 1e-8 for double and 1e-5 for float, or as near as
//                     round-off allows, and lower where that would leave a large error. One that is given must be met.
//   max_iterations    fail after this many. By default a solver runs until it converges or stalls.
//   fixed_iterations  do this many and return, converged or not.
template <class S>
concept IterativePolicy = SolverPolicy<S> && requires(const S policy) {
  { policy.tolerance } -> std::convertible_to<double>;
  { policy.max_iterations } -> std::convertible_to<Index>;
  { policy.fixed_iterations } -> std::convertible_to<Index>;
};

namespace detail {

struct Goal {
  double start = 0, target = 0;  // squared norms of r now, and of what r - A e should become
  Index most = 0;                // iterations
  Index done = 0;                // in earlier rounds
  bool fixed = false;            // do exactly `most`, measure nothing, and do not wait for a device
};

struct Round {
  enum class End {
    solved,  // e is a good correction, so a tiny e means that x is right
    cut,     // stopped while still gaining
    stuck
  };
  Index iterations = 1;
  End end = End::solved;
};

// Remembers which state of an operator something was built for.
class Freshness {
 public:
  template <LinearOperator A>
  bool faces_changed(const A& matrix) const {
    return faces_ != matrix.faces_version;
  }
  template <LinearOperator A>
  bool changed(const A& matrix) const {
    return faces_changed(matrix) || diagonal_ != matrix.diagonal_version;
  }
  template <LinearOperator A>
  void note(const A& matrix) {
    faces_ = matrix.faces_version, diagonal_ = matrix.diagonal_version;
  }

 private:
  std::uint64_t faces_ = 0, diagonal_ = 0;
};

}  // namespace detail
}  // namespace fluidpde
