// Takes a step, and prints which optional parts it was built with.
#include <cstdio>

#include "diffuse.hpp"

int main() {
  const auto T = diffused_ramp<fluidpde::Cpu>();
  std::printf("%s", is_right(T) ? "right" : "wrong");
#if defined(_OPENMP)
  std::printf(" openmp");
#endif
#if defined(FLUIDPDE_WITH_PNG)
  fluidpde::write_png("ramp.png", T);
  std::printf(" png");
#endif
}
