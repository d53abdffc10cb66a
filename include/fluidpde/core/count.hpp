// A count in an options struct. Braces forbid narrowing, so a plain integer member would refuse a std::size_t.
#pragma once

#include <concepts>

#include "fluidpde/core/vec.hpp"

namespace fluidpde {

class Count {
 public:
  template <std::integral I>
  constexpr Count(I value) : value_(static_cast<Index>(value)) {}
  constexpr operator Index() const { return value_; }

 private:
  Index value_;
};

}  // namespace fluidpde
