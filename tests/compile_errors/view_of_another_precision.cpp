// error: values must have the grid's precision
#include <fluidpde/fluidpde.hpp>

namespace fp = fluidpde;

int main() {
  float values[8] = {};
  fp::view(fp::Grid<1>({.cells = {8}}), values);
}
