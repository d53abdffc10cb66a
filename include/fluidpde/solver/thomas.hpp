// The Thomas algorithm: a direct solve in one dimension, periodic or not, factored once for each time step size.
//
// It is also called directly on a user's own diagonals, as Thomas::solve and Thomas::factor (see tridiagonal.hpp).
#pragma once

#include "fluidpde/solver/chain.hpp"
#include "fluidpde/solver/method.hpp"
#include "fluidpde/solver/tridiagonal.hpp"

namespace fluidpde {
namespace detail {

template <Precision Real>
struct ChainCoefficients {
  double *d, *c;
  NumberOrArray<Real> diagonal, conductance;
  Index n;
  double lower_leak, upper_leak;

  FLUIDPDE_CELL void operator()(const Index3& face) const {
    const Index i = face[0];
    c[i] = conductance(face) * (i == 0 ? lower_leak : i == n ? upper_leak : 1);
    if (i < n) d[i] = diagonal(face);
  }
};

template <LinearOperator A>
class ThomasMethod {
  static_assert(A::dim == 1, "fluidpde: Thomas solves one-dimensional problems only; Multigrid works in any dimension");
  using Real = typename A::Real;
  using Sweep = typename A::Sweep;

 public:
  template <SolverPolicy S>
  ThomasMethod(const S& /*policy*/, const A& matrix)
      : chain_(matrix.backend, matrix.layout.cells[0], matrix.layout.periodic[0]),
        d_(matrix.backend, matrix.layout.cells[0]),
        c_(matrix.backend, matrix.layout.cells[0] + 1),
        e_(matrix.new_array()) {}

  static constexpr bool in_place = false;

  void update(Sweep& /*sweep*/, const A& matrix) {
    const bool cyclic = matrix.layout.periodic[0];
    const NumberOrArray<Real> diagonal{matrix.k[1],
                                       matrix.diagonal.is_constant() ? Strided<const Real>{} : matrix.diagonal.cells()};
    for_each(matrix.backend, matrix.layout.faces(0).owned,
             ChainCoefficients<Real>{d_.data(), c_.data(), diagonal, matrix.conductance(0), d_.size(),
                                     cyclic ? 1 : matrix.leak(0, 0), cyclic ? 1 : matrix.leak(0, 1)});
    chain_.factor(d_.data(), c_.data(), matrix.closed());
  }

  template <class Residual>
  void begin(Sweep& sweep, const A& /*matrix*/, const Residual& residual) {
    sweep.store(residual(Real{}), e_);
  }

  Round iterate(Sweep& /*sweep*/, const A& /*matrix*/, const Goal& /*goal*/) {
    Real* const line = &e_.cells()({});
    chain_.solve(line, line);
    return {};
  }

  template <class Use>
  void finish(Sweep& /*sweep*/, const A& /*matrix*/, const Use& use) {
    use(cells_of(e_));
  }

 private:
  Chain<Real, typename A::BackendType> chain_;
  Buffer<double, typename A::BackendType> d_, c_;
  typename A::Array e_;
};

}  // namespace detail

struct Thomas {
  ByName by_name{};
  bool measure_residual = false;  // for the report, at the cost of one more pass

  // In place in b, which holds `options.systems` right-hand sides. The diagonals hold a matrix for each, or one for
  // all.
  template <class Lower, class Diagonal, class Upper, class Values, Backend B = Cpu>
  static void solve(const Lower& lower, const Diagonal& diagonal, const Upper& upper, Values&& b,
                    const TridiagonalOptions& options = {}, const B& backend = {}) {
    detail::DirectTridiagonal::solve(lower, diagonal, upper, std::forward<Values>(b), options, backend);
  }

  template <class Lower, class Diagonal, class Upper, Backend B = Cpu>
  [[nodiscard]] static auto factor(const Lower& lower, const Diagonal& diagonal, const Upper& upper,
                                   const TridiagonalOptions& options = {}, const B& backend = {}) {
    return detail::DirectTridiagonal::factor(lower, diagonal, upper, options, backend);
  }

  static constexpr std::string_view name = "Thomas";
  template <class A>
  using Method = detail::ThomasMethod<A>;
};

}  // namespace fluidpde
