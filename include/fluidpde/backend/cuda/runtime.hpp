// Checked calls into the CUDA runtime. Kernels start through cudaLaunchKernelEx, so the tests' emulator runs them as
// they are.
#pragma once

#include <cuda_runtime.h>

#include "fluidpde/core/error.hpp"
#include "fluidpde/core/real.hpp"
#include "fluidpde/core/vec.hpp"

namespace fluidpde::detail {

inline void check_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // or the caller's next check would find it again
  if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver)
    fail("Cuda: no usable CUDA device (", cudaGetErrorString(status),
         "); run on a machine with an NVIDIA GPU and its driver, or use the Cpu backend");
  fail("Cuda: ", call, " failed: ", cudaGetErrorString(status));
}

inline constexpr int cuda_block = 256;

// Enough blocks for `items` threads, up to a limit. A kernel strides over the rest, so no size exceeds a launch limit.
inline unsigned cuda_blocks(Index items, Index most = Index{1} << 20) {
  return static_cast<unsigned>(larger<Index>(1, smaller(ceil_div(items, cuda_block), most)));
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = threads;
  check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "a kernel launch");
}

}  // namespace fluidpde::detail
