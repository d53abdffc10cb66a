// Numbers that sum up a field. Sums are in double, in a fixed order. A NaN in the field gives NaN.
#pragma once

#include <concepts>

#include "fluidpde/backend/pointwise.hpp"
#include "fluidpde/grid/velocity.hpp"

namespace fluidpde {
namespace detail {

// The fold of term(inputs...) over the cells of an array.
template <int D, Fold How, Precision T, Backend B, class Term, class... Inputs>
double fold_over(const Array<T, B>& array, const Term& term, const Inputs&... inputs) {
  Sweep<B, D> sweep(array.backend());
  const Resident<double, B> result(array.backend());
  sweep.over(array.layout());
  sweep.template reduce<How>(result.address(), term, inputs...);
  sweep.run();
  return result.fetch();
}

template <int D, Fold How, Precision T, Backend B>
double fold_multiple(double factor, const Array<T, B>& array) {
  return fold_over<D, How>(array, Product<double>{}, Same<double>{factor}, cells_of(array));
}

}  // namespace detail

template <StructuredGrid G>
double max(const detail::Values<G>& u) {
  return detail::fold_multiple<G::dim, detail::Largest>(1, u.array());
}

template <StructuredGrid G>
double min(const detail::Values<G>& u) {
  return 0 - detail::fold_multiple<G::dim, detail::Largest>(-1, u.array());
}

template <StructuredGrid G>
double max_abs(const detail::Values<G>& u) {
  return detail::fold_over<G::dim, detail::Largest>(u.array(), detail::Magnitude<typename G::Real>{},
                                                    detail::cells_of(u.array()));
}

// The largest component on any face.
template <StructuredGrid G>
double max_abs(const Velocity<G>& u) {
  double largest = 0;
  for (int a = 0; a < G::dim; ++a) largest = detail::Largest{}(largest, max_abs(u.component(a)));
  return largest;
}

template <StructuredGrid G>
double integral(const Field<G>& u) {
  return detail::fold_multiple<G::dim, detail::Add>(1, u.array()) * u.grid().cell_volume();
}

template <StructuredGrid G>
double mean(const Field<G>& u) {
  return detail::fold_multiple<G::dim, detail::Add>(1, u.array()) / static_cast<double>(u.size());
}

}  // namespace fluidpde
