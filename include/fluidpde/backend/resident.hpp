// A few numbers in the backend's memory, which reductions write and stages read with no wait for a device.
#pragma once

#include <concepts>

#include "fluidpde/backend/buffer.hpp"
#include "fluidpde/core/box.hpp"

namespace fluidpde::detail {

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
