// The one place where the instruction set is chosen.
//
// A kernel is a type with `template <int Bytes> static FLUIDPDE_INLINE void run(const Arguments&)`, where Bytes is the
// width of a vector register. `select<Kernel>()` returns it compiled for the widest vectors of this processor, so a
// build with no -march flag still uses them.
#pragma once

#include <concepts>

#include "fluidpde/core/macros.hpp"

namespace fluidpde::detail {

template <class Kernel>
using KernelPointer = void (*)(const typename Kernel::Arguments&);

template <class V>
concept VectorPolicy = requires {
  { V::instruction_sets } -> std::convertible_to<int>;
};

// Only what the compiler's flags allow: a third of the compile time.
struct CompiledVectors {
  static constexpr int instruction_sets = 1;

  template <class Kernel>
  static KernelPointer<Kernel> select() {
    return &as_compiled<Kernel>;
  }

 private:
  template <class Kernel>
  static void as_compiled(const typename Kernel::Arguments& arguments) {
    Kernel::template run<16>(arguments);
  }
};

#if defined(__x86_64__) && defined(__GNUC__)
struct WidestVectors {
  static constexpr int instruction_sets = 3;

  template <class Kernel>
  static KernelPointer<Kernel> select() {
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) return &on_avx512<Kernel>;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return &on_avx2<Kernel>;
    return &on_older<Kernel>;
  }

 private:
  // Few processors lack AVX2, so their copy is compiled for size, in half the time.
  template <class Kernel>
  FLUIDPDE_COLD static void on_older(const typename Kernel::Arguments& arguments) {
    Kernel::template run<16>(arguments);
  }

  // No prefer-vector-width here: clang 14 would drop the whole attribute, and generic tuning takes 512 bits anyway.
  template <class Kernel>
  __attribute__((target("avx512f,avx512vl,avx512dq,avx2,fma"))) static void on_avx512(
      const typename Kernel::Arguments& arguments) {
    Kernel::template run<64>(arguments);
  }

  template <class Kernel>
  __attribute__((target("avx2,fma"))) static void on_avx2(const typename Kernel::Arguments& arguments) {
    Kernel::template run<32>(arguments);
  }
};
#else
using WidestVectors = CompiledVectors;
#endif

#if defined(FLUIDPDE_ONE_INSTRUCTION_SET)
using DefaultVectors = CompiledVectors;
#else
using DefaultVectors = WidestVectors;
#endif

}  // namespace fluidpde::detail
