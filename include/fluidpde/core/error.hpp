// The one exception that the library throws. Its message names the value, the limit and the way out.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

#include "fluidpde/core/macros.hpp"

namespace fluidpde {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

template <class... Parts>
FLUIDPDE_COLD std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

template <class... Parts>
[[noreturn]] FLUIDPDE_COLD void fail(Parts... parts) {
  throw Error(text(parts...));
}

}  // namespace detail
}  // namespace fluidpde
