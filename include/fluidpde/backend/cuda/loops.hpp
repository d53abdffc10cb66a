// The device's loops over a box: one thread per cell, x fastest, striding where a box exceeds the launch limits.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

#include "fluidpde/backend/cuda.hpp"
#include "fluidpde/backend/stage.hpp"

namespace fluidpde::detail {

struct LaunchShape {
  dim3 blocks, threads;

  // A block has a power of two of threads, and is as thin as the box is.
  LaunchShape(const Box& box, Index most_blocks) {
    const auto fit = [](Index extent, Index room) {
      return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(smaller(extent, room))));
    };
    const Index rows = fit(box.extent(1) * box.extent(2), 4);
    const Index tx = fit(box.extent(0), cuda_block / rows), ty = fit(box.extent(1), cuda_block / tx);
    const Index tz = fit(box.extent(2), smaller<Index>(cuda_block / (tx * ty), 64));
    const Index bx = smaller(ceil_div(box.extent(0), tx), most_blocks);
    const Index by = smaller(ceil_div(box.extent(1), ty), smaller<Index>(most_blocks / bx, 65535));
    const Index bz = smaller(ceil_div(box.extent(2), tz), smaller<Index>(most_blocks / (bx * by), 65535));
    threads = dim3(static_cast<unsigned>(tx), static_cast<unsigned>(ty), static_cast<unsigned>(tz));
    blocks = dim3(static_cast<unsigned>(bx), static_cast<unsigned>(by), static_cast<unsigned>(bz));
  }
};

template <class Visit>
__device__ FLUIDPDE_INLINE void for_each_of_this_thread(const Box& box, const Visit& visit) {
  const Index3 first{{box.lo[0] + Index{blockIdx.x} * blockDim.x + threadIdx.x,
                      box.lo[1] + Index{blockIdx.y} * blockDim.y + threadIdx.y,
                      box.lo[2] + Index{blockIdx.z} * blockDim.z + threadIdx.z}};
  for (Index k = first[2]; k < box.hi[2]; k += Index{gridDim.z} * blockDim.z)
    for (Index j = first[1]; j < box.hi[1]; j += Index{gridDim.y} * blockDim.y)
      for (Index i = first[0]; i < box.hi[0]; i += Index{gridDim.x} * blockDim.x) visit(Index3{{i, j, k}});
}

template <class F>
__global__ void __launch_bounds__(cuda_block) for_each_kernel(const Box box, const F functor) {
  for_each_of_this_thread(box, functor);
}

template <std::invocable<Index3> F>
void for_each(const Cuda& /*backend*/, const Box& box, const F& functor) {
  if (box.empty()) return;
  const LaunchShape shape(box, Index{1} << 30);
  launch(for_each_kernel<F>, shape.blocks, shape.threads, box, functor);
}

// Each block folds its terms in a fixed order into shares[its index].
template <Fold How, class F>
__global__ void __launch_bounds__(cuda_block) fold_kernel(const Box box, const F term, double* shares) {
  __shared__ double folded[cuda_block];
  const How fold;
  double own = How::neutral;
  for_each_of_this_thread(box, [&](const Index3& cell) { own = fold(own, static_cast<double>(term(cell))); });
  const unsigned t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  folded[t] = own;
  for (unsigned half = blockDim.x * blockDim.y * blockDim.z / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) folded[t] = fold(folded[t], folded[t + half]);
  }
  if (t == 0) shares[blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)] = folded[0];
}

inline constexpr Index most_shares = 1024;

struct Share {
  const double* shares;
  FLUIDPDE_CELL double operator()(const Index3& cell) const { return shares[cell[0]]; }
};

// *result = the fold of term(cell) over a box. `shares` has room for most_shares values.
template <Fold How, std::invocable<Index3> F>
void fold(const Box& box, const F& term, double* shares, double* result) {
  // A thread takes at least 16 cells, so that a small box needs few threads and one launch.
  const int axis = box.extent(2) >= 16 ? 2 : box.extent(1) >= 16 || box.extent(1) > box.extent(0) ? 1 : 0;
  const LaunchShape shape(box.with(axis, 0, ceil_div(box.extent(axis), 16)), most_shares);
  const Index count = Index{shape.blocks.x} * shape.blocks.y * shape.blocks.z;
  launch(fold_kernel<How, F>, shape.blocks, shape.threads, box, term, count == 1 ? result : shares);
  if (count == 1) return;
  const Box line = Box{}.with(0, 0, count);
  launch(fold_kernel<How, Share>, 1, LaunchShape(line, 1).threads, line, Share{shares}, result);
}

}  // namespace fluidpde::detail
