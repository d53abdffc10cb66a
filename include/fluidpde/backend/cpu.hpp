// The Cpu backend: host memory, a team of threads, and the widest vectors of the processor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "fluidpde/backend/buffer.hpp"
#include "fluidpde/backend/cpu/memory.hpp"
#include "fluidpde/backend/cpu/threads.hpp"
#include "fluidpde/backend/cpu/vectors.hpp"
#include "fluidpde/core/by_name.hpp"
#include "fluidpde/core/real.hpp"

namespace fluidpde {

// What a file was compiled with is part of the type, so files built with and without OpenMP can be linked together.
template <detail::ThreadPolicy ThreadsT, detail::VectorPolicy VectorsT>
struct BasicCpu {
  using Threads = ThreadsT;
  using Vectors = VectorsT;
  static constexpr bool on_host = true;

  // None of these changes a single bit of any result.
  ByName by_name{};
  int threads = 0;                // at most this many; 0 for as many as OpenMP offers
  Index cells_per_thread = 4096;  // a thread is woken only for at least this much work
  Index cache_bytes = 0;          // what one thread's tile may occupy; 0 for the tuned size
  int fused_stages = 0;           // repeated steps or sweeps in one pass over memory; 0 for the tuned number

  int team_for(Index cells) const {
    const int most = threads > 0 && Threads::available() > 1 ? threads : Threads::available();
    return static_cast<int>(std::clamp<Index>(cells / std::max<Index>(cells_per_thread, 1), 1, most));
  }

  // Each thread zeroes its share, which places those pages near it.
  FLUIDPDE_NOINLINE void* allocate(std::size_t bytes) const {
    auto* start = static_cast<std::byte*>(detail::allocate_host(bytes));
    in_shares(bytes, [&](std::size_t first, std::size_t count) { std::memset(start + first, 0, count); });
    return start;
  }
  void release(void* start) const noexcept { detail::release_host(start); }

  FLUIDPDE_NOINLINE void copy(void* to, const void* from, std::size_t bytes) const {
    in_shares(bytes, [&](std::size_t first, std::size_t count) {
      std::memcpy(static_cast<std::byte*>(to) + first, static_cast<const std::byte*>(from) + first, count);
    });
  }
  void upload(void* to, const void* from, std::size_t bytes) const { copy(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) const { copy(to, from, bytes); }

  // Whether kernels can read this address.
  bool reaches(const void* /*address*/) const { return true; }

  // Throws `message` if *value is not finite.
  void require_finite(const double* value, const char* message) const {
    if (!detail::is_finite(*value)) detail::fail(message);
  }

 private:
  template <class Work>
  void in_shares(std::size_t bytes, const Work& work) const {
    Threads::run(team_for(static_cast<Index>(bytes / 32)), [&](int rank, int size) {
      const auto start = [&](int r) { return bytes * static_cast<std::size_t>(r) / static_cast<std::size_t>(size); };
      work(start(rank), start(rank + 1) - start(rank));
    });
  }
};

using Cpu = BasicCpu<detail::DefaultThreads, detail::DefaultVectors>;

}  // namespace fluidpde
