// Multigrid, against hypre's PFMG and AMReX's MLMG.
#include <omp.h>

#include <cmath>
#include <fluidpde/fluidpde.hpp>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include "contest.hpp"
#include "peers/peers.hpp"
#include "poisson.hpp"

namespace bench {
namespace {

// One rank for each of our threads. The options keep Open MPI to shared memory and the loopback interface.
Result solve_with_hypre(const Problem& problem) {
  const std::string driver = BENCH_HYPRE;
  if (driver.empty()) throw std::runtime_error("not installed");
  return solve_with_driver("env -u OMP_PROC_BIND OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 '" BENCH_MPIEXEC
                           "' --allow-run-as-root -q --use-hwthread-cpus --bind-to hwthread --mca pml ob1 "
                           "--mca btl self,vader --mca oob_tcp_if_include lo -n " +
                               std::to_string(omp_get_max_threads()) + " '" + driver + "'",
                           problem);
}

Result solve_with_amrex(const Problem& problem) {
  const std::string folder = BENCH_AMREX_FOLDER;
  if (folder.empty()) throw std::runtime_error("not installed");
  if (std::pow(odd_factor(problem.n), problem.dim) > 1e5)
    throw std::runtime_error("not run, because it cannot coarsen this size");
  return solve_with_driver("'" + folder + "/amrex_" + std::to_string(problem.dim) + "d_driver'", problem);
}

template <int Dim>
void enter_multigrid(const std::string& name, std::initializer_list<int> sizes) {
  for (const int n : sizes) {
    const Work work = work_on_cube("multigrid/" + name, Dim, n, !is_large(Dim, n) ? 2 : name == "bubbles" ? 3 : 4);
    enter(work, ours,
          [=] { return solve_with_fluidpde<Dim>(Problem(name, Dim, n), fluidpde::Multigrid{.tolerance = tolerance}); });
    enter(work, "hypre", [=] { return solve_with_hypre(Problem(name, Dim, n)); });
    enter(work, "AMReX", [=] { return solve_with_amrex(Problem(name, Dim, n)); });
  }
}

// The peers need most of a minute for each of the largest grids, so not every problem gets them.
const Entries entries([] {
  enter_multigrid<2>("poisson", {64, 1000, 1024, 1531, 4096});
  enter_multigrid<3>("poisson", {32, 100, 128, 173, 256});
  for (const char* name : {"dirichlet", "implicit"}) {
    enter_multigrid<2>(name, {64, 1000, 1024, 1531});
    enter_multigrid<3>(name, {32, 100, 128});
  }
  enter_multigrid<2>("bubbles", {64, 1024});
  enter_multigrid<3>("bubbles", {32, 128, 256});
});

}  // namespace
}  // namespace bench
