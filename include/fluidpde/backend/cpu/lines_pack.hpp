// Eight doubles side by side in vector registers, and the transposes that fill them from eight lines in memory.
//
// A recurrence cannot be vectorised along its line, and compilers do not turn lines into lanes, so this is spelt out.
// Only arithmetic, bit operations and shuffles appear: g++ fixes the form of a vector comparison before it knows the
// kernel's instruction set.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "fluidpde/backend/lines.hpp"

namespace fluidpde::detail {

#if defined(__GNUC__)
#define FLUIDPDE_BITS(Type, value) reinterpret_cast<Type>(value)

template <int Bytes>
inline constexpr int doubles_in = Bytes / 8;

template <class T, int Width>
struct RegisterOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * Width)));  // an alias would lose the attribute
};
#else
#define FLUIDPDE_BITS(Type, value) std::bit_cast<Type>(value)

template <int Bytes>
inline constexpr int doubles_in = 1;

template <class T, int Width>
struct RegisterOf {
  using Type = T;
};
#endif

// Starts to load array[i] into the second cache level. It may lie past the end of the array.
template <Precision Real>
FLUIDPDE_INLINE void fetch_ahead([[maybe_unused]] const Real* array, [[maybe_unused]] Index i) {
#if defined(__GNUC__)
  const std::uintptr_t address =
      reinterpret_cast<std::uintptr_t>(array) + static_cast<std::uintptr_t>(i) * sizeof(Real);
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
#endif
}

// P counts the registers. Expanding it compiles several times faster than a loop in every operator.
template <int Width, class = std::make_integer_sequence<int, LineLayout::lanes / Width>>
struct Pack;

template <int Width, int... P>
struct alignas(64) Pack<Width, std::integer_sequence<int, P...>> {
  using Register = typename RegisterOf<double, Width>::Type;
  using Bits = typename RegisterOf<std::uint64_t, Width>::Type;
  static constexpr std::uint64_t no_sign = INT64_MAX;

  Register part[sizeof...(P)];

  // Copied register by register: g++ would move the whole through memory in 16-byte steps.
  Pack() = default;
  FLUIDPDE_INLINE Pack(const Pack& other) : part{other.part[P]...} {}
  FLUIDPDE_INLINE Pack& operator=(const Pack& other) {
    ((part[P] = other.part[P]), ...);
    return *this;
  }
  FLUIDPDE_INLINE explicit Pack(double value) {
    Register all{};
    all = value - all;
    ((part[P] = all), ...);
  }

  FLUIDPDE_INLINE static Pack load(const double* from) {
    Pack result;
    (std::memcpy(&result.part[P], from + P * Width, sizeof(Register)), ...);
    return result;
  }
  FLUIDPDE_INLINE void store(double* to) const { (std::memcpy(to + P * Width, &part[P], sizeof(Register)), ...); }

  // Sets the top bit of a lane of `signs` where the magnitude of this is above that of the limit.
  FLUIDPDE_INLINE void exceeds(const Pack& limit, Bits& signs) const {
    ((signs |= (FLUIDPDE_BITS(Bits, limit.part[P]) & no_sign) - (FLUIDPDE_BITS(Bits, part[P]) & no_sign)), ...);
  }

  FLUIDPDE_INLINE Pack operator-() const {
    Pack result;
    ((result.part[P] = -part[P]), ...);
    return result;
  }
  FLUIDPDE_INLINE Pack operator+(const Pack& other) const {
    Pack result;
    ((result.part[P] = part[P] + other.part[P]), ...);
    return result;
  }
  FLUIDPDE_INLINE Pack operator*(const Pack& other) const {
    Pack result;
    ((result.part[P] = part[P] * other.part[P]), ...);
    return result;
  }
  FLUIDPDE_INLINE Pack operator/(const Pack& other) const {
    Pack result;
    ((result.part[P] = part[P] / other.part[P]), ...);
    return result;
  }
  friend FLUIDPDE_INLINE Pack multiply_add(const Pack& a, const Pack& b, const Pack& c) {
    Pack result;
    ((result.part[P] = a.part[P] * b.part[P] + c.part[P]), ...);
    return result;
  }
  friend FLUIDPDE_INLINE Pack magnitude(const Pack& a) {
    Pack result;
    ((result.part[P] = FLUIDPDE_BITS(Register, FLUIDPDE_BITS(Bits, a.part[P]) & no_sign)), ...);
    return result;
  }
  friend FLUIDPDE_INLINE Pack divide_or_zero(const Pack& a, const Pack& b) {
    const Bits nonzero[] = {((((FLUIDPDE_BITS(Bits, b.part[P]) & no_sign) - 1U) >> 63U) - 1U)...};
    Pack result = a / b;
    ((result.part[P] = FLUIDPDE_BITS(Register, FLUIDPDE_BITS(Bits, result.part[P]) & nonzero[P])), ...);
    return result;
  }
};

#undef FLUIDPDE_BITS

template <int Width, class Parts>
struct Tripwire<Pack<Width, Parts>> {
  typename Pack<Width>::Bits signs{};

  FLUIDPDE_INLINE void watch(const Pack<Width>& value, const Pack<Width>& limit) { value.exceeds(limit, signs); }
  FLUIDPDE_INLINE bool tripped() const {
    std::uint64_t words[Width], any = 0;
    std::memcpy(words, &signs, sizeof words);
    for (const std::uint64_t word : words) any |= word;
    return any >> 63U != 0;
  }
};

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
      Register<Width> even, odd;
      gather<Width>(p * Width, i, even);
      gather<Width>(p * Width + 1, i, odd);
      transpose_pairs(even, odd, first.part[p], second.part[p]);
    }
    if (ahead != nullptr) fetch_ahead(ahead, i * (lanes / 2));
  }
  FLUIDPDE_INLINE void store(Index i, const Value& first, const Value& second) const {
    for (int p = 0; p < lanes / Width; ++p) {
      Register<Width> even, odd;
      transpose_pairs(first.part[p], second.part[p], even, odd);
      scatter<Width>(p * Width, i, even);
      scatter<Width>(p * Width + 1, i, odd);
    }
  }

 private:
  template <int N>
  using Register = typename RegisterOf<double, N>::Type;
  using StoredPair = typename RegisterOf<Real, 2>::Type;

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
  FLUIDPDE_INLINE void gather(int k, Index i, Register<N>& pairs) const {
    if constexpr (N == 2) {
      StoredPair pair;
      std::memcpy(&pair, lines_[k] + i, sizeof pair);
      pairs = __builtin_convertvector(pair, Register<N>);
    } else {
      Register<N / 2> low, high;
      gather<N / 2>(k, i, low);
      gather<N / 2>(k + N / 2, i, high);
      if constexpr (N == 4)
        pairs = __builtin_shufflevector(low, high, 0, 1, 2, 3);
      else
        pairs = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
    }
  }

  template <int N>
  FLUIDPDE_INLINE void scatter(int k, Index i, const Register<N>& pairs) const {
    if constexpr (N == 2) {
      const auto pair = __builtin_convertvector(pairs, StoredPair);
      std::memcpy(lines_[k] + i, &pair, sizeof pair);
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
