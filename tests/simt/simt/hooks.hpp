// What a test can set and observe in the emulator.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace simt {

inline bool reversed = std::getenv("SIMT_REVERSED") != nullptr;  // the order of blocks, warps and lanes
inline bool device_present = true;     // false makes every call fail as it does with no driver
inline bool fail_next_launch = false;  // true makes one launch fail, and is then cleared

inline std::int64_t waits = 0;  // device-to-host copies and synchronisations
inline std::int64_t launches = 0;
inline std::int64_t mallocs = 0;

// For faults that a GPU would answer with a hang or with wrong data, not with an error code.
[[noreturn]] inline void fail(const char* why) {
  std::fprintf(stderr, "simt: %s\n", why);
  std::abort();
}

}  // namespace simt
