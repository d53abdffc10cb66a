// AMReX's MLMG with OpenMP, on MLPoisson or MLABecLaplacian. It is compiled once per dimension.
// MLMG stops on the max norm, so it is timed at the fewest cycles that pass the checker.
#include <AMReX_Config.H>
// The conda-forge build enables SIMD types that need the separate vir-simd headers. The linear
// solvers do not use those types.
#undef AMREX_USE_SIMD

#include <AMReX.H>
#include <AMReX_MLABecLaplacian.H>
#include <AMReX_MLMG.H>
#include <AMReX_MLPoisson.H>
#include <AMReX_ParmParse.H>

#include <algorithm>
#include <memory>
#include <vector>

#include "peers/driver.hpp"

namespace {

using amrex::MultiFab;
using bench::Cell;
using bench::Problem;

constexpr int dim = AMREX_SPACEDIM;
constexpr int max_iterations = 200;

bool is_poisson(const Problem& problem) { return problem.constant_coefficient() && problem.shift() == 0; }

// The fastest settings found for each problem, on two Zen 5 cores. One box and two smoothing sweeps were always best.
struct Settings {
  int f_cycles;                // how many of the first cycles are F-cycles
  amrex::BottomSolver bottom;  // on the coarsest level
  double bottom_tolerance;
  int coarsest;  // the fewest cells per side
  int tile;      // across y and z

  explicit Settings(const Problem& problem) {
    // Across the jumps in `bubbles`, MLMG stalls unless its coarsest grid resolves the bubbles.
    const bool jumps = !problem.constant_coefficient();
    const bool large_bottom = bench::odd_factor(problem.n) > 16, small = problem.cells() <= 32768;
    f_cycles = jumps ? max_iterations : 0;
    bottom = jumps && (large_bottom || small) ? amrex::BottomSolver::bicgstab : amrex::BottomSolver::cg;
    bottom_tolerance = !jumps || small ? 1e-2 : large_bottom ? 1e-4 : 1e-1;
    coarsest = jumps && problem.n > 32 ? 16 : 8;
    tile = problem.dim == 2 ? 32 : std::clamp(problem.n / 4, 8, 32);
  }
};

template <class Function>
void fill(MultiFab& field, Function function) {
  for (amrex::MFIter box(field); box.isValid(); ++box) {
    const auto values = field.array(box);
    amrex::LoopOnCpu(box.validbox(), [&](int i, int j, int k) { values(i, j, k) = function(Cell{i, j, k}); });
  }
}

struct System {
  const Problem& problem;
  amrex::Geometry geometry;
  amrex::BoxArray boxes;
  amrex::DistributionMapping owners;
  MultiFab rhs, solution;

  explicit System(const Problem& p) : problem(p) {
    const amrex::Box domain(amrex::IntVect(0), amrex::IntVect(p.n - 1));
    const amrex::RealBox unit({AMREX_D_DECL(0., 0., 0.)}, {AMREX_D_DECL(1., 1., 1.)});
    geometry.define(domain, unit, amrex::CoordSys::cartesian, {AMREX_D_DECL(0, 0, 0)});
    boxes.define(domain);
    owners.define(boxes);
    rhs.define(boxes, owners, 1, 0);
    solution.define(boxes, owners, 1, 1);
    solution.setVal(0.0);
    // AMReX's Poisson solvers take +lap u, whereas MLABecLaplacian takes a u - div(b grad u).
    const double sign = is_poisson(p) ? -1.0 : 1.0;
    fill(rhs, [&](Cell c) { return sign * p.rhs(c); });
  }

  template <class Solve>
  double time_from_zero(Solve solve) {
    solution.setVal(0.0);
    return bench::seconds(solve);
  }

  double residual() const {
    std::vector<double> u(problem.cells());
    for (amrex::MFIter box(solution); box.isValid(); ++box) {
      const auto values = solution.const_array(box);
      amrex::LoopOnCpu(box.validbox(), [&](int i, int j, int k) { u[problem.index({i, j, k})] = values(i, j, k); });
    }
    return problem.residual(u.data());
  }
};

// Adds the time spent inside AMReX to setup_s; evaluating the coefficients is not counted.
std::unique_ptr<amrex::MLLinOp> make_operator(System& system, const Settings& settings, double& setup_s) {
  const Problem& problem = system.problem;
  amrex::Array<MultiFab, dim> faces;
  if (!problem.constant_coefficient())
    for (int axis = 0; axis < dim; ++axis) {
      const auto staggered = amrex::convert(system.boxes, amrex::IntVect::TheDimensionVector(axis));
      faces[axis].define(staggered, system.owners, 1, 0);
      fill(faces[axis], [&](Cell c) {
        return problem.inside(c, axis) ? problem.face_coefficient(c, axis, -1)
                                       : problem.face_coefficient(Problem::neighbour(c, axis, -1), axis, +1);
      });
    }

  int coarsenings = 0;
  while ((problem.n >> (coarsenings + 1)) >= settings.coarsest) ++coarsenings;
  const auto info = amrex::LPInfo().setMetricTerm(false).setMaxCoarseningLevel(coarsenings);

  const auto create = [&]<class Operator>(std::unique_ptr<Operator> op) {
    op->define({system.geometry}, {system.boxes}, {system.owners}, info);
    amrex::Array<amrex::LinOpBCType, dim> walls;
    walls.fill(problem.dirichlet() ? amrex::LinOpBCType::Dirichlet : amrex::LinOpBCType::Neumann);
    op->setMaxOrder(2);  // ghost = -interior
    op->setDomainBC(walls, walls);
    op->setLevelBC(0, nullptr);
    return op;
  };

  std::unique_ptr<amrex::MLLinOp> op;
  setup_s += bench::seconds([&] {
    if (is_poisson(problem)) {
      op = create(std::make_unique<amrex::MLPoisson>());
      return;
    }
    auto general = create(std::make_unique<amrex::MLABecLaplacian>());
    general->setScalars(problem.shift(), 1.0);
    general->setACoeffs(0, problem.singular() ? 0.0 : 1.0);
    if (problem.constant_coefficient())
      general->setBCoeffs(0, 1.0);
    else
      general->setBCoeffs(0, amrex::GetArrOfConstPtrs(faces));
    op = std::move(general);
  });
  return op;
}

void configure(amrex::MLMG& mlmg, const Settings& settings) {
  mlmg.setVerbose(0);
  mlmg.setThrowException(true);
  mlmg.setPreSmooth(2);
  mlmg.setPostSmooth(2);
  mlmg.setMaxFmgIter(settings.f_cycles);
  mlmg.setBottomSolver(settings.bottom);
  mlmg.setBottomTolerance(settings.bottom_tolerance);
  mlmg.setBottomMaxIter(1000);
}

void run_mlmg(System& system, amrex::MLMG& mlmg, bench::Result& result) {
  const auto run_cycles = [&](int cycles, double max_norm_tolerance) {
    mlmg.setFixedIter(cycles);
    return system.time_from_zero([&] { mlmg.solve({&system.solution}, {&system.rhs}, max_norm_tolerance, 0.0); });
  };
  // MLMG builds its hierarchy during the first solve: count that as set-up.
  const double cold = run_cycles(1, 0.0), warm = run_cycles(1, 0.0);
  result.setup_seconds += std::max(0.0, cold - warm);

  run_cycles(max_iterations, bench::tolerance);
  result.peak_bytes = bench::peak_resident_bytes();

  // Estimate the cycle count from the convergence rate, then settle it with the checker.
  const int taken = mlmg.getNumIters();
  const double reached = system.residual();
  const double estimate = taken * std::log(bench::tolerance) / std::log(reached);
  int cycles = reached < 1 ? std::ceil(std::min<double>(estimate, max_iterations)) : max_iterations;
  const auto passes_after = [&](int count) {
    if (count == taken) return reached <= bench::tolerance;
    run_cycles(count, 0.0);
    return system.residual() <= bench::tolerance;
  };
  if (passes_after(cycles)) {
    while (cycles > 1 && passes_after(cycles - 1)) --cycles;
  } else {
    const int limit = std::min(cycles + 8, max_iterations);
    while (cycles < limit && !passes_after(++cycles)) {
    }
  }

  result.seconds = bench::best_time([&] { return run_cycles(cycles, 0.0); });
  result.iterations = cycles;
  bench::require_converged(system.residual());
}

// Keeps AMReX initialised and quiet, with its profiler off.
struct Runtime {
  explicit Runtime(int tile) {
    using namespace amrex;  // for MPI_COMM_WORLD in a build without MPI
    int argc = 0;
    char** argv = nullptr;
    amrex::Initialize(argc, argv, false, MPI_COMM_WORLD, [tile] {
      amrex::ParmParse inputs;
      inputs.add("amrex.verbose", 0);
      inputs.add("amrex.signal_handling", 0);
      inputs.add("tiny_profiler.enabled", 0);
      inputs.add("tiny_profiler.memprof_enabled", 0);
      inputs.addarr("fabarray.mfiter_tile_size", std::vector{AMREX_D_DECL(1 << 20, tile, tile)});
    });
  }
  ~Runtime() { amrex::Finalize(); }
};

bench::Result solve(const Problem& problem) {
  if (problem.dim != dim) throw std::invalid_argument("this build is for the other dimension");
  const Settings settings(problem);
  const Runtime runtime(settings.tile);
  System system(problem);
  bench::Result result;
  const auto op = make_operator(system, settings, result.setup_seconds);
  amrex::MLMG mlmg(*op);
  configure(mlmg, settings);
  run_mlmg(system, mlmg, result);
  return result;
}

}  // namespace

int main(int argc, char** argv) { return bench::driver_main(argc, argv, solve); }
