// Host memory for large arrays: on cache lines, on huge pages, and refused at once when it cannot be had.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <utility>

#if defined(__linux__)
#include <sys/mman.h>
#endif

#include "fluidpde/core/error.hpp"
#include "fluidpde/core/vec.hpp"

namespace fluidpde::detail {

inline constexpr std::size_t cache_line = 64;

// Linux grants memory that it does not have, and kills the process that then touches it.
inline double obtainable_bytes() {
  double kibibytes = 0;
  if (std::FILE* file = std::fopen("/proc/meminfo", "r")) {
    char line[128];
    while (std::fgets(line, sizeof line, file) != nullptr)
      if (std::strncmp(line, "MemAvailable:", 13) == 0 || std::strncmp(line, "SwapFree:", 9) == 0)
        kibibytes += std::strtod(std::strchr(line, ':') + 1, nullptr);
    std::fclose(file);
  }
  return kibibytes > 0 ? 1024 * kibibytes : std::numeric_limits<double>::max();
}

// The memory is not touched. The address of the whole block is kept just before the part that is returned.
FLUIDPDE_COLD inline void* allocate_host(std::size_t bytes) {
  constexpr std::size_t huge_page = 2U << 20U, worth_asking = 256U << 20U, colours = 61;
  const bool huge = bytes >= huge_page;
  const std::size_t whole = bytes + (huge ? huge_page + (colours + 1) * cache_line : 2 * cache_line);
  const bool obtainable = bytes < worth_asking || static_cast<double>(bytes) < obtainable_bytes();
  auto* block = static_cast<std::byte*>(obtainable ? ::operator new(whole, std::nothrow) : nullptr);
  if (block == nullptr)
    fail("cannot allocate ", bytes, " bytes (", static_cast<double>(bytes) / 0x1p30,
         " GiB) of host memory; use fewer cells, or float");

  const auto address = reinterpret_cast<std::uintptr_t>(block);
  const std::size_t alignment = huge ? huge_page : cache_line;
  std::byte* start = block + (alignment - address % alignment) % alignment;
#if defined(__linux__)
  if (huge) madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
  // Arrays that all began on a huge page would meet in the same cache sets.
  start += cache_line * (1 + (huge ? address / huge_page * 17 % colours : 0));
  std::memcpy(start - sizeof block, &block, sizeof block);
  return start;
}

inline void release_host(void* start) noexcept {
  void* block = nullptr;
  std::memcpy(&block, static_cast<std::byte*>(start) - sizeof block, sizeof block);
  ::operator delete(block);
}

// Memory that is never touched until it is used, so that a generous reserve costs nothing. A copy has its own.
class Scratch {
 public:
  Scratch() = default;
  Scratch(const Scratch& other) { at_least(other.bytes_); }
  Scratch(Scratch&&) noexcept = default;
  Scratch& operator=(Scratch other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Scratch() = default;

  std::byte* at_least(Index bytes) {
    if (bytes > bytes_ || !memory_) {
      memory_.reset(static_cast<std::byte*>(allocate_host(static_cast<std::size_t>(bytes))));
      bytes_ = bytes;
    }
    return memory_.get();
  }

 private:
  struct Release {
    void operator()(std::byte* start) const noexcept { release_host(start); }
  };
  std::unique_ptr<std::byte, Release> memory_;
  Index bytes_ = 0;
};

}  // namespace fluidpde::detail
