// Tridiagonal lines on the Cuda backend, one thread to a line.
#pragma once

#include <concepts>

#include "fluidpde/backend/cuda/runtime.hpp"
#include "fluidpde/backend/lines_chain.hpp"
#include "fluidpde/backend/lines_eliminate.hpp"
#include "fluidpde/backend/lines_substitute.hpp"

namespace fluidpde {

class Cuda;

namespace detail {

template <std::same_as<ChainFactoring> Job>
__global__ void factor_chain(Job chain) {
  chain.finish(chain.start());
}

template <Precision Real>
__global__ void factor_lines(Diagonals<Real> a, LineFactors factors, Findings* flag) {
  Findings findings = 0;
  for (Index k = Index{blockIdx.x} * blockDim.x + threadIdx.x; k < a.matrices; k += Index{gridDim.x} * blockDim.x)
    findings |= a.factor(k, factors);
  if (findings != 0) atomicOr(flag, findings);
}

template <Precision Real>
__global__ void solve_lines(Substitution<Real> job, Findings* flag) {
  for (Index s = Index{blockIdx.x} * blockDim.x + threadIdx.x; s < job.systems; s += Index{gridDim.x} * blockDim.x)
    if (!job.solve(s) && flag != nullptr) atomicOr(flag, Findings{found_hazard});
}

// Cuda is matched by a constraint, so that this file may come before or after its definition.
template <Backend Device>
requires std::same_as<Device, Cuda>
struct Lines<Device> {
  static LineLayout layout(Index n, bool cyclic) { return {n, cyclic}; }

  static void factor(const Device& /*cuda*/, const ChainFactoring& chain) {
    launch(factor_chain<ChainFactoring>, 1, 1, chain);
  }

  // `flag` is a word of device memory. Reading it waits for the kernel.
  template <Precision Real>
  static Findings factor(const Device& cuda, const Diagonals<Real>& a, const LineFactors& factors, Findings* flag) {
    clear(flag);
    launch(factor_lines<Real>, blocks(a.matrices), warp, a, factors, flag);
    return read(cuda, flag);
  }

  template <Precision Real>
  static void solve_unchecked(const Device& /*cuda*/, const Substitution<Real>& job) {
    launch(solve_lines<Real>, blocks(job.systems), warp, job, static_cast<Findings*>(nullptr));
  }

  template <Precision Real>
  static bool solve(const Device& cuda, const Substitution<Real>& job, Findings* flag) {
    clear(flag);
    launch(solve_lines<Real>, blocks(job.systems), warp, job, flag);
    return read(cuda, flag) == 0;
  }

 private:
  // Blocks of one warp spread a few thousand lines over every multiprocessor.
  static constexpr unsigned warp = 32;
  static unsigned blocks(Index lines) { return static_cast<unsigned>(smaller(ceil_div(lines, warp), Index{1} << 20)); }

  static void clear(Findings* flag) { check_cuda(cudaMemsetAsync(flag, 0, sizeof *flag), "cudaMemsetAsync"); }
  static Findings read(const Device& cuda, const Findings* flag) {
    Findings findings = 0;
    cuda.download(&findings, flag, sizeof findings);
    return findings;
  }
};

}  // namespace detail
}  // namespace fluidpde
