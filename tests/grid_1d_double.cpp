// Every solver, since most of the small exact cases are in one dimension.
#include "harness/adapters.hpp"

namespace testing {
namespace {

using G = fp::Grid<1, double, LeanCpu>;

const bool registered =
    register_grid<G, fp::Thomas, fp::Jacobi, fp::GaussSeidel, fp::RedBlackGaussSeidel, fp::ConjugateGradient<>,
                  fp::ConjugateGradient<fp::GaussSeidel>, fp::ConjugateGradient<fp::RedBlackGaussSeidel>,
                  fp::ConjugateGradient<fp::Multigrid>>();

}  // namespace
}  // namespace testing
