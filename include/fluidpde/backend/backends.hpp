// Every backend that this file's compiler can build, with all that the layers above ask of one.
#pragma once

#include "fluidpde/backend/cpu/executor.hpp"
#include "fluidpde/backend/cpu/loops.hpp"
#include "fluidpde/backend/resident.hpp"
#include "fluidpde/backend/sweep.hpp"

#if defined(__CUDACC__) || defined(FLUIDPDE_CUDA_EMULATOR)
#include "fluidpde/backend/cuda/executor.hpp"
#include "fluidpde/backend/cuda/lines.hpp"
#else
namespace fluidpde {
// Another type than the real one, so that files of both kinds can be linked. A Grid refuses it in one sentence.
inline namespace without_cuda {
struct Cuda : BasicCpu<detail::Serial, detail::CompiledVectors> {
  static constexpr bool needs_nvcc = true;
};
}  // namespace without_cuda
}  // namespace fluidpde
#endif
