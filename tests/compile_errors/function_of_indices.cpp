// error: a function is given coordinates, not indices
#include <fluidpde/fluidpde.hpp>

int main() {
  const fluidpde::Field u(fluidpde::Grid<1>({.cells = 4}), [](int i) { return i; });
}
