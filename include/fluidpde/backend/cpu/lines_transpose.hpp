// Moves rows between eight lines in memory and the lanes of a Pack, transposing them in registers.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "fluidpde/backend/cpu/lines_pack.hpp"

namespace fluidpde::detail {

// Starts to load array[i] into the second cache level. It may lie past the end of the array.
template <Precision Real>
FLUIDPDE_INLINE void fetch_ahead([[maybe_unused]] const Real* array, [[maybe_unused]] Index i) {
#if defined(__GNUC__)
  const std::uintptr_t address =
      reinterpret_cast<std::uintptr_t>(array) + static_cast<std::uintptr_t>(i) * sizeof(Real);
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
#endif
}

// Up to eight lines, `stride` apart. Spare lanes repeat the last line, and so store the same values again.
template <class Item, int Width>
requires Precision<std::remove_const_t<Item>>
class ManyLines {
 public:
  using Value = Pack<Width>;
  using Real = std::remove_const_t<Item>;
  static constexpr int lanes = LineLayout::lanes;

  bool one_matrix = false;      // the lines share each factor, instead of having theirs interleaved
  const Real* ahead = nullptr;  // four more lines, fetched while these are read, so that memory is never idle

  FLUIDPDE_INLINE ManyLines(Item* first, Index stride, Index count = lanes) {
    for (int k = 0; k < lanes; ++k) lines_[k] = first + smaller<Index>(k, count - 1) * stride;
  }

  // A branch and not a type, which saves compiling each kernel twice.
  FLUIDPDE_INLINE Value factor(const double* array, Index at) const {
    return one_matrix ? Value(array[at]) : Value::load(array + at * lanes);
  }

  FLUIDPDE_INLINE Value load(Index i) const {
    double row[lanes];
    for (int k = 0; k < lanes; ++k) row[k] = lines_[k][i];
    return Value::load(row);
  }
  FLUIDPDE_INLINE void store(Index i, const Value& value) const {
    double row[lanes];
    value.store(row);
    for (int k = 0; k < lanes; ++k) lines_[k][i] = static_cast<Real>(row[k]);
  }

  FLUIDPDE_INLINE void load_rows(Index first, Index count, Value* rows) const {
    Index j = 0;
    for (; j + 1 < count; j += 2) load(first + j, rows[j], rows[j + 1]);
    if (j < count) rows[j] = load(first + j);
  }

#if defined(__GNUC__)
  // Rows i and i + 1. One register takes the pairs of the even lines and one those of the odd; they then trade halves.
  FLUIDPDE_INLINE void load(Index i, Value& first, Value& second) const {
    for (int p = 0; p < lanes / Width; ++p) {
      Stored<Width> even_pairs, odd_pairs;
      gather<Width>(p * Width, i, even_pairs);
      gather<Width>(p * Width + 1, i, odd_pairs);
      Register<Width> even, odd;
      widen(even_pairs, even), widen(odd_pairs, odd);
      transpose_pairs(even, odd, first.part[p], second.part[p]);
    }
    if (ahead != nullptr) fetch_ahead(ahead, i * (lanes / 2));
  }
  FLUIDPDE_INLINE void store(Index i, const Value& first, const Value& second) const {
    for (int p = 0; p < lanes / Width; ++p) {
      Register<Width> even, odd;
      transpose_pairs(first.part[p], second.part[p], even, odd);
      scatter<Width>(p * Width, i, __builtin_convertvector(even, Stored<Width>));
      scatter<Width>(p * Width + 1, i, __builtin_convertvector(odd, Stored<Width>));
    }
  }

 private:
  template <int N>
  using Register = typename RegisterOf<double, N>::Type;
  template <int N>
  using Stored = typename RegisterOf<Real, N>::Type;

  FLUIDPDE_INLINE static void widen(const Stored<Width>& from, Register<Width>& to) {
    to = __builtin_convertvector(from, Register<Width>);
#if !defined(__clang__)
    // g++ finds the single instruction only from this spelling, and clang only from the other.
    if constexpr (Width == 4 && std::same_as<Real, float>) to = Register<Width>{from[0], from[1], from[2], from[3]};
#endif
  }

  FLUIDPDE_INLINE static void transpose_pairs(const Register<Width>& a, const Register<Width>& b, Register<Width>& low,
                                              Register<Width>& high) {
    if constexpr (Width == 2) {
      low = __builtin_shufflevector(a, b, 0, 2);
      high = __builtin_shufflevector(a, b, 1, 3);
    } else if constexpr (Width == 4) {
      low = __builtin_shufflevector(a, b, 0, 4, 2, 6);
      high = __builtin_shufflevector(a, b, 1, 5, 3, 7);
    } else {
      low = __builtin_shufflevector(a, b, 0, 8, 2, 10, 4, 12, 6, 14);
      high = __builtin_shufflevector(a, b, 1, 9, 3, 11, 5, 13, 7, 15);
    }
  }

  // The pairs at row i of lines k, k + 2, and so on.
  template <int N>
  FLUIDPDE_INLINE void gather(int k, Index i, Stored<N>& pairs) const {
    if constexpr (N == 2) {
      std::memcpy(&pairs, lines_[k] + i, sizeof pairs);
    } else if constexpr (N == 4 && std::same_as<Real, float>) {
      double low = 0, high = 0;  // only as 64 bits: g++ would take a vector of two floats apart
      std::memcpy(&low, lines_[k] + i, sizeof low), std::memcpy(&high, lines_[k + 2] + i, sizeof high);
      const Register<2> both{low, high};
      std::memcpy(&pairs, &both, sizeof pairs);
    } else {
      Stored<N / 2> low, high;
      gather<N / 2>(k, i, low);
      gather<N / 2>(k + N / 2, i, high);
      if constexpr (N == 4)
        pairs = __builtin_shufflevector(low, high, 0, 1, 2, 3);
      else
        pairs = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
    }
  }

  template <int N>
  FLUIDPDE_INLINE void scatter(int k, Index i, const Stored<N>& pairs) const {
    if constexpr (N == 2) {
      std::memcpy(lines_[k] + i, &pairs, sizeof pairs);
    } else if constexpr (N == 4 && std::same_as<Real, float>) {
      Register<2> both;
      std::memcpy(&both, &pairs, sizeof both);
      const double low = both[0], high = both[1];
      std::memcpy(lines_[k] + i, &low, sizeof low), std::memcpy(lines_[k + 2] + i, &high, sizeof high);
    } else if constexpr (N == 4) {
      scatter<2>(k, i, __builtin_shufflevector(pairs, pairs, 0, 1));
      scatter<2>(k + 2, i, __builtin_shufflevector(pairs, pairs, 2, 3));
    } else {
      scatter<4>(k, i, __builtin_shufflevector(pairs, pairs, 0, 1, 2, 3));
      scatter<4>(k + 4, i, __builtin_shufflevector(pairs, pairs, 4, 5, 6, 7));
    }
  }
#else
  void load(Index i, Value& first, Value& second) const { first = load(i), second = load(i + 1); }
  void store(Index i, const Value& first, const Value& second) const { store(i, first), store(i + 1, second); }

 private:
#endif

  Item* lines_[lanes];
};

}  // namespace fluidpde::detail
