// Gauss-Seidel in checkerboard order: first all cells with i + j + k even, then all the others. Twice as fast to
// converge as Jacobi, and as parallel.
//
// Across the seam of an odd periodic axis, two cells of one colour touch. Both then read the other's old value, as in
// Jacobi, which keeps the result independent of the order of work.
#pragma once

#include "fluidpde/solver/stationary.hpp"

namespace fluidpde {
namespace detail {

template <int D, Precision T>
struct RelaxColour {
  unsigned colour;

  template <class K, class U, class B, class M>
  FLUIDPDE_CELL T operator()(const Index3& cell, const K& k, const U& u, const B& b, const M& m) const {
    const auto parity = static_cast<unsigned>(cell[0]) + static_cast<unsigned>(cell[1] + cell[2]);
    const T chosen = static_cast<T>(static_cast<int>((parity ^ colour ^ 1U) & 1U));
    return u() + chosen * m() * imbalance<D>(k, u, b());
  }
};

template <LinearOperator A, class Real = typename A::Real>
Cells<Real> relax_colour(typename A::Sweep& sweep, const A& matrix, unsigned colour, const Cells<Real>& u,
                         const Cells<Real>& r, const typename A::Array& inverse) {
  const Near<Real> around = sweep.near(u, matrix.ghosts);
  return matrix.with_coefficients([&](const auto& k) {
    return sweep.template map<Real>(RelaxColour<A::dim, Real>{colour}, Position{}, k, around, r, cells_of(inverse));
  });
}

struct RedBlackSmoother {
  template <IterativePolicy S>
  explicit RedBlackSmoother(const S& /*policy*/) {}

  template <LinearOperator A, class Array>
  void apply(typename A::Sweep& sweep, const A& matrix, Array& e, const Array& r, const Array& inverse,
             Index count) const {
    repeat_fused(sweep, matrix, e, count, 2, [&](const auto& u) {
      return relax_colour(sweep, matrix, 1, relax_colour(sweep, matrix, 0, u, cells_of(r), inverse), cells_of(r),
                          inverse);
    });
  }
};

// Red, black, red from zero: conjugate gradients need it to be symmetric.
template <LinearOperator A>
class RedBlackPreconditioner {
  using Real = typename A::Real;

 public:
  using Result = Real;
  static constexpr bool local = true;

  explicit RedBlackPreconditioner(const A& matrix) : inverse_(matrix.new_array()) {}

  void update(typename A::Sweep& sweep, const A& matrix) { matrix.invert_diagonal(sweep, inverse_); }
  bool is_identity(const A& /*matrix*/) const { return false; }

  Cells<Real> apply(typename A::Sweep& sweep, const A& matrix, const Cells<Real>& r) const {
    Cells<Real> z = cells_of(matrix.zero);
    for (const unsigned colour : {0U, 1U, 0U}) z = relax_colour(sweep, matrix, colour, z, r, inverse_);
    return z;
  }

 private:
  typename A::Array inverse_;
};

}  // namespace detail

struct RedBlackGaussSeidel {
  ByName by_name{};
  double tolerance = 0;
  Count max_iterations = 0, fixed_iterations = 0;

  static constexpr std::string_view name = "RedBlackGaussSeidel";
  template <class A>
  using Method = detail::Stationary<A, detail::RedBlackSmoother>;
  template <class A>
  using Preconditioner = detail::RedBlackPreconditioner<A>;
};

}  // namespace fluidpde
