// error: ByName
#include <fluidpde/fluidpde.hpp>

namespace fp = fluidpde;

int main() { fp::GaussSeidel solver{20}; }
