// A stand-in for <cuda_runtime.h> that runs __global__ functions on the CPU, so that real kernels are tested with no
// GPU. Put this folder on the include path of a g++ build for Linux x86-64, call it from one host thread, and launch
// with cudaLaunchKernelEx.
//
// It catches missing and divergent barriers, shuffle deadlocks, reads of unwritten memory (NaN), writes just outside
// an allocation, host reads of device memory and host pointers in kernel arguments; under AddressSanitizer, also any
// overrun of global or shared memory and use after free. Run every test in both thread orders (SIMT_REVERSED=1),
// because a missing barrier often passes in one of them.
//
// Launches are synchronous, so it cannot see a missing stream synchronisation, nor a race that both orders hide.
#pragma once

#if !defined(__linux__) || !defined(__x86_64__)
#error "the CUDA emulator needs Linux on x86-64"
#endif

#define SIMT_EMULATOR 1

// AddressSanitizer guards a template's __shared__ arrays only with internal linkage.
#define __global__ static __attribute__((unused))
#define __shared__ static  // blocks run one after another, so one copy is enough
#define __host__
#define __device__
#define __grid_constant__
#define __launch_bounds__(...)

#include "simt/hooks.hpp"
#include "simt/intrinsics.hpp"
#include "simt/launch.hpp"
#include "simt/runtime.hpp"
