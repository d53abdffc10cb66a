// Accessors that read whole arrays and make ghosts on the spot, for loops that visit one cell at a time.
#pragma once

#include "fluidpde/backend/stage.hpp"

namespace fluidpde::detail {

// An array with what lies beyond its sides.
template <Precision T>
struct Surrounded {
  enum Side : int { stored, wall, wraps };

  Strided<const T> cells;
  Index3 count;
  Vec<Side, 3> sides;
  Ghosts ghosts;

  // With no ghosts, the array itself holds every neighbour that is read.
  static Surrounded of(const Strided<const T>& cells, const Layout& layout, const Ghosts* ghosts) {
    Surrounded result{cells, layout.cells, {{stored, stored, stored}}, ghosts != nullptr ? *ghosts : Ghosts{}};
    for (int a = 0; a < 3 && ghosts != nullptr; ++a)
      result.sides[a] = layout.wraps(a) ? wraps : layout.periodic[a] ? stored : wall;
    return result;
  }
};

template <Precision T>
struct InArray {
  const T* centre;
  Index3 stride;

  FLUIDPDE_CELL T operator()() const { return *centre; }
  FLUIDPDE_CELL T operator()(int axis, int step) const { return centre[step * stride[axis]]; }
};

template <Precision T>
struct InSurrounded {
  const Surrounded<T>* array;
  const T* centre;
  Index3 cell;

  FLUIDPDE_CELL T operator()() const { return *centre; }
  FLUIDPDE_CELL T operator()(int axis, int step) const {
    const Index stride = step * array->cells.stride[axis], last = array->count[axis] - 1;
    if (cell[axis] != (step < 0 ? 0 : last) || array->sides[axis] == Surrounded<T>::stored) return centre[stride];
    if (array->sides[axis] == Surrounded<T>::wraps) return centre[-last * stride];
    return array->ghosts[axis][step < 0 ? 0 : 1].beyond(*centre, cell);
  }
};

template <Precision T>
FLUIDPDE_CELL InArray<T> at_cell(const Strided<const T>& cells, const Index3& cell) {
  return {&cells(cell), cells.stride};
}
template <Precision T>
FLUIDPDE_CELL InSurrounded<T> at_cell(const Surrounded<T>& array, const Index3& cell) {
  return {&array, &array.cells(cell), cell};
}
template <Precision T>
FLUIDPDE_CELL Same<T> at_cell(const Same<T>& same, const Index3& /*cell*/) {
  return same;
}
FLUIDPDE_CELL Same<double> at_cell(const Scalar& scalar, const Index3& /*cell*/) { return {*scalar.address}; }
FLUIDPDE_CELL Index3 at_cell(const Position& /*position*/, const Index3& cell) { return cell; }

template <class Input, int N>
FLUIDPDE_CELL auto at_cell(const Vec<Input, N>& inputs, const Index3& cell) {
  Vec<decltype(at_cell(inputs[0], cell)), N> accessors{};
  FLUIDPDE_UNROLL
  for (int n = 0; n < N; ++n) accessors[n] = at_cell(inputs[n], cell);
  return accessors;
}

template <class F, std::size_t... I, class... Inputs>
FLUIDPDE_CELL auto evaluate(const F& functor, const Items<std::index_sequence<I...>, Inputs...>& inputs,
                            const Index3& cell) {
  return functor(at_cell(static_cast<const Item<I, Inputs>&>(inputs).item, cell)...);
}

// Opens a stage's inputs when each of its sources is a whole array.
struct DirectReader {
  Layout layout;
  Storage arrays[Stage::most_sources];
  const Ghosts* ghosts[Stage::most_sources] = {};

  template <Precision T>
  Strided<const T> open(Slot<T, false> slot) const {
    return arrays[slot.index].template as<const T>();
  }
  template <Precision T>
  Surrounded<T> open(Slot<T, true> slot) const {
    return Surrounded<T>::of(arrays[slot.index].template as<const T>(), layout, ghosts[slot.index]);
  }
  Scalar open(Scalar scalar) const { return scalar; }
  Position open(Position position) const { return position; }

  template <class F, std::size_t... I, class... Inputs>
  auto bind(const F& functor, const Items<std::index_sequence<I...>, Inputs...>& inputs) const {
    return Bound<F, decltype(opened(*this, std::declval<Inputs>()))...>{
        functor, {{opened(*this, static_cast<const Item<I, Inputs>&>(inputs).item)}...}};
  }
};

}  // namespace fluidpde::detail
