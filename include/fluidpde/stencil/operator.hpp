// The one operator of implicit diffusion, Poisson problems and projection, as data (see exchange.hpp for its formula).
//
// It is symmetric and conservative. It has two storages: a few numbers where grid and coefficients are uniform, and
// arrays otherwise. Its walls are homogeneous, ghost = alpha * inside; boundary values belong to the right-hand side.
#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include "fluidpde/backend/backends.hpp"
#include "fluidpde/backend/pointwise.hpp"
#include "fluidpde/stencil/exchange.hpp"

namespace fluidpde::detail {

// Read anywhere, by set-up code that serves both storages.
template <Precision T>
struct NumberOrArray {
  double number = 0;
  Strided<const T> array;
  FLUIDPDE_CELL double operator()(const Index3& cell) const { return array.data != nullptr ? array(cell) : number; }
};

template <Backend B, int D, Precision T>
struct Operator {
  using Real = T;
  using BackendType = B;
  using Sweep = detail::Sweep<B, D>;
  using Array = detail::Array<T, B>;
  static constexpr int dim = D;

  B backend;
  Layout layout;
  bool uniform = true;
  // Conductances by axis, then the diagonal. With arrays: the largest conductances and the least diagonal.
  Vec<double, D + 1> k{};
  double mean_diagonal = 0, largest_diagonal = 0;
  double contrast = 1;                // the least coefficient over the largest
  Vec<double, D> geometry{};          // the conductances that a coefficient of 1 would give
  std::array<Array, D> conductances;  // on faces; only if not uniform
  Array diagonal;                     // one row where it is the same everywhere
  Ghosts ghosts{};
  Array zero, one;

  // Counted up at each change, so that a solver redoes only what it must.
  std::uint64_t faces_version = 0, diagonal_version = 0;

  FLUIDPDE_COLD Operator(const B& on, const Layout& of)
      : backend(on), layout(of), diagonal(constant(0)), zero(constant(0)), one(constant(1)) {}

  Array constant(T value) const { return Array::constant(backend, layout, value); }
  Array new_array() const { return {backend, layout}; }
  double count() const { return static_cast<double>(layout.cells[0] * layout.cells[1] * layout.cells[2]); }

  // The share of a wall face's conductance that ties its cell to zero: 2 for Dirichlet, 0 for a given flux.
  double leak(int axis, int end) const { return layout.periodic[axis] ? 0 : 1 - ghosts[axis][end].alpha; }

  // No wall leaks, so A 1 = d: the sum of d x follows from the sum of b alone.
  bool closed() const {
    for (int a = 0; a < D; ++a)
      if (leak(a, 0) != 0 || leak(a, 1) != 0) return false;
    return true;
  }
  bool singular() const { return closed() && mean_diagonal == 0; }

  // Singular, or so nearly that round-off in the sum of a residual would swamp the constant part of a correction.
  // Methods then leave that part to the ledger.
  bool floats() const { return singular() || (closed() && count() > 1 && mean_diagonal < floating_limit()); }
  double floating_limit() const { return 1e-4 * softest_insulated(); }

  // Whether faces that do not conduct may cut the grid into separate regions.
  bool may_split() const { return contrast == 0; }

  double largest_eigenvalue() const {
    double bound = largest_diagonal;
    for (int a = 0; a < D; ++a) bound += 4 * k[a];
    return bound;
  }

  // A lower bound, leaving out the constant mode of a closed operator. A line of n cells with a resistance R to a wall
  // has none below 1 / (n R); one between insulated ends, none but zero below 4 c / n^2.
  double least_eigenvalue() const {
    double to_wall = 0;
    for (int a = 0; a < D; ++a) {
      const auto n = static_cast<double>(layout.cells[a]);
      // With arrays, a convective wall's conductance is not known here.
      const double best = std::max(leak(a, 0), leak(a, 1)), known = uniform || best == 2 ? best : 0;
      to_wall += k[a] * known / (n * (n * known + 1));
    }
    return k[D] + contrast * (closed() && count() > 1 ? 4 * softest_insulated() : to_wall);
  }

  // The least c / n^2.
  double softest_insulated() const {
    double softest = DBL_MAX;
    for (int a = 0; a < D; ++a)
      if (layout.cells[a] > 1) softest = std::min(softest, k[a] / std::pow(static_cast<double>(layout.cells[a]), 2));
    return softest;
  }

  NumberOrArray<T> conductance(int axis) const {
    return {k[axis], uniform ? Strided<const T>{} : conductances[axis].cells()};
  }

  // Returns use(k), with k the input that the functors of exchange.hpp take. Numbers are passed as N.
  template <Precision N = T, class Use>
  auto with_coefficients(const Use& use, bool with_diagonal = true) const {
    return uniform ? use(numbers<N>(with_diagonal)) : use(arrays(with_diagonal));
  }

  template <Precision N = T>
  Vec<Same<N>, D + 1> numbers(bool with_diagonal = true) const {
    Vec<Same<N>, D + 1> input{};
    for (int a = 0; a < D + (with_diagonal ? 1 : 0); ++a) input[a] = {static_cast<N>(k[a])};
    return input;
  }

  Vec<Cells<T>, D + 1> arrays(bool with_diagonal = true) const {
    Vec<Cells<T>, D + 1> input{};
    for (int a = 0; a < D; ++a) input[a] = faces_of(conductances[a]);
    input[D] = cells_of(with_diagonal ? diagonal : zero);
    return input;
  }

  // The stages that solvers are made of.

  Cells<T> times(Sweep& sweep, const Cells<T>& u) const {
    const Near<T> around = sweep.near(u, ghosts);
    return with_coefficients([&](const auto& input) {
      return sweep.template map<T>(Relax<D, T>{0, -1}, input, around, Same<T>{0}, Same<T>{1});
    });
  }

  template <class Functor>
  Cells<T> relax(Sweep& sweep, const Functor& functor, const Near<T>& u, const Cells<T>& b, const Cells<T>& m) const {
    return with_coefficients([&](const auto& input) { return sweep.template map<T>(functor, input, u, b, m); });
  }

  // The entries on A's diagonal or, with `magnitudes`, the sums of |A| by row. `walls` must last until the sweep runs.
  Cells<T> row_sums(Sweep& sweep, bool magnitudes, Ghosts& walls) const {
    for (int a = 0; a < D; ++a)
      for (int end = 0; end < 2; ++end) walls[a][end] = {0, ghosts[a][end].alpha, {}};
    const Cells<T> w = sweep.template map<T>(Product<T>{}, Same<T>{T(magnitudes ? -1 : 0)}, cells_of(one));
    const Near<T> around = sweep.near(w, walls);
    return with_coefficients([&](const auto& input) { return sweep.template map<T>(RowSum<D, T>{}, input, around); });
  }

  // Zero for a cell that is tied to nothing.
  void invert_diagonal(Sweep& sweep, Array& inverse) const {
    Ghosts walls{};
    sweep.over(layout);
    sweep.store(sweep.template map<T>(Quotient<T>{}, Same<T>{1}, row_sums(sweep, false, walls)), inverse);
    sweep.run();
  }
};

template <class A>
concept LinearOperator = std::same_as<A, Operator<typename A::BackendType, A::dim, typename A::Real>>;

}  // namespace fluidpde::detail
