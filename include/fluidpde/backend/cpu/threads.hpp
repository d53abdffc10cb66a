// The two ways in which the Cpu backend runs a team of threads: OpenMP, or the calling thread alone.
#pragma once

#include <concepts>
#include <cstddef>

#if defined(_OPENMP)
#include <omp.h>
#endif
#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

#include "fluidpde/core/macros.hpp"

namespace fluidpde::detail {

// While one exists, this thread rounds to nearest, masks every trap and treats subnormal numbers as zero. All threads
// then give the same bits, padding cannot trap, and a decaying field does not slow down a hundredfold.
class KernelArithmetic {
 public:
#if defined(__SSE2__)
  KernelArithmetic() { _mm_setcsr(masked_traps | flush_subnormals); }
  ~KernelArithmetic() { _mm_setcsr(callers_); }
  KernelArithmetic(const KernelArithmetic&) = delete;
  KernelArithmetic& operator=(const KernelArithmetic&) = delete;

 private:
  static constexpr unsigned masked_traps = 0x1f80, flush_subnormals = 0x8040;
  unsigned callers_ = _mm_getcsr();
#endif
};

// Asks at once for what another thread has just written. On a small grid, waiting for each cache line in turn would
// take as long as the work.
inline void fetch_shared(const void* first, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += 64) FLUIDPDE_PREFETCH(static_cast<const std::byte*>(first) + at);
}

// run(wanted, work) calls work(rank, size) once on each thread of a team of at most `wanted`; work must not throw.
// Within it, barrier(size) waits for the whole team.
template <class T>
concept ThreadPolicy = requires(void (*work)(int, int)) {
  { T::available() } -> std::same_as<int>;
  T::run(1, work);
  T::barrier(1);
};

struct Serial {
  static int available() { return 1; }
  static void barrier(int /*size*/) {}

  template <std::invocable<int, int> Work>
  static void run(int /*wanted*/, const Work& work) {
    [[maybe_unused]] const KernelArithmetic mode;
    work(0, 1);
  }
};

#if defined(_OPENMP)
struct OpenMp {
  static int available() { return omp_get_active_level() < omp_get_max_active_levels() ? omp_get_max_threads() : 1; }

  // A team of one may be running in the caller's own parallel region, whose barrier this must not join.
  static void barrier(int size) {
    if (size > 1) {
#pragma omp barrier
    }
  }

  template <std::invocable<int, int> Work>
  static void run(int wanted, const Work& work) {
    start(wanted, &work,
          [](const void* erased, int rank, int size) { (*static_cast<const Work*>(erased))(rank, size); });
  }

 private:
  // Through a pointer, so that the work is compiled once, and one thread runs the very instructions that several do.
  FLUIDPDE_NOINLINE static void start(int wanted, const void* work, void (*call)(const void*, int, int)) {
    if (wanted <= 1) return Serial::run(1, [&](int rank, int size) { call(work, rank, size); });
#pragma omp parallel num_threads(wanted) firstprivate(work, call)
    {
      [[maybe_unused]] const KernelArithmetic mode;
      call(work, omp_get_thread_num(), omp_get_num_threads());
    }
  }
};
using DefaultThreads = OpenMp;
#else
using DefaultThreads = Serial;
#endif

}  // namespace fluidpde::detail
