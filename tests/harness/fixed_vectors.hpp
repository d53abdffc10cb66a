// Runs the kernels for a register width that this processor may lack; the compiler splits the registers.
#pragma once

#include <fluidpde/backend/cpu.hpp>

namespace testing {

template <int Bytes>
struct FixedVectors {
  static constexpr int instruction_sets = 1;

  template <class Kernel>
  static fluidpde::detail::KernelPointer<Kernel> select() {
    return [](const typename Kernel::Arguments& arguments) { Kernel::template run<Bytes>(arguments); };
  }
};

// What a processor with AVX-512 runs, whose loops reach furthest into the padding.
using WidestCpu = fluidpde::BasicCpu<fluidpde::Cpu::Threads, FixedVectors<64>>;

}  // namespace testing
