// Links files built with and without the optional parts. If a macro changed the body of a shared inline function, the
// linker would keep one version for both, and in one link order a file would use the wrong number of threads.
#include <cstdio>
#include <filesystem>
#include <iterator>

bool step_with_nothing();
bool step_with_everything();

namespace {

void report(bool right) {
  const std::filesystem::directory_iterator threads("/proc/self/task");
  std::printf("%s on %td;", right ? "right" : "wrong", std::distance(begin(threads), end(threads)));
}

}  // namespace

int main() {
  report(step_with_nothing());
  report(step_with_everything());
}
