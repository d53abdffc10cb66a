// Eight doubles side by side in vector registers, one from each of eight lines.
//
// A recurrence cannot be vectorised along its line, and compilers do not turn lines into lanes, so this is spelt out.
// Only arithmetic, bit operations and shuffles appear: g++ fixes the form of a vector comparison before it knows the
// kernel's instruction set.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "fluidpde/backend/cpu/register.hpp"
#include "fluidpde/backend/lines.hpp"

namespace fluidpde::detail {

#if defined(__GNUC__)
#define FLUIDPDE_BITS(Type, value) reinterpret_cast<Type>(value)
#else
#define FLUIDPDE_BITS(Type, value) std::bit_cast<Type>(value)
#endif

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
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): a register may be copied onto itself
  FLUIDPDE_INLINE Pack& operator=(const Pack& other) {
    ((part[P] = other.part[P]), ...);
    return *this;
  }
  FLUIDPDE_INLINE explicit Pack(double value) {
    Register all{};
    all = value - all;
#if defined(__GNUC__)
    if constexpr (Width == 8) {  // g++ would insert the eight lanes one by one
      const RegisterOf<double, 2>::Type pair{value, value};
      all = __builtin_shufflevector(pair, pair, 0, 0, 0, 0, 0, 0, 0, 0);
    }
#endif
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

}  // namespace fluidpde::detail
