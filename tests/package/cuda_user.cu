// Takes a step on the device, or says that there is none.
#include <cstdio>

#include "diffuse.hpp"

#if !defined(_OPENMP)
#error "host code in a CUDA file must get OpenMP too"
#endif

int main() {
  try {
    std::printf("%s", is_right(diffused_ramp<fluidpde::Cuda>()) ? "right" : "wrong");
  } catch (const fluidpde::Error& error) {
    std::printf("%s", error.what());
  }
}
