// Gauss-Seidel in lexicographic order, x fastest: each cell is solved for in turn, from its neighbours' latest values.
// That order is sequential by nature, so it runs on one thread of the Cpu backend.
#pragma once

#include "fluidpde/solver/stationary.hpp"

namespace fluidpde {
namespace detail {

template <int D, Precision T>
struct SolveCell {
  template <class U, class K, class B, class M>
  FLUIDPDE_INLINE T operator()(const U& u, const K& k, const B& b, const M& m) const {
    return Relax<D, T>{}(k, u, b, m);
  }
};

template <LinearOperator A, class Array>
void gauss_seidel_sweep(const A& matrix, bool reverse, Array& e, const Array& r, const Array& inverse) {
  using Real = typename A::Real;
  static_assert(A::BackendType::on_host,
                "fluidpde: GaussSeidel visits one cell after another, which a GPU cannot; use RedBlackGaussSeidel");
  if constexpr (A::BackendType::on_host) {
    const auto run = [&](const auto& k) {
      in_order(matrix.backend, reverse, matrix.layout, e.cells(), matrix.ghosts, SolveCell<A::dim, Real>{}, k,
               r.cells(), inverse.cells());
    };
    if (matrix.uniform) return run(matrix.numbers());
    Vec<Strided<const Real>, A::dim + 1> k{};
    for (int a = 0; a <= A::dim; ++a) k[a] = (a < A::dim ? matrix.conductances[a] : matrix.diagonal).cells();
    run(k);
  }
}

struct GaussSeidelSmoother {
  template <IterativePolicy S>
  explicit GaussSeidelSmoother(const S& /*policy*/) {}

  template <LinearOperator A, class Array>
  void apply(typename A::Sweep& /*sweep*/, const A& matrix, Array& e, const Array& r, const Array& inverse,
             Index count) const {
    for (Index n = 0; n < count; ++n) gauss_seidel_sweep(matrix, false, e, r, inverse);
  }
};

// Forwards, then backwards: conjugate gradients need it to be symmetric.
template <LinearOperator A>
class GaussSeidelPreconditioner {
  using Real = typename A::Real;

 public:
  using Result = Real;
  static constexpr bool local = false;

  explicit GaussSeidelPreconditioner(const A& matrix)
      : r_(matrix.new_array()), z_(matrix.new_array()), inverse_(matrix.new_array()) {}

  void update(typename A::Sweep& sweep, const A& matrix) { matrix.invert_diagonal(sweep, inverse_); }
  bool is_identity(const A& /*matrix*/) const { return false; }

  void begin(typename A::Sweep& sweep, const A& matrix, const Cells<Real>& r) {
    sweep.store(r, r_);
    sweep.store(cells_of(matrix.zero), z_);
  }
  void iterate(typename A::Sweep& /*sweep*/, const A& matrix) {
    for (const bool reverse : {false, true}) gauss_seidel_sweep(matrix, reverse, z_, r_, inverse_);
  }
  Cells<Real> finish(typename A::Sweep& /*sweep*/) const { return cells_of(z_); }

 private:
  typename A::Array r_, z_, inverse_;
};

}  // namespace detail

struct GaussSeidel {
  ByName by_name{};
  double tolerance = 0;
  Count max_iterations = 0, fixed_iterations = 0;

  static constexpr std::string_view name = "GaussSeidel";
  template <class A>
  using Method = detail::Stationary<A, detail::GaussSeidelSmoother>;
  template <class A>
  using Preconditioner = detail::GaussSeidelPreconditioner<A>;
};

}  // namespace fluidpde
