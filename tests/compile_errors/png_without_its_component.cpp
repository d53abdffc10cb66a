// error: write_png needs libpng; link fluidpde::png
#include <fluidpde/fluidpde.hpp>

namespace fp = fluidpde;

int main() { fp::write_png("field.png", fp::Field(fp::Grid<2>({.cells = {8, 8}}))); }
