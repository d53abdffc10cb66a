// error: a function of one coordinate per axis
#include <fluidpde/fluidpde.hpp>

namespace fp = fluidpde;

int main() {
  fp::Field T(fp::Grid<2>({.cells = {8, 8}}), [](double x) { return x; });
}
