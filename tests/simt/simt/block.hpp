// Runs the threads of one block. Each warp goes as far ahead of the others as CUDA allows, which exposes a missing
// barrier. Threads are plain calls until one of them has to wait; only then do the rest get fibers.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "fiber.hpp"
#include "hooks.hpp"

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1) : x(nx), y(ny), z(nz) {}
};
inline dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace simt {

inline constexpr unsigned warp_size = 32, max_threads = 1024;
inline constexpr std::uint64_t undefined = ~std::uint64_t{0};  // NaN, as a float or as a double

// Whose turn is the i-th of n.
inline unsigned nth(unsigned i, unsigned n) { return reversed ? n - 1 - i : i; }

// Sets `index` to each point of `extent` in turn, while visit() returns true.
template <class Visit>
void for_each_index(dim3 extent, dim3& index, const Visit& visit) {
  const unsigned step = reversed ? ~0U : 1U;
  for (unsigned z = nth(0, extent.z); z < extent.z; z += step)
    for (unsigned y = nth(0, extent.y); y < extent.y; y += step)
      for (unsigned x = nth(0, extent.x); x < extent.x; x += step) {
        index.x = x;
        index.y = y;
        index.z = z;
        if (!visit()) return;
      }
}

inline unsigned thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
inline unsigned lane() { return thread_rank() % warp_size; }

class Block {
 public:
  template <class Body>
  static void run(const Body& body) {
    body_ = std::cref(body);
    for_each_index(blockDim, threadIdx, [&] {
      body();
      return current_ == nullptr;
    });
    if (current_ != nullptr) wait(State::done, 0);
  }

  static void barrier(unsigned line) { wait(State::at_barrier, line); }

  // Meets the lanes in `mask`, and returns the word that `source_lane` brought.
  static std::uint64_t exchange(unsigned mask, std::uint64_t word, unsigned source_lane) {
    if ((mask >> lane() & 1) == 0) fail("a lane is missing from its own warp mask");
    Thread& self = threads_[thread_rank()];
    self.sent = word;
    self.source_lane = source_lane;
    wait(State::at_exchange, mask);
    return self.received;
  }

 private:
  enum class State { ready, at_exchange, at_barrier, done };
  struct Thread {
    dim3 index;
    Fiber* fiber;
    State state;
    unsigned tag;  // the warp mask, or the barrier's line
    unsigned source_lane;
    std::uint64_t sent, received;
  };

  static void wait(State state, unsigned tag) {
    if (current_ == nullptr) give_out_fibers();
    Fiber& own = *current_->fiber;
    current_->state = state;
    current_->tag = tag;
    current_ = next_ready();
    if (current_ != nullptr) threadIdx = current_->index;
    own.switch_to(current_ != nullptr ? *current_->fiber : host_);
  }

  // The running thread keeps the host's stack, and those before it have finished.
  static void give_out_fibers() {
    count_ = blockDim.x * blockDim.y * blockDim.z;
    warp_turn_ = lane_turn_ = 0;
    const unsigned running = thread_rank();
    for_each_index(blockDim, threadIdx, [&] {
      const unsigned rank = thread_rank();
      Thread& thread = threads_[rank];
      if (!fibers_[rank].has_stack()) fibers_[rank].start(run_threads_forever, rank);
      thread.index = threadIdx;
      thread.fiber = rank == running ? &host_ : &fibers_[rank];
      thread.state = current_ == nullptr ? State::done : State::ready;
      if (rank == running) current_ = &thread;
      return true;
    });
  }

  static void run_threads_forever() {
    Fiber::entered();
    for (;;) {
      body_();
      wait(State::done, 0);
    }
  }

  // Null once every thread has finished.
  static Thread* next_ready() {
    const unsigned warps = (count_ + warp_size - 1) / warp_size;
    for (;;) {
      const unsigned first = warp_size * nth(warp_turn_, warps), lanes = std::min(warp_size, count_ - first);
      while (lane_turn_ < lanes) {
        Thread& thread = threads_[first + nth(lane_turn_++, lanes)];
        if (thread.state == State::ready) return &thread;
      }
      lane_turn_ = 0;
      if (complete_exchanges({&threads_[first], lanes}) || ++warp_turn_ < warps) continue;
      warp_turn_ = 0;
      if (!open_barrier()) return nullptr;
    }
  }

  // Whether any lanes were released.
  static bool complete_exchanges(std::span<Thread> warp) {
    bool released = false;
    for (const Thread& waiting : warp) {
      if (waiting.state != State::at_exchange) continue;
      const unsigned mask = waiting.tag;
      unsigned arrived = 0, absent = 0;
      for (unsigned l = 0; l < warp.size(); ++l) {
        if (warp[l].state == State::at_exchange && warp[l].tag == mask)
          arrived |= 1U << l;
        else if (warp[l].state != State::done)
          absent |= 1U << l;
      }
      if ((absent & mask) != 0) continue;
      for (unsigned l = 0; l < warp.size(); ++l) {
        if ((arrived >> l & 1) == 0) continue;
        const unsigned source = warp[l].source_lane;
        warp[l].received = (arrived >> source & 1) != 0 ? warp[source].sent : undefined;
        warp[l].state = State::ready;
      }
      released = true;
    }
    return released;
  }

  // Whether any threads were released.
  static bool open_barrier() {
    unsigned line = 0;
    for (Thread& thread : std::span(threads_.data(), count_)) {
      if (thread.state == State::done) continue;
      if (thread.state == State::at_exchange) fail("deadlock: a lane in a warp mask never arrives");
      if (line != 0 && line != thread.tag) fail("threads wait at different barriers");
      line = thread.tag;
      thread.state = State::ready;
    }
    return line != 0;
  }

  static inline std::function<void()> body_;
  static inline std::array<Thread, max_threads> threads_;
  static inline std::array<Fiber, max_threads> fibers_;  // reused by every block of every launch
  static inline Fiber host_;
  static inline Thread* current_ = nullptr;  // null while threads run as plain calls
  static inline unsigned count_ = 0, warp_turn_ = 0, lane_turn_ = 0;
};

}  // namespace simt
