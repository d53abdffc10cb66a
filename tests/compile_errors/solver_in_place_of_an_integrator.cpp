// error: Diffusion takes an integrator; a solver goes inside one
#include <fluidpde/fluidpde.hpp>

int main() { const fluidpde::Diffusion heat(fluidpde::Grid<2>({.cells = {4, 4}}), {}, fluidpde::Multigrid{}); }
