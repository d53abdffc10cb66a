// The solver for those who name none: Thomas in one dimension, and Multigrid in more.
#pragma once

#include <type_traits>

#include "fluidpde/solver/defect_correction.hpp"
#include "fluidpde/solver/multigrid.hpp"
#include "fluidpde/solver/thomas.hpp"

namespace fluidpde {

// Stands in where the grid is not yet known, as in fp::BackwardEuler{}.
struct DefaultSolver {};

template <class S>
concept SolverChoice = SolverPolicy<S> || std::same_as<S, DefaultSolver>;

namespace detail {

template <int D, SolverChoice S>
auto chosen(const S& solver) {
  if constexpr (std::same_as<S, DefaultSolver>)
    return std::conditional_t<D == 1, Thomas, Multigrid>{};
  else
    return solver;
}

template <LinearOperator A, SolverChoice S>
using SolverOf = DefectCorrection<A, decltype(chosen<A::dim>(S{}))>;

}  // namespace detail
}  // namespace fluidpde
