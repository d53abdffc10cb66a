// A recorded sweep, as a backend receives it: stages, each with its functor, inputs, reach and destination.
//
// A functor holds no pointer to a field. For each input it is given an accessor: u() is the value in this cell, and
// u(axis, +1) or u(axis, -1) the value next door. The backend decides where those values live.
#pragma once

#include <cfloat>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#include "fluidpde/backend/layout.hpp"

namespace fluidpde::detail {

// An array whose element type only its kernel knows.
struct Storage {
  std::byte* data = nullptr;
  Index offset = 0;
  Index3 stride{};
  Index element = 0;  // bytes

  template <class T>
  static Storage of(const Strided<T>& cells) {
    using Plain = std::remove_const_t<T>;
    return {reinterpret_cast<std::byte*>(const_cast<Plain*>(cells.data)), cells.offset, cells.stride, sizeof(T)};
  }

  template <class T>
  Strided<T> as() const {
    return {reinterpret_cast<T*>(data), offset, stride};
  }

  std::byte* address(const Index3& cell) const { return data + (offset + dot(cell, stride)) * element; }
};

// Cell values that a stage reads: the result of an earlier stage, or else an array.
struct Source {
  int stage = -1;
  int reach = 0;  // 1 if the functor reads neighbours
  Storage array;
};

// The kinds of input. A Vec of inputs is an input too.

template <Precision T>
struct Cells : Source {};

// Cells whose neighbours are read, ghosts included.
template <Precision T>
struct Near : Source {};

// One number for all cells. It is its own accessor.
template <Precision T>
struct Same {
  T value;
  FLUIDPDE_CELL T operator()() const { return value; }
  FLUIDPDE_CELL T operator()(int /*axis*/, int /*step*/) const { return value; }
};

// One number for all cells that lies in the backend's memory, so that the host need not wait to learn it.
struct Scalar {
  const double* address;
};

// The cell's global index, as an Index3.
struct Position {};

// What a recorded Cells or Near becomes: its place among the stage's sources.
template <Precision T, bool WithGhosts = false>
struct Slot {
  int index;
};

// A tuple that device code can use.
template <std::size_t I, class T>
struct Item {
  T item;
};
template <class Indices, class... Ts>
struct Items;
template <std::size_t... I, class... Ts>
struct Items<std::index_sequence<I...>, Ts...> : Item<I, Ts>... {};
template <class... Ts>
using Tuple = Items<std::index_sequence_for<Ts...>, Ts...>;

template <class F, class... Inputs>
struct Bound {
  F functor;
  Tuple<Inputs...> inputs;
};

// A backend turns inputs into what its loops need with a `reader`, which opens a Slot, a Scalar and a Position.
template <class Reader, class Input>
FLUIDPDE_INLINE auto opened(const Reader& reader, const Input& input) {
  return reader.open(input);
}
template <class Reader, Precision T>
FLUIDPDE_INLINE Same<T> opened(const Reader& /*reader*/, const Same<T>& same) {
  return same;
}
template <class Reader, class Input, int N>
FLUIDPDE_INLINE auto opened(const Reader& reader, const Vec<Input, N>& inputs) {
  Vec<decltype(opened(reader, inputs[0])), N> result{};
  FLUIDPDE_UNROLL
  for (int n = 0; n < N; ++n) result[n] = opened(reader, inputs[n]);
  return result;
}

// The ways to fold the terms of a reduction.
struct Add {
  static constexpr double neutral = 0;
  template <Precision T>
  FLUIDPDE_CELL T operator()(T a, T b) const {
    return a + b;
  }
};

struct Largest {
  static constexpr double neutral = -DBL_MAX;
  template <Precision T>
  FLUIDPDE_CELL T operator()(T a, T b) const {
    return is_nan(b) || (b > a && !is_nan(a)) ? b : a;  // a NaN stays
  }
};

template <class F>
concept Fold = std::same_as<F, Add> || std::same_as<F, Largest>;

// The term of a sum that is finite if all values are. Shrunk this far, 2^40 of them cannot overflow it.
template <Precision T>
struct Finite {
  static constexpr T shrink = 0x1p-41F;
  template <class U>
  FLUIDPDE_CELL T operator()(const U& u) const {
    return shrink * u();
  }
};

struct Stage {
  enum class Kind { map, copy, add_parent, sum_children, reduce, check };
  using Kernel = void (*)();  // its real type is the backend's business
  static constexpr int most_sources = 8;

  Kind kind = Kind::map;
  Kernel kernel = nullptr;
  Kernel in_place_kernel = nullptr;  // optional: for a sweep that is this one stencil
  Kernel ghost_kernel = nullptr;
  Index element = 0;  // bytes of one result
  int source_count = 0;
  Source sources[most_sources];
  alignas(8) std::byte bound[128];  // a Bound

  // Later stages read the result this far around the cells that the sweep is to finish.
  int overlap = 0;
  int last_reader = -1;
  const Ghosts* ghosts = nullptr;  // set if they read neighbours

  Storage target;          // where the result is stored, if anywhere
  void* memory = nullptr;  // the Buffer that the target lies in, if it has just the sweep's cells
  bool padded = false;     // whether whole vectors may be written past the end of its rows

  Storage coarse;        // for a transfer between levels
  Vec<int, 3> halved{};  // 1 on each axis that it coarsens

  double* result = nullptr;  // for a reduction
  bool largest = false;      // its Fold

  bool stores() const { return target.data != nullptr; }
  bool reduces() const { return kind == Kind::reduce || kind == Kind::check; }
  bool has_result() const { return kind != Kind::sum_children && !reduces(); }

  template <class T>
  FLUIDPDE_INLINE T unpack() const {
    T value;
    std::memcpy(&value, bound, sizeof value);
    return value;
  }
};

inline constexpr int most_stages = 32, most_overlap = 16;

// Runs recorded stages. Each backend specialises it, with the scratch memory that it needs.
template <class B>
class Executor;

}  // namespace fluidpde::detail
