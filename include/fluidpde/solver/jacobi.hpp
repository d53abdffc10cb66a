// Jacobi:  x += weight (b - A x) / diag(A),  all cells at once. It needs O(n^2) iterations for n cells across.
#pragma once

#include "fluidpde/solver/stationary.hpp"

namespace fluidpde {
namespace detail {

class JacobiSmoother {
 public:
  template <IterativePolicy S>
  explicit JacobiSmoother(const S& policy) : weight_(policy.weight), fixed_(policy.fixed_iterations > 0) {
    if (!is_finite(weight_) || weight_ < 0 || weight_ > 1)
      fail("Jacobi: .weight is ", weight_, "; it must lie between 0 and 1");
  }

  template <LinearOperator A, class Array>
  void apply(typename A::Sweep& sweep, const A& matrix, Array& e, const Array& r, const Array& inverse,
             Index count) const {
    using Real = typename A::Real;
    // In a closed box, a full step flips a checkerboard for ever.
    const bool damped = fixed_ ? matrix.singular() : matrix.closed();
    const Relax<A::dim, Real> relax{.weight = static_cast<Real>(weight_ > 0 ? weight_ : damped ? 0.9 : 1)};
    repeat_fused(sweep, matrix, e, count, 1, [&](const Cells<Real>& u) {
      return matrix.relax(sweep, relax, sweep.near(u, matrix.ghosts), cells_of(r), cells_of(inverse));
    });
  }

 private:
  double weight_;
  bool fixed_;
};

// z = r / diag(A). A uniform diagonal would change nothing but the scale of z, so there z is r itself.
template <LinearOperator A>
class JacobiPreconditioner {
  using Real = typename A::Real;

 public:
  using Result = Real;
  static constexpr bool local = true;

  explicit JacobiPreconditioner(const A& /*matrix*/) {}

  void update(typename A::Sweep& sweep, const A& matrix) {
    if (matrix.uniform) return;
    if (inverse_.empty()) inverse_ = matrix.new_array();
    matrix.invert_diagonal(sweep, inverse_);
  }

  bool is_identity(const A& matrix) const { return matrix.uniform; }

  Cells<Real> apply(typename A::Sweep& sweep, const A& /*matrix*/, const Cells<Real>& r) const {
    return sweep.template map<Real>(Product<Real>{}, cells_of(inverse_), r);
  }

 private:
  typename A::Array inverse_;
};

}  // namespace detail

struct Jacobi {
  ByName by_name{};
  double tolerance = 0;
  Count max_iterations = 0, fixed_iterations = 0;
  double weight = 0;  // by default 1, or 0.9 where that would not converge

  static constexpr std::string_view name = "Jacobi";
  template <class A>
  using Method = detail::Stationary<A, detail::JacobiSmoother>;
  template <class A>
  using Preconditioner = detail::JacobiPreconditioner<A>;
};

}  // namespace fluidpde
