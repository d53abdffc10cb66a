// Counts allocations, by replacing operator new for the whole program.
#pragma once

#include <cstdint>

namespace testing {

// So far, on the host and on the emulated device.
std::int64_t allocations();

}  // namespace testing
