// Forward Euler in an insulated box, against plain OpenMP loops: many steps in a call, and one.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <fluidpde/fluidpde.hpp>
#include <initializer_list>
#include <numbers>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "contest.hpp"
#include "cube.hpp"
#include "peers/peers.hpp"

namespace bench {
namespace {

namespace fp = fluidpde;

constexpr double r = 0.1;  // D dt / h^2
constexpr int batch = 48;  // steps

// A constant plus one cosine wave, which each step multiplies by a known factor.
template <int Dim, class Real>
std::vector<Real> exact_after(int steps, int n) {
  const int half_waves = n / 8;
  const double angle = std::numbers::pi * half_waves / n;
  std::vector<double> wave(n);
  for (int i = 0; i < n; ++i) wave[i] = std::cos(angle * (i + 0.5));
  const double height = std::pow(1 - 2 * Dim * r * (1 - std::cos(angle)), steps);

  std::vector<Real> values;
  values.reserve(static_cast<std::size_t>(std::pow(n, Dim)));
  for (const double z : Dim == 3 ? wave : std::vector{1.0})
    for (const double y : wave)
      for (const double x : wave) values.push_back(static_cast<Real>(1 + height * x * y * z));
  return values;
}

// Checks the first batch, then times batches. The result is the time of one step.
template <int Dim, class Real, class RunBatch, class Values>
Result check_and_time(int n, RunBatch run_batch, Values values) {
  run_batch();
  const auto close = [](Real a, Real b) { return std::abs(a - b) < (std::is_same_v<Real, float> ? 1e-5 : 1e-12); };
  if (const auto exact = exact_after<Dim, Real>(batch, n);
      !std::equal(exact.begin(), exact.end(), values().begin(), close))
    throw std::runtime_error("the field differs from the exact one");

  const int batches = std::max(1, static_cast<int>(2e5 / std::pow(n, Dim)));
  const auto run = [&] {
    for (int b = 0; b < batches; ++b) run_batch();
  };
  return {.seconds = best_time([&] { return seconds(run); }) / (batches * batch)};
}

template <int Dim, class Real>
Result step_with_fluidpde(int n, bool one_per_call) {
  const auto grid = unit_cube<Dim, Real>(n);
  fp::Field T(grid);
  const std::vector<Real> initial = exact_after<Dim, Real>(0, n);
  T.copy_from(initial);
  fp::Diffusion heat(grid, {.coefficient = 1.0}, fp::ForwardEuler{});
  const double dt = r / n / n;
  const auto run_batch = [&] {
    if (one_per_call)
      for (int s = 0; s < batch; ++s) heat.step(T, dt);
    else
      heat.step(T, dt, {.count = batch});
  };
  return check_and_time<Dim, Real>(n, run_batch, [&] { return T.to_vector(); });
}

template <int Dim, class Real>
Result step_by_hand(int n) {
  std::vector<Real> now = exact_after<Dim, Real>(0, n), next(now.size());
  const auto run_batch = [&] { step_with_loops<Dim>(now, next, n, static_cast<Real>(r), batch); };
  return check_and_time<Dim, Real>(n, run_batch, [&] { return now; });
}

bool fits_in_cache(double bytes) {
  const auto& caches = benchmark::CPUInfo::Get().caches;
  return std::any_of(caches.begin(), caches.end(), [&](const auto& cache) { return bytes <= cache.size; });
}

template <int Dim, class Real>
void enter_steps(std::initializer_list<int> sizes) {
  const std::string precision = std::is_same_v<Real, float> ? "float" : "double";
  for (const bool one_per_call : {false, true})
    for (const int n : sizes) {
      const bool small = fits_in_cache(2 * sizeof(Real) * std::pow(n, Dim));
      const double bar = one_per_call ? (small ? 0.9 : 1) : (small ? 1 : 2.2);
      const Work work = work_on_cube((one_per_call ? "explicit/single/" : "explicit/many/") + precision, Dim, n, bar);
      enter(work, ours, [=] { return step_with_fluidpde<Dim, Real>(n, one_per_call); });
      enter(work, "OpenMP loops", [=] { return step_by_hand<Dim, Real>(n); });
    }
}

const Entries entries([] {
  enter_steps<2, double>({32, 128, 500, 3001, 4096});
  enter_steps<3, double>({32, 64, 201, 256});
  enter_steps<2, float>({500, 4096});
  enter_steps<3, float>({64, 256});
});

}  // namespace
}  // namespace bench
