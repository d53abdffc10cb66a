// error: use RedBlackGaussSeidel
#define FLUIDPDE_CUDA_EMULATOR
#include <fluidpde/fluidpde.hpp>

namespace fp = fluidpde;

int main() {
  fp::Grid<1, float, fp::Cuda> grid({.cells = {8}});
  fp::Field p(grid);
  fp::Poisson(grid, {}, fp::GaussSeidel{}).solve(p, 0.0);
}
