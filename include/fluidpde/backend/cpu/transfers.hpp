// The CPU's kernels for moving between a level and the next coarser one.
#pragma once

#include <cstring>
#include <utility>

#include "fluidpde/backend/cpu/rows.hpp"

namespace fluidpde::detail {

// out[l] = lane Pick[l] of a and b laid end to end.
template <int... Pick, class Register>
FLUIDPDE_INLINE void shuffle(const Register& a, const Register& b, Register& out) {
  constexpr int lanes = sizeof...(Pick);
#if defined(__GNUC__) && !defined(__clang__)
  // Not __builtin_shufflevector, into which nvcc cannot expand a pack.
  using Word = std::conditional_t<sizeof(Register) == 4 * lanes, std::int32_t, std::int64_t>;
  const typename RegisterOf<Word, lanes>::Type picks{Pick...};
  out = __builtin_shuffle(a, b, picks);
#else
  out = Register{(Pick < lanes ? a : b)[Pick % lanes]...};
#endif
}

// out[i] = fine[i] + parent[i / 2], for one register.
template <class T, int... L>
FLUIDPDE_INLINE void add_each_twice(const T* fine, const T* parent, T* out,
                                    std::integer_sequence<int, L...> /*lanes*/) {
  typename RegisterOf<T, sizeof...(L)>::Type sum, parents;
  std::memcpy(&sum, fine, sizeof sum);
  std::memcpy(&parents, parent, sizeof parents);
  if constexpr (sizeof...(L) > 1) shuffle<(L / 2)...>(parents, parents, parents);
  sum += parents;
  std::memcpy(out, &sum, sizeof sum);
}

// parent[i] = (later ? parent[i] : 0) + (in_pairs ? fine[2 i] + fine[2 i + 1] : fine[i]), for one register.
template <class T, int... L>
FLUIDPDE_INLINE void add_children(const T* fine, bool in_pairs, bool later, T* parent,
                                  std::integer_sequence<int, L...> /*lanes*/) {
  typename RegisterOf<T, sizeof...(L)>::Type sum, next, before{};
  std::memcpy(&sum, fine, sizeof sum);
  if (in_pairs) {
    std::memcpy(&next, fine + sizeof...(L), sizeof next);
    if constexpr (sizeof...(L) > 1) {
      const auto first = sum;
      shuffle<(2 * L)...>(first, next, sum);
      shuffle<(2 * L + 1)...>(first, next, next);
    }
    sum += next;
  }
  if (later) std::memcpy(&before, parent, sizeof before);
  sum += before;
  std::memcpy(parent, &sum, sizeof sum);
}

// The coarse row that row (j, k) of a block lies in.
template <int D, Precision T>
FLUIDPDE_INLINE T* parent_row(const Rows& block, Index j, Index k) {
  const Index3 cell = shifted(shifted(block.first, cross_axis(D), j), march_axis(D), k);
  const auto& halved = block.stage->halved;
  return &block.stage->coarse.as<T>()({{cell[0] >> halved[0], cell[1] >> halved[1], cell[2] >> halved[2]}});
}

template <int D, Precision T>
struct AddParentRows {
  using Arguments = Rows;

  template <int Bytes>
  static FLUIDPDE_INLINE void run(const Rows& block) {
    constexpr int lanes = lanes_in<T, Bytes>;
    const Index n = in_vectors<T, Bytes>(block.cells);
    for (Index k = 0; k < block.planes; ++k)
      for (Index j = 0; j < block.rows; ++j) {
        const T *fine = block.row<T>(block.in[0], j, k), *parent = parent_row<D, T>(block, j, k);
        T* out = block.row<T>(block.out, j, k);
        if (block.stage->halved[0] == 0) {
          FLUIDPDE_INDEPENDENT
          for (Index i = 0; i < n; ++i) out[i] = fine[i] + parent[i];
        } else {
          for (Index i = 0; i < n; i += lanes)
            add_each_twice(fine + i, parent + i / 2, out + i, std::make_integer_sequence<int, lanes>{});
        }
      }
  }
};

template <int D, Precision T>
struct SumChildrenRows {
  using Arguments = Rows;

  template <int Bytes>
  static FLUIDPDE_INLINE void run(const Rows& block) {
    constexpr int lanes = lanes_in<T, Bytes>;
    const auto halved = block.stage->halved;
    const Index n = block.cells, count = (n + halved[0]) >> halved[0], whole = (n >> halved[0]) & -lanes;
    for (Index k = 0; k < block.planes; ++k)
      for (Index j = 0; j < block.rows; ++j) {
        const T* fine = block.row<T>(block.in[0], j, k);
        T* parent = parent_row<D, T>(block, j, k);
        const bool later = ((block.first[cross_axis(D)] + j) & halved[cross_axis(D)]) != 0 ||
                           ((block.first[march_axis(D)] + k) & halved[march_axis(D)]) != 0;
        for (Index i = 0; i < whole; i += lanes)
          add_children(fine + (i << halved[0]), halved[0] != 0, later, parent + i,
                       std::make_integer_sequence<int, lanes>{});
        if (whole < count)
          add_rest(fine + (whole << halved[0]), n - (whole << halved[0]), halved[0] + 1, later, parent + whole);
      }
  }

  // Cell by cell: a coarse row need not be padded.
  FLUIDPDE_NOINLINE static void add_rest(const T* fine, Index count, Index step, bool later, T* parent) {
    for (Index i = 0; i < count; i += step, ++parent)
      *parent = (later ? *parent : T{0}) + (step == 2 && i + 1 < count ? fine[i] + fine[i + 1] : fine[i]);
  }
};

}  // namespace fluidpde::detail
