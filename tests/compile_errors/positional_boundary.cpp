// error: ByName
#include <fluidpde/fluidpde.hpp>

namespace fp = fluidpde;

int main() { fp::Boundary<2> boundary = {fp::dirichlet(0.0)}; }
