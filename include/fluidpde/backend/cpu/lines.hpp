// Tridiagonal lines on the Cpu backend: which of them share a vector, and which a thread.
//
// The choice of lanes depends only on the sizes. Threads take whole vectors, so their number changes no bit.
#pragma once

#include <atomic>
#include <memory>

#include "fluidpde/backend/cpu.hpp"
#include "fluidpde/backend/cpu/lines_lanes.hpp"
#include "fluidpde/backend/cpu/lines_pieces.hpp"
#include "fluidpde/backend/lines_chain.hpp"
#include "fluidpde/backend/lines_eliminate.hpp"
#include "fluidpde/backend/lines_substitute.hpp"

namespace fluidpde::detail {

template <ThreadPolicy Threads, VectorPolicy Vectors>
struct Lines<BasicCpu<Threads, Vectors>> {
  using Host = BasicCpu<Threads, Vectors>;

  static LineLayout layout(Index n, bool cyclic) { return layout_in_pieces(n, cyclic); }

  static void factor(const Host& cpu, const ChainFactoring& chain) {
    const LineLayout& layout = chain.factors.layout;
    PieceFactoring pieces(chain);
    all_of(team(cpu, layout.n, layout.groups),
           [&](int rank, int size, bool& /*good*/) { pieces.factor<Threads, Vectors>(rank, size); });
  }

  template <Precision Real>
  static Findings factor(const Host& cpu, const Diagonals<Real>& a, const LineFactors& factors, Findings* /*flag*/) {
    std::atomic<Findings> all = 0;
    all_of(team(cpu, a.n * a.matrices, a.matrices), [&](int rank, int size, bool& /*good*/) {
      Findings mine = 0;
      for (Index k = share_start(a.matrices, rank, size); k < share_start(a.matrices, rank + 1, size); ++k)
        mine |= a.factor(k, factors);
      all.fetch_or(mine, std::memory_order_relaxed);
    });
    return all;
  }

  template <Precision Real>
  static void solve_unchecked(const Host& cpu, const Substitution<Real>& job) {
    solve_each(cpu, job);
  }

  // Solves in place. Returns whether every value was finite.
  template <Precision Real>
  static bool solve(const Host& cpu, const Substitution<Real>& job, Findings* /*flag*/) {
    const Index n = job.factors.layout.n;
    const bool across = job.matrices == 1 && fill_lanes(job.systems, n);
    if (!across) return solve_each(cpu, job);
    const auto kernel = Vectors::template select<LaneSubstitution<Real>>();
    const Index vectors = ceil_div(job.systems, lanes);
    return all_of(team(cpu, n * job.systems, vectors), [&](int rank, int size, bool& finite) {
      const Index end = lanes * share_start(vectors, rank + 1, size);
      for (Index s = lanes * share_start(vectors, rank, size); s < end; s += lanes)
        kernel({job.factors, job.b + s * n, job.x + s * n, job.systems - s, true, job.task, nullptr, finite});
    });
  }

  // Whether to put one system in each lane. A few long ones are better cut into pieces, which also feeds the threads.
  static bool fill_lanes(Index systems, Index n) { return systems >= (n <= 16384 ? lanes / 2 : 8 * lanes); }

  // Factors and solves one system per matrix, keeping no factors. Returns false for any trouble.
  template <Precision Real>
  static bool solve_once(const Host& cpu, const Diagonals<Real>& a, Real* b) {
    const auto kernel = Vectors::template select<LaneElimination<Real>>();
    const Index vectors = ceil_div(a.matrices, lanes), per_thread = LaneElimination<Real>::scratch_doubles(a.n);
    const int wanted = team(cpu, 4 * a.n * a.matrices, vectors);  // a row costs about four substituted ones
    const auto bytes = static_cast<std::size_t>(per_thread * wanted) * sizeof(double);
    const std::unique_ptr<void, void (*)(void*)> scratch(allocate_host(bytes), release_host);
    return all_of(wanted, [&](int rank, int size, bool& solved) {
      const Index end = share_start(vectors, rank + 1, size);
      for (Index k = share_start(vectors, rank, size); k < end && solved; ++k)
        kernel({a, b, k * lanes, static_cast<double*>(scratch.get()) + rank * per_thread, solved});
    });
  }

 private:
  static constexpr Index lanes = LineLayout::lanes;

  static int team(const Host& cpu, Index cells, Index tasks) {
    return tasks > 1 ? static_cast<int>(smaller<Index>(cpu.team_for(cells), tasks)) : 1;
  }

  // Calls work(rank, size, good) on a team, and returns whether no thread cleared `good`. Going through a pointer
  // compiles the work once, and the parallel region once.
  template <std::invocable<int, int, bool&> Work>
  static bool all_of(int wanted, const Work& work) {
    return all_of(wanted, &work, [](const void* erased, int rank, int size, bool& good) {
      (*static_cast<const Work*>(erased))(rank, size, good);
    });
  }

  FLUIDPDE_NOINLINE static bool all_of(int wanted, const void* work, void (*call)(const void*, int, int, bool&)) {
    std::atomic<bool> all = true;
    Threads::run(wanted, [&](int rank, int size) {
      bool good = true;
      call(work, rank, size, good);
      if (!good) all.store(false, std::memory_order_relaxed);
    });
    return all;
  }

  // Threads share out the systems if there are enough, and otherwise the pieces of each.
  template <Precision Real>
  static bool solve_each(const Host& cpu, const Substitution<Real>& job) {
    const LineLayout& layout = job.factors.layout;
    const Index groups = job.amplifies ? 0 : layout.groups;
    const int by_piece = team(cpu, layout.n, groups), by_system = team(cpu, layout.n * job.systems, job.systems);
    const bool together = by_piece > 1 && job.systems < 4 * by_system;
    const auto pieces_of = [&](Index s) {
      return PieceSolve<Real>(job.factors.of(s % job.matrices), job.b + s * layout.n, job.x + s * layout.n);
    };
    if (together) {
      bool all = true;
      for (Index s = 0; s < job.systems; ++s) {
        PieceSolve<Real> pieces = pieces_of(s);
        all &= all_of(by_piece, [&](int rank, int size, bool& finite) {
          finite = pieces.template solve<Threads, Vectors>(rank, size, job.task);
        });
      }
      return all;
    }
    return all_of(by_system, [&](int rank, int size, bool& finite) {
      const Index end = share_start(job.systems, rank + 1, size);
      for (Index s = share_start(job.systems, rank, size); s < end; ++s) {
        if (groups > 0)
          finite &= pieces_of(s).template solve<Threads, Vectors>(0, 1, job.task);
        else
          finite &= job.solve(s);
      }
    });
  }
};

}  // namespace fluidpde::detail
