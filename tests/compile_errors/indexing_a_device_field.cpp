// error: the host cannot index a device field
#define FLUIDPDE_CUDA_EMULATOR
#include <fluidpde/fluidpde.hpp>

namespace fp = fluidpde;

int main() {
  fp::Field T(fp::Grid<2, float, fp::Cuda>({.cells = {8, 8}}));
  T(1, 2) = 3;
}
