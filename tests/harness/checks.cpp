#include "harness/checks.hpp"

namespace testing {

void check_error(const std::function<void()>& action, const std::string& words, const char* file, int line) {
  std::string message = "(no error)";
  try {
    action();
  } catch (const fluidpde::Error& error) {
    message = error.what();
  }
  INFO(std::string(file), ":", line, ": expected '", words, "' in: ", message);
  CHECK(message.find(words) != std::string::npos);
}

}  // namespace testing
