// Symmetric, diagonally dominant tridiagonal systems, against LAPACK shared among OpenMP threads.
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <fluidpde/solver/thomas.hpp>
#include <random>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "contest.hpp"

namespace bench {
namespace {

using fluidpde::Index;
using fluidpde::Thomas;

// Two hundred runs of a small solve are over before the processor has settled, so go on for at least 50 ms.
template <class TimedRun>
double steady_time(TimedRun timed_run) {
  double best = timed_run();
  for (double spent = 0; spent < 0.05;) spent += seconds([&] { best = std::min(best, best_time(timed_run)); });
  return best;
}

// Each system is a backward Euler step with D dt / h^2 between 50 and 150 on each face.
template <class Real>
struct Batch {
  Index systems, matrices, n;
  std::vector<Real> lower, diagonal, upper, b;

  Batch(Index count, bool shared, Index rows)
      : systems(count), matrices(shared ? 1 : count), n(rows), lower(matrices * n), b(systems * n) {
    std::minstd_rand random(1);
    std::uniform_real_distribution<Real> noise(-1, 1);
    for (Real& value : b) value = noise(random);
    diagonal = upper = lower;
    for (Index k = 0; k < matrices * n; ++k) {
      if (k % n < n - 1) upper[k] = lower[k + 1] = 50 * noise(random) - 100;
      diagonal[k] = 1 - lower[k] - upper[k];
    }
  }

  // Each thread restores what it will solve. This is not timed.
  void restore(std::vector<Real>& to, const std::vector<Real>& from, Index stride, Index count) const {
#pragma omp parallel for schedule(static) if (count * n >= 8192)
    for (Index s = 0; s < count; ++s) std::copy_n(&from[s * n], n, &to[s * stride]);
  }

  void check(const std::vector<Real>& x, Index stride) const {
    for (Index s = 0; s < systems; ++s)
      for (Index i = 0; i < n; ++i) {
        const Index k = s % matrices * n + i;
        const Real* u = &x[s * stride + i];
        const Real sum = diagonal[k] * u[0] + (i > 0 ? lower[k] * u[-1] : 0) + (i + 1 < n ? upper[k] * u[1] : 0);
        if (!(std::abs(sum - b[s * n + i]) < (std::is_same_v<Real, float> ? 1e-3 : 1e-12)))
          throw std::runtime_error("the residual is too large");
      }
  }
};

template <class Real>
Result solve_with_fluidpde(const Batch<Real>& batch) {
  std::vector<Real> x = batch.b;
  const auto time = [&](const auto& solve) {
    return steady_time([&] { return batch.restore(x, batch.b, batch.n, batch.systems), seconds(solve); });
  };
  Result result;
  if (batch.matrices > 1) {
    result.seconds =
        time([&] { Thomas::solve(batch.lower, batch.diagonal, batch.upper, x, {.systems = batch.systems}); });
  } else {
    const auto factor = [&] { return Thomas::factor(batch.lower, batch.diagonal, batch.upper); };
    result.setup_seconds = steady_time([&] { return seconds(factor); });
    const auto lu = factor();
    result.seconds = time([&] { lu.solve(x); });
  }
  batch.check(x, batch.n);
  return result;
}

// The _work interfaces skip LAPACKE's scan for NaN.
void pttrf(int n, double* d, double* e) { LAPACKE_dpttrf_work(n, d, e); }
void pttrf(int n, float* d, float* e) { LAPACKE_spttrf_work(n, d, e); }
void pttrs(int n, int columns, const double* d, const double* e, double* b, int stride) {
  LAPACKE_dpttrs_work(LAPACK_COL_MAJOR, n, columns, d, e, b, stride);
}
void pttrs(int n, int columns, const float* d, const float* e, float* b, int stride) {
  LAPACKE_spttrs_work(LAPACK_COL_MAJOR, n, columns, d, e, b, stride);
}

template <class Real>
Result solve_with_lapack(const Batch<Real>& batch) {
  const bool shared = batch.matrices == 1;
  const int n = static_cast<int>(batch.n), stride = n + 8;  // padded, to spare LAPACK any cache conflicts
  const Index columns = shared ? 16 : 1, calls = (batch.systems + columns - 1) / columns;
  std::vector<Real> d(batch.matrices * stride), e(d.size()), x(batch.systems * stride);
  const auto restore_matrices = [&] {
    batch.restore(d, batch.diagonal, stride, batch.matrices), batch.restore(e, batch.upper, stride, batch.matrices);
  };
  const auto call = [&](Index k) {
    const Index at = shared ? 0 : k * stride;
    if (!shared) pttrf(n, &d[at], &e[at]);
    const int count = static_cast<int>(std::min(columns, batch.systems - k * columns));
    pttrs(n, count, &d[at], &e[at], &x[k * columns * stride], stride);
  };
  const auto solve = [&] {
    if (calls == 1) return call(0);
#pragma omp parallel for schedule(static)
    for (Index k = 0; k < calls; ++k) call(k);
  };

  Result result;
  if (shared)
    result.setup_seconds =
        steady_time([&] { return restore_matrices(), seconds([&] { pttrf(n, d.data(), e.data()); }); });
  result.seconds = steady_time([&] {
    if (!shared) restore_matrices();
    batch.restore(x, batch.b, stride, batch.systems);
    return seconds(solve);
  });
  batch.check(x, stride);
  return result;
}

template <class Real>
void enter_batch(bool shared, Index systems, Index n, double bar) {
  const std::string kind = systems == 1 ? "long" : shared ? "shared" : "distinct";
  const Work work{.name = "tridiagonal/" + kind + (std::is_same_v<Real, float> ? "/float" : "/double"),
                  .size = std::to_string(systems) + "x" + std::to_string(n),
                  .cells = static_cast<double>(systems * n),
                  .bar = bar};
  enter(work, ours, [=] { return solve_with_fluidpde(Batch<Real>(systems, shared, n)); });
  enter(work, shared ? "LAPACK pttrs" : "LAPACK ptsv",
        [=] { return solve_with_lapack(Batch<Real>(systems, shared, n)); });
}

const Entries entries([] {
  for (const Index n : {100, 1000}) enter_batch<double>(true, 1, n, 1);
  for (const Index n : {1'000'000, 3'000'017}) enter_batch<double>(true, 1, n, 2);
  enter_batch<float>(true, 1, 1'000'000, 2);
  for (const bool shared : {true, false}) {
    enter_batch<double>(shared, 64, 100, 2);
    enter_batch<double>(shared, 4096, 1024, 3);
    enter_batch<double>(shared, 5003, 777, 3);
    enter_batch<float>(shared, 4096, 1024, 3);
  }
});

}  // namespace
}  // namespace bench
