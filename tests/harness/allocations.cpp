#include "harness/allocations.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

#include "simt/simt/hooks.hpp"

namespace {
std::atomic<std::int64_t> count = 0;
}

std::int64_t testing::allocations() { return count + simt::mallocs; }

// Each form is replaced with its partner, or AddressSanitizer would see them mismatched.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++count;
  return std::malloc(bytes > 0 ? bytes : 1);
}
void* operator new(std::size_t bytes) {
  if (void* start = operator new(bytes, std::nothrow)) return start;
  throw std::bad_alloc();
}
void operator delete(void* start) noexcept { std::free(start); }
void operator delete(void* start, std::size_t /*bytes*/) noexcept { std::free(start); }
void operator delete(void* start, const std::nothrow_t& /*tag*/) noexcept { std::free(start); }
