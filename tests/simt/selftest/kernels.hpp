// Ordinary CUDA kernels. The Bug parameter plants one mistake at a time.
#pragma once

#include <cuda_runtime.h>

namespace selftest {

enum class Bug { none, no_barrier, two_barriers, absent_lane, unwritten_shared, shared_overrun, global_overrun };

inline constexpr unsigned threads = 256;

// Reverses each block's part of `data`, through dynamic shared memory.
template <Bug bug>
__global__ void reverse(double* data) {
  auto* tile = reinterpret_cast<double*>(simt::dynamic_shared.data());
  const unsigned t = threadIdx.x + blockDim.x * threadIdx.y, i = blockIdx.x * threads + t;
  if (bug != Bug::unwritten_shared || t != 0) tile[t] = data[i];
  if (bug == Bug::two_barriers && t < 32) {
    __syncthreads();
  } else if (bug != Bug::no_barrier) {
    __syncthreads();
  }
  data[i] = tile[threads - 1 - t];
}

template <Bug bug>
__global__ void count_up(double* data, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < (bug == Bug::global_overrun ? n + 1 : n)) data[i] = i;
}

__device__ inline double warp_sum(double value) {
  for (unsigned distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(~0U, value, distance);
  return value;
}

template <Bug bug>
__global__ void sum(const double* data, unsigned n, double* total) {
  constexpr unsigned warps = threads / 32;
  __shared__ double partial[warps];
  const unsigned t = threadIdx.x, i = blockIdx.x * threads + t;
  double value = i < n ? data[i] : 0;
  if (bug != Bug::absent_lane || t != 5) value = warp_sum(value);
  if (t % 32 == 0) partial[t / 32] = value;
  if (bug != Bug::no_barrier) __syncthreads();
  if (t >= 32) return;
  value = warp_sum(t < (bug == Bug::shared_overrun ? warps + 1 : warps) ? partial[t] : 0);
  if (t == 0) atomicAdd(total, value);
}

// Only the middle threads meet, so in either order some have already finished as plain calls.
__global__ void swap_middle_pairs(double* data) {
  const unsigned t = threadIdx.x;
  data[t] += 1000;
  if (t >= 40 && t < 48) data[t] = __shfl_xor_sync(0xff00, data[t], 1);
}

}  // namespace selftest
