// Equations have no clock. A call gives the time, and must when anything depends on it.
#pragma once

#include <optional>

#include "fluidpde/core/error.hpp"
#include "fluidpde/core/real.hpp"

namespace fluidpde::detail {

inline double time_of_call(const std::optional<double>& time, bool needed, const char* owner) {
  if (needed && !time) fail(owner, ": its data vary in time, so this call needs {.time = t}");
  if (time && !is_finite(*time)) fail(owner, ": .time is ", *time, "; it must be finite");
  return time.value_or(0);
}

}  // namespace fluidpde::detail
