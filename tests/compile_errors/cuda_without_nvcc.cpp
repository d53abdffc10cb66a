// error: the Cuda backend needs a file that nvcc compiles
#include <fluidpde/fluidpde.hpp>

namespace fp = fluidpde;

int main() { fp::Grid<2, float, fp::Cuda> grid({.cells = {8, 8}}); }
