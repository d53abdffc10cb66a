// Every compiler extension that per-cell code uses, each with a portable fallback.
#pragma once

#if defined(__CUDACC__)
#define FLUIDPDE_HOST_DEVICE __host__ __device__
#else
#define FLUIDPDE_HOST_DEVICE
#endif

// FLUIDPDE_COLD marks code that runs once or per call, not per cell. Compiling it for size saves users seconds.
#if defined(__GNUC__)
#define FLUIDPDE_INLINE inline __attribute__((always_inline))
#define FLUIDPDE_COLD __attribute__((noinline, cold))
#define FLUIDPDE_NOINLINE __attribute__((noinline))
#define FLUIDPDE_PREFETCH(address) __builtin_prefetch(address)
#else
#define FLUIDPDE_INLINE inline
#define FLUIDPDE_COLD
#define FLUIDPDE_NOINLINE
#define FLUIDPDE_PREFETCH(address) static_cast<void>(address)
#endif

// Code that runs per cell. It must inline into the row loop to take on that loop's instruction set.
#define FLUIDPDE_CELL FLUIDPDE_HOST_DEVICE FLUIDPDE_INLINE

// FLUIDPDE_UNROLL stands before a loop over axes, which must be gone before the row loop can vectorise.
// FLUIDPDE_INDEPENDENT stands before a loop in which no iteration reads what another writes.
#if defined(__CUDA_ARCH__)
#define FLUIDPDE_UNROLL _Pragma("unroll")
#define FLUIDPDE_INDEPENDENT
#elif defined(__clang__)
#define FLUIDPDE_UNROLL _Pragma("unroll")
#define FLUIDPDE_INDEPENDENT _Pragma("clang loop vectorize(assume_safety) interleave(disable)")
#elif defined(__CUDACC__)
#define FLUIDPDE_UNROLL
#define FLUIDPDE_INDEPENDENT _Pragma("GCC ivdep")
#elif defined(__GNUC__)
#define FLUIDPDE_UNROLL _Pragma("GCC unroll 16")
#define FLUIDPDE_INDEPENDENT _Pragma("GCC ivdep")
#else
#define FLUIDPDE_UNROLL
#define FLUIDPDE_INDEPENDENT
#endif
