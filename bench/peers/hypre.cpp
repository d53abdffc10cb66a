// hypre's Struct interface: PFMG alone or as the preconditioner of CG, one slab per MPI rank.
// Set-up covers handing the matrix to hypre and building the hierarchy.
#include <HYPRE_struct_ls.h>
#include <mpi.h>

#include <bit>
#include <optional>
#include <vector>

#include "driver.hpp"

namespace {

using bench::Cell;
using bench::Problem;

constexpr int max_iterations = 200;

// The fastest settings found for each problem, on two Zen 5 cores.
struct Settings {
  bool pcg;        // PFMG preconditions CG
  int relax;       // 1: weighted Jacobi, 2: symmetric red-black Gauss-Seidel, 3: plain red-black
  int rap;         // 0: Galerkin coarse operators, 1: 5- or 7-point ones
  int pre, post;   // relaxation sweeps
  bool constant;   // store the off-diagonal entries once, which converges for `dirichlet` only
  bool symmetric;  // store half of the matrix
  int levels;      // 0: no limit

  explicit Settings(const Problem& problem) {
    const bool is_3d = problem.dim == 3, implicit = problem.shift() > 0;
    const bool power_of_two = std::has_single_bit(static_cast<unsigned>(problem.n));
    pcg = !(problem.dirichlet() ? is_3d || power_of_two : implicit && !is_3d);

    const bool galerkin = problem.singular() && (is_3d || !problem.constant_coefficient());
    relax = galerkin ? 1 : pcg ? 2 : 3;
    rap = galerkin ? 0 : 1;
    pre = implicit || (problem.dirichlet() && is_3d) ? 2 : 1;
    post = pcg ? pre : 1;
    constant = problem.dirichlet();
    symmetric = !constant;
    // Coarsening the singular `bubbles` matrix down to one cell leaves the true residual at 1e-7 for n = 1000.
    levels = problem.constant_coefficient() ? 0 : problem.dim * std::ilogb(problem.n);
  }
};

// The time that the slowest rank takes.
template <class Work>
double collective_seconds(Work work) {
  MPI_Barrier(MPI_COMM_WORLD);
  double time = bench::seconds(work);
  MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return time;
}

// This rank's share of the system (h^2 A) x = h^2 f.
class System {
 public:
  HYPRE_StructMatrix matrix;
  HYPRE_StructVector rhs, solution;
  double assembly_s = 0;  // inside hypre only: evaluating the coefficients is not counted

  System(const Problem& problem, const Settings& settings) : problem_(problem) {
    int ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int n = problem.n, last = problem.dim - 1;
    upper_ = {n - 1, n - 1, 0};
    lower_[last] = n * rank_ / ranks;
    upper_[last] = n * (rank_ + 1) / ranks - 1;

    HYPRE_StructGridCreate(MPI_COMM_WORLD, problem.dim, &grid_);
    HYPRE_StructGridSetExtents(grid_, lower_.data(), upper_.data());
    HYPRE_StructGridAssemble(grid_);
    assemble_matrix(settings);

    for (HYPRE_StructVector* vector : {&rhs, &solution}) {
      HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid_, vector);
      HYPRE_StructVectorInitialize(*vector);
    }
    auto values = sample([&](Cell c) { return problem.rhs(c) / problem.inverse_h2(); });
    HYPRE_StructVectorSetBoxValues(rhs, lower_.data(), upper_.data(), values.data());
    HYPRE_StructVectorAssemble(rhs);
    HYPRE_StructVectorAssemble(solution);
  }

  System(const System&) = delete;

  ~System() {
    HYPRE_StructVectorDestroy(solution);
    HYPRE_StructVectorDestroy(rhs);
    HYPRE_StructMatrixDestroy(matrix);
    HYPRE_StructStencilDestroy(stencil_);
    HYPRE_StructGridDestroy(grid_);
  }

  double residual() {
    std::vector<double> u(problem_.cells());
    HYPRE_StructVectorGetBoxValues(solution, lower_.data(), upper_.data(), &u[problem_.index(lower_)]);
    MPI_Allreduce(MPI_IN_PLACE, u.data(), static_cast<int>(u.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    double value = rank_ == 0 ? problem_.residual(u.data()) : 0.0;
    MPI_Bcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return value;
  }

 private:
  template <class Function>
  std::vector<double> sample(Function function) const {
    std::vector<double> values;
    values.reserve(problem_.index(upper_) - problem_.index(lower_) + 1);
    for (int k = lower_[2]; k <= upper_[2]; ++k)
      for (int j = lower_[1]; j <= upper_[1]; ++j)
        for (int i = lower_[0]; i <= upper_[0]; ++i) values.push_back(function(Cell{i, j, k}));
    return values;
  }

  // Entry 0 is the diagonal, then come the lower neighbours, then (if stored) the upper ones.
  void assemble_matrix(const Settings& settings) {
    const int dim = problem_.dim;
    const int entries = 1 + (settings.symmetric ? dim : 2 * dim);
    const auto axis = [&](int entry) { return (entry - 1) % dim; };
    const auto side = [&](int entry) { return entry <= dim ? -1 : +1; };

    std::vector<int> off_diagonal;
    HYPRE_StructStencilCreate(dim, entries, &stencil_);
    for (int entry = 0; entry < entries; ++entry) {
      Cell offset{};
      if (entry > 0) {
        offset[axis(entry)] = side(entry);
        off_diagonal.push_back(entry);
      }
      HYPRE_StructStencilSetElement(stencil_, entry, offset.data());
    }

    assembly_s += collective_seconds([&] {
      HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid_, stencil_, &matrix);
      HYPRE_StructMatrixSetSymmetric(matrix, settings.symmetric);
      if (settings.constant) HYPRE_StructMatrixSetConstantEntries(matrix, entries - 1, off_diagonal.data());
      HYPRE_StructMatrixInitialize(matrix);
    });
    if (settings.constant) {
      std::vector<double> values(entries - 1, -1.0);
      HYPRE_StructMatrixSetConstantValues(matrix, entries - 1, off_diagonal.data(), values.data());
    }
    for (int entry = 0; entry < (settings.constant ? 1 : entries); ++entry) {
      auto values = sample(
          [&](Cell c) { return entry == 0 ? problem_.diagonal(c) : -problem_.coupling(c, axis(entry), side(entry)); });
      assembly_s += collective_seconds(
          [&] { HYPRE_StructMatrixSetBoxValues(matrix, lower_.data(), upper_.data(), 1, &entry, values.data()); });
    }
    assembly_s += collective_seconds([&] { HYPRE_StructMatrixAssemble(matrix); });
  }

  const Problem& problem_;
  int rank_;
  Cell lower_{}, upper_{};
  HYPRE_StructGrid grid_;
  HYPRE_StructStencil stencil_;
};

class Solver {
 public:
  Solver(System& system, const Settings& settings) : system_(system) {
    HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &pfmg_);
    HYPRE_StructPFMGSetRelaxType(pfmg_, settings.relax);
    HYPRE_StructPFMGSetRAPType(pfmg_, settings.rap);
    HYPRE_StructPFMGSetSkipRelax(pfmg_, 1);
    HYPRE_StructPFMGSetNumPreRelax(pfmg_, settings.pre);
    HYPRE_StructPFMGSetNumPostRelax(pfmg_, settings.post);
    HYPRE_StructPFMGSetMaxLevels(pfmg_, settings.levels);
    HYPRE_StructPFMGSetZeroGuess(pfmg_);
    HYPRE_StructPFMGSetMaxIter(pfmg_, settings.pcg ? 1 : max_iterations);
    HYPRE_StructPFMGSetTol(pfmg_, settings.pcg ? 0.0 : bench::tolerance);
    if (settings.pcg) {
      HYPRE_StructPCGCreate(MPI_COMM_WORLD, &pcg_);
      HYPRE_StructPCGSetTwoNorm(pcg_, 1);
      HYPRE_StructPCGSetMaxIter(pcg_, max_iterations);
      HYPRE_StructPCGSetPrecond(pcg_, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, pfmg_);
      HYPRE_StructPCGSetup(pcg_, system.matrix, system.rhs, system.solution);
    } else {
      HYPRE_StructPFMGSetup(pfmg_, system.matrix, system.rhs, system.solution);
    }
  }

  Solver(const Solver&) = delete;

  ~Solver() {
    if (pcg_) HYPRE_StructPCGDestroy(pcg_);
    HYPRE_StructPFMGDestroy(pfmg_);
  }

  // Returns the number of iterations.
  int solve(double tolerance) {
    int iterations;
    if (pcg_) {
      HYPRE_StructPCGSetTol(pcg_, tolerance);
      HYPRE_StructPCGSolve(pcg_, system_.matrix, system_.rhs, system_.solution);
      HYPRE_StructPCGGetNumIterations(pcg_, &iterations);
    } else {
      HYPRE_StructPFMGSetTol(pfmg_, tolerance);
      HYPRE_StructPFMGSolve(pfmg_, system_.matrix, system_.rhs, system_.solution);
      HYPRE_StructPFMGGetNumIterations(pfmg_, &iterations);
    }
    return iterations;
  }

 private:
  System& system_;
  HYPRE_StructSolver pfmg_ = nullptr, pcg_ = nullptr;
};

bench::Result solve(const Problem& problem) {
  const Settings settings(problem);
  System system(problem, settings);
  std::optional<Solver> solver;
  bench::Result result;
  result.setup_seconds = system.assembly_s + collective_seconds([&] { solver.emplace(system, settings); });

  bench::tighten_until_converged([&](double stop) {
    result.seconds = bench::best_time([&] {
      HYPRE_StructVectorSetConstantValues(system.solution, 0.0);
      return collective_seconds([&] { result.iterations = solver->solve(stop); });
    });
    if (result.peak_bytes == 0) {  // before the check gathers its copy of the solution
      result.peak_bytes = bench::peak_resident_bytes();
      MPI_Allreduce(MPI_IN_PLACE, &result.peak_bytes, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    return system.residual();
  });
  return result;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  HYPRE_Init();
  const int status = bench::driver_main(argc, argv, solve, rank == 0);
  HYPRE_Finalize();
  MPI_Finalize();
  return status;
}
