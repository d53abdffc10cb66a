// error: the preconditioner must be Jacobi
#include <fluidpde/fluidpde.hpp>

namespace fp = fluidpde;

int main() { fp::ConjugateGradient<fp::Thomas> solver; }
