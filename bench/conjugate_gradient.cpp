// Plain conjugate gradients, against Eigen's.
#include <fluidpde/fluidpde.hpp>

#include "contest.hpp"
#include "peers/peers.hpp"
#include "poisson.hpp"

namespace bench {
namespace {

template <int Dim>
void enter_cg(int n) {
  const Work work = work_on_cube("cg/poisson", Dim, n, is_large(Dim, n) ? 3 : 2);
  enter(work, ours, [=] {
    return solve_with_fluidpde<Dim>(Problem("poisson", Dim, n), fluidpde::ConjugateGradient<>{.tolerance = tolerance});
  });
  enter(work, "Eigen", [=] { return solve_with_eigen_cg(Problem("poisson", Dim, n)); });
}

const Entries entries([] {
  enter_cg<2>(64);
  enter_cg<2>(256);
  enter_cg<3>(32);
  enter_cg<3>(100);
});

}  // namespace
}  // namespace bench
