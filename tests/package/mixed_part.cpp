// Compiled twice for mixed.cpp: with OpenMP and libpng, and with neither.
#include "diffuse.hpp"

#if defined(FLUIDPDE_WITH_PNG)
bool step_with_everything() {
  const auto T = diffused_ramp<fluidpde::Cpu>();
  fluidpde::write_png("ramp.png", T);
  return is_right(T);
}
#else
bool step_with_nothing() { return is_right(diffused_ramp<fluidpde::Cpu>()); }
#endif
