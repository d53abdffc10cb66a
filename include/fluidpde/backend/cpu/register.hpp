// Vector registers by name, for the few loops that compilers do not vectorise well on their own.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "fluidpde/core/real.hpp"
#include "fluidpde/core/vec.hpp"

namespace fluidpde::detail {

#if defined(__GNUC__)
template <class T, int Bytes>
inline constexpr int lanes_in = Bytes / static_cast<int>(sizeof(T));

template <class T, int Width>
struct RegisterOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * Width)));  // an alias would lose the attribute
};
#else
template <class T, int Bytes>
inline constexpr int lanes_in = 1;

template <class T, int Width>
struct RegisterOf {
  using Type = T;
};
#endif

// A sum in four registers, whose order depends only on the counts that it is given.
template <Precision T, int Bytes>
class LaneSum {
 public:
  // Adds factor * terms[i] for i < count. The rest of the last register is read too, and dropped.
  FLUIDPDE_INLINE void add(const T* terms, Index count, T factor = 1) {
    Index i = 0;
    for (; i + 4 * lanes <= count; i += 4 * lanes) {
      FLUIDPDE_UNROLL
      for (int r = 0; r < 4; ++r) add_register<false>(sums_[r], terms + i + r * lanes, 0, factor);
    }
    for (; i + lanes <= count; i += lanes) add_register<false>(sums_[0], terms + i, 0, factor);
    if (i < count) add_register<true>(sums_[1], terms + i, count - i, factor);
  }

  FLUIDPDE_INLINE T total() const {
    const Register sum = (sums_[0] + sums_[1]) + (sums_[2] + sums_[3]);
    T each[lanes];
    std::memcpy(each, &sum, sizeof sum);
    FLUIDPDE_UNROLL
    for (int half = lanes / 2; half > 0; half /= 2) {
      FLUIDPDE_UNROLL
      for (int l = 0; l < half; ++l) each[l] += each[l + half];
    }
    return each[0];
  }

 private:
  static constexpr int lanes = lanes_in<T, Bytes>;
  using Register = typename RegisterOf<T, lanes>::Type;
  using Word = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  using Words = typename RegisterOf<Word, lanes>::Type;

  template <bool Partial>
  static FLUIDPDE_INLINE void add_register(Register& sum, const T* first, Index count, T factor) {
    Register terms;
    std::memcpy(&terms, first, sizeof terms);
    if constexpr (Partial) {
      static constexpr Word ones[32] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
      Words bits, keep;
      std::memcpy(&bits, &terms, sizeof bits);
      std::memcpy(&keep, ones + 16 - count, sizeof keep);
      bits &= keep;
      std::memcpy(&terms, &bits, sizeof terms);
    }
    sum += factor * terms;
  }

  Register sums_[4] = {};
};

}  // namespace fluidpde::detail
