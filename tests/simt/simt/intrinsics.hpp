// What a kernel can call: barriers, shuffles and atomics.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "block.hpp"

namespace simt {

// A lane whose source lies outside the warp keeps its own value.
template <class T>
T shuffle(unsigned mask, T value, unsigned source_lane) {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= sizeof(std::uint64_t));
  std::uint64_t word = 0;
  std::memcpy(&word, &value, sizeof value);
  word = Block::exchange(mask, word, source_lane < warp_size ? source_lane : lane());
  std::memcpy(&value, &word, sizeof value);
  return value;
}

}  // namespace simt

inline void __syncthreads(unsigned line = __builtin_LINE()) { simt::Block::barrier(line); }
inline void __syncwarp(unsigned mask = ~0U) { simt::shuffle(mask, 0, simt::lane()); }

template <class T>
T __shfl_sync(unsigned mask, T value, int lane) {
  return simt::shuffle(mask, value, static_cast<unsigned>(lane) % simt::warp_size);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance) {
  return simt::shuffle(mask, value, simt::lane() - distance);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance) {
  return simt::shuffle(mask, value, simt::lane() + distance);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits) {
  return simt::shuffle(mask, value, simt::lane() ^ static_cast<unsigned>(bits));
}

// One thread runs at a time, so every update is atomic.
template <class T>
T atomicAdd(T* target, std::type_identity_t<T> value) {
  return std::exchange(*target, *target + value);
}
template <class T>
T atomicOr(T* target, std::type_identity_t<T> value) {
  return std::exchange(*target, *target | value);
}
