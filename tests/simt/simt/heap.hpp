// Allocations in device memory. Every byte that a program has not written is 0xff, so it reads as NaN.
#pragma once

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#endif

#include <bit>
#include <cstddef>
#include <cstring>
#include <deque>
#include <functional>
#include <iterator>
#include <map>

#include "arena.hpp"
#include "hooks.hpp"

namespace simt {

inline constexpr unsigned char unwritten = 0xff;

// An allocation lies between two guard zones, in a slot whose size is a power of two.
class Heap {
 public:
  // Null if there is no room.
  void* allocate(std::size_t bytes) {
    std::byte* slot = bytes < Arena::size ? take_slot(slot_size(bytes)) : nullptr;
    if (slot == nullptr) return nullptr;
    const DeviceAccess access;
    unpoison(slot, guard + bytes + guard);
    std::memset(slot, unwritten, guard + bytes + guard);
    poison(slot, slot_size(bytes));
    unpoison(slot + guard, bytes);
    live_[slot + guard] = bytes;
    return slot + guard;
  }

  // False if no allocation starts there.
  bool release(void* pointer) {
    const auto entry = live_.extract(static_cast<std::byte*>(pointer));
    if (entry.empty()) return false;
    const std::size_t bytes = entry.mapped();
    std::byte* slot = entry.key() - guard;
    const DeviceAccess access;
    unpoison(slot, guard + bytes + guard);
    if (!untouched(slot) || !untouched(slot + guard + bytes)) fail("a kernel wrote outside an allocation");
    std::memset(slot + guard, unwritten, bytes);
    poison(slot, slot_size(bytes));
    free_[slot_size(bytes)].push_back(slot);
    return true;
  }

  // Whether the whole range lies within one allocation.
  bool holds(const void* pointer, std::size_t bytes) const {
    const auto* first = static_cast<const std::byte*>(pointer);
    const auto after = live_.upper_bound(first);
    if (!arena.contains(pointer) || after == live_.begin()) return false;
    const auto [start, size] = *std::prev(after);
    return bytes <= size && static_cast<std::size_t>(first - start) <= size - bytes;
  }

 private:
  static constexpr std::size_t guard = 2048;
  static constexpr std::size_t quarantine = std::size_t{1} << 20;  // per slot size, so that a use after free shows

  static std::size_t slot_size(std::size_t bytes) { return std::bit_ceil(guard + bytes + guard); }

  static bool untouched(const std::byte* zone) {
    return *zone == std::byte{unwritten} && std::memcmp(zone, zone + 1, guard - 1) == 0;
  }

  std::byte* take_slot(std::size_t size) {
    std::deque<std::byte*>& freed = free_[size];
    if (freed.size() * size <= quarantine) return arena.grow(size);
    std::byte* oldest = freed.front();
    freed.pop_front();
    return oldest;
  }

#if defined(__SANITIZE_ADDRESS__)
  static constexpr auto poison = __asan_poison_memory_region, unpoison = __asan_unpoison_memory_region;
#else
  static void poison(const void* /*start*/, std::size_t /*bytes*/) {}
  static constexpr auto unpoison = poison;
#endif

  std::map<std::byte*, std::size_t, std::less<>> live_;
  std::map<std::size_t, std::deque<std::byte*>> free_;
};

inline Heap heap;

}  // namespace simt
