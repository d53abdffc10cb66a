// error: Thomas solves one-dimensional problems only
#include <fluidpde/fluidpde.hpp>

namespace fp = fluidpde;

int main() { fp::Poisson poisson(fp::Grid<2>({.cells = {8, 8}}), {}, fp::Thomas{}); }
