// Every backend that this file's compiler can build, with all that the layers above ask of one.
#pragma once

#include "fluidpde/backend/cpu/executor.hpp"
#include "fluidpde/backend/cpu/loops.hpp"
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

namespace fluidpde::detail {

template <Precision To, Precision From>
struct CopyCell {
  Strided<To> to;
  Strided<const From> from;
  FLUIDPDE_CELL void operator()(const Index3& cell) const { to(cell) = static_cast<To>(from(cell)); }
};

// Both sides lie in the backend's memory.
template <Backend B, Precision To, Precision From>
void copy_cells(const B& backend, const Box& box, const Strided<To>& to, const Strided<const From>& from) {
  for_each(backend, box, CopyCell<To, From>{to, from});
}

// A few numbers in the backend's memory, which reductions write and stages read with no wait for a device.
template <class State, Backend B>
class Resident {
 public:
  explicit Resident(const B& backend) : state_(backend, 1) {
    const State initial{};
    state_.upload(&initial);
  }

  // The address is for the backend; the host must not read through it.
  State* address() const { return state_.data(); }
  State* operator->() const { return address(); }

  // Runs change(state) where the state lies.
  template <std::invocable<State&> F>
  void update(const F& change) {
    if constexpr (B::on_host)
      change(*state_.data());
    else
      for_each(state_.backend(), Box{}, Change<F>{state_.data(), change});
  }

  // Waits for the device.
  State fetch() const {
    if constexpr (B::on_host) {
      return *state_.data();
    } else {
      State state{};
      state_.download(&state);
      return state;
    }
  }

  template <class F>
  struct Change {
    State* state;
    F change;
    FLUIDPDE_CELL void operator()(const Index3& /*cell*/) const { change(*state); }
  };

 private:
  Buffer<State, B> state_;
};

}  // namespace fluidpde::detail
