// A kernel launch: CUDA's limits, a look at the arguments, then the blocks one after another.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "arena.hpp"
#include "block.hpp"
#include "errors.hpp"
#include "heap.hpp"
#include "hooks.hpp"
#include "runtime.hpp"

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  std::size_t dynamicSmemBytes = 0;
  cudaStream_t stream = nullptr;
};

namespace simt {

// What `extern __shared__` declares on a GPU. It is NaN at the start of every block.
inline std::vector<unsigned char> dynamic_shared;

inline bool within_limits(dim3 blocks, dim3 threads) {
  const auto within = [](dim3 d, dim3 most) { return d.x - 1 < most.x && d.y - 1 < most.y && d.z - 1 < most.z; };
  return within(blocks, {0x7fffffff, 65535, 65535}) && within(threads, {max_threads, max_threads, 64}) &&
         threads.x * threads.y * threads.z <= max_threads;
}

// Linux puts a position-independent program's heap, stack and data between 2^46 and 2^47, where few numbers fall. So
// the system call, which asks whether the page is in memory, is rare. Being mapped is not enough: ASan reserves
// terabytes, which a float beside four stale bytes of padding can point into.
inline bool is_host_address(std::uintptr_t word) {
  if (word >> 46 != 1 || arena.contains(word)) return false;
  unsigned char resident = 0;
  return mincore(reinterpret_cast<void*>(word & ~std::uintptr_t{4095}), 1, &resident) == 0 && (resident & 1) != 0;
}

// Padding may hold an old pointer, so the search needs a compiler that can clear it.
template <class T>
void reject_host_pointers([[maybe_unused]] T argument) {
#if __has_builtin(__builtin_clear_padding)
  if constexpr (alignof(T) >= alignof(void*)) {
    __builtin_clear_padding(&argument);
    std::uintptr_t words[sizeof(T) / sizeof(std::uintptr_t)];
    std::memcpy(words, &argument, sizeof words);
    for (const std::uintptr_t word : words)
      if (is_host_address(word)) fail("host pointer in a kernel argument");
  }
#endif
}

}  // namespace simt

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  if (!simt::device_present) return simt::refuse(cudaErrorInsufficientDriver);
  if (std::exchange(simt::fail_next_launch, false)) return simt::refuse(cudaErrorLaunchOutOfResources);
  if (!simt::within_limits(config->gridDim, config->blockDim)) return simt::refuse(cudaErrorInvalidConfiguration);
  if (config->dynamicSmemBytes > 48 << 10) return simt::refuse(cudaErrorInvalidValue);  // more is by request only
  (simt::reject_host_pointers<Parameters>(arguments), ...);

  ++simt::launches;
  gridDim = config->gridDim;
  blockDim = config->blockDim;
  simt::dynamic_shared = std::vector<unsigned char>(config->dynamicSmemBytes);  // exactly this long, for the sanitizer
  simt::arena.open();
  simt::for_each_index(gridDim, blockIdx, [&] {
    simt::dynamic_shared.assign(config->dynamicSmemBytes, simt::unwritten);
    simt::Block::run([&] { kernel(arguments...); });
    return true;
  });
  simt::arena.close_after_launch();
  return cudaSuccess;
}
