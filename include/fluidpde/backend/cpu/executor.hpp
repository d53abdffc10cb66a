// Runs sweeps on the CPU: one team of threads, one pass over memory, and at most one barrier.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "fluidpde/backend/cpu.hpp"
#include "fluidpde/backend/cpu/wavefront.hpp"

namespace fluidpde::detail {

// Memory that is never touched until it is used, so that a generous reserve costs nothing. A copy has its own.
class Scratch {
 public:
  Scratch() = default;
  Scratch(const Scratch& other) { at_least(other.bytes_); }
  Scratch(Scratch&&) noexcept = default;
  Scratch& operator=(Scratch other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Scratch() = default;

  std::byte* at_least(Index bytes) {
    if (bytes > bytes_ || !memory_) {
      memory_.reset(static_cast<std::byte*>(allocate_host(static_cast<std::size_t>(bytes))));
      bytes_ = bytes;
    }
    return memory_.get();
  }

 private:
  struct Release {
    void operator()(std::byte* start) const noexcept { release_host(start); }
  };
  std::unique_ptr<std::byte, Release> memory_;
  Index bytes_ = 0;
};

template <class Threads, class Vectors>
class Executor<BasicCpu<Threads, Vectors>> {
 public:
  explicit Executor(const BasicCpu<Threads, Vectors>& backend) : backend_(backend) {}

  template <int D, Precision T, class Recorded>
  static Stage::Kernel map_kernel() {
    return erased<MapRows<D, T, Recorded>>();
  }
  template <int D, Fold How, class Recorded>
  static Stage::Kernel reduce_kernel() {
    return erased<ReduceRows<D, How, Recorded>>();
  }
  template <int D, Precision T>
  static Stage::Kernel add_parent_kernel() {
    return erased<AddParentRows<D, T>>();
  }
  template <int D, Precision T>
  static Stage::Kernel sum_children_kernel() {
    return erased<SumChildrenRows<D, T>>();
  }

  int depth(const Layout& layout) const {
    const int tuned = layout.dim == 3 ? 6 : 12;
    return backend_.fused_stages > 0 ? std::min(backend_.fused_stages, most_overlap - 1) : tuned;
  }

  // Plans chains of stencils of every depth, and keeps the most that any needs.
  void reserve(const Layout& layout, Index element, bool in_place) {
    const Ghosts ghosts{};
    std::byte array{};
    std::vector<Stage> chain(most_overlap + 1);
    Index bytes = 0;
    for (const int overlap : {0, 1, 2, 3, 4, 6, depth(layout) + 1}) {
      for (int s = 0; s <= overlap; ++s) {
        Stage& stage = chain[s] = {};
        stage.element = element;
        stage.overlap = overlap - s;
        stage.ghosts = s < overlap ? &ghosts : nullptr;
        stage.sources[stage.source_count++] = {s - 1, s > 0 ? 1 : 0, {&array}};
      }
      if (in_place) chain[overlap].target.data = &array;
      const Schedule schedule = plan(layout, std::span(chain).first(overlap + 1));
      // The factor leaves room for pointwise stages between the stencils.
      const Index planes = 3 * (schedule.plane_count + 2) * schedule.plane_bytes(schedule.tiling.largest, 8);
      bytes = std::max(bytes, schedule.tiling.part_count() * (schedule.bytes_per_thread() + planes));
    }
    scratch_.at_least(bytes + 6 * partial_bytes(layout));
  }

  FLUIDPDE_NOINLINE void run(const Layout& layout, std::span<const Stage> stages) {
    Schedule schedule = plan(layout, stages);
    const Index parts = schedule.tiling.part_count(), per_thread = round_up(schedule.bytes_per_thread(), 64);
    const auto sums = std::ranges::count(stages, Stage::Kind::reduce, &Stage::kind);
    std::byte* const scratch = scratch_.at_least(parts * per_thread + sums * partial_bytes(layout));
    std::byte* partials = scratch + parts * per_thread;
    for (std::size_t s = 0; s < stages.size(); ++s)
      if (stages[s].kind == Stage::Kind::reduce)
        schedule.steps[s].partials =
            reinterpret_cast<double*>(std::exchange(partials, partials + partial_bytes(layout)));

    bool complete = true;
    Threads::run(static_cast<int>(parts), [&](int rank, int size) {
      if (size < parts) {
        if (rank == 0) complete = false;
        return;
      }
      Wavefront wavefront(schedule, schedule.tiling.part(rank), scratch + rank * per_thread);
      if (schedule.in_place_count > 0) Threads::barrier(size);
      wavefront.run();
    });
    if (!complete) {  // OpenMP gave a smaller team than it offered, so nothing was done
      const int asked = std::exchange(backend_.threads, static_cast<int>(parts / 2));
      run(layout, stages);
      backend_.threads = asked;
      return;
    }

    for (std::size_t s = 0; s < stages.size(); ++s) {
      if (stages[s].kind != Stage::Kind::reduce) continue;
      const std::span<const double> shares(schedule.steps[s].partials, sum_blocks(layout).count());
      *stages[s].result = stages[s].largest ? fold<Largest>(shares) : fold<Add>(shares);
    }
  }

 private:
  template <class Kernel>
  static Stage::Kernel erased() {
    return reinterpret_cast<Stage::Kernel>(Vectors::template select<Kernel>());
  }

  static Index partial_bytes(const Layout& layout) { return round_up(8 * sum_blocks(layout).count(), 64); }

  template <Fold How>
  static double fold(std::span<const double> shares) {
    constexpr How how;
    double lanes[4] = {How::neutral, How::neutral, How::neutral, How::neutral};
    std::size_t i = 0;
    for (; i + 4 <= shares.size(); i += 4)
      for (std::size_t l = 0; l < 4; ++l) lanes[l] = how(lanes[l], shares[i + l]);
    for (; i < shares.size(); ++i) lanes[0] = how(lanes[0], shares[i]);
    return how(how(lanes[0], lanes[1]), how(lanes[2], lanes[3]));
  }

  Schedule plan(const Layout& layout, std::span<const Stage> stages) const {
    const Index cache_bytes = backend_.cache_bytes > 0 ? std::max<Index>(backend_.cache_bytes, 1024) : 512 << 10;
    const Index work = layout.owned.count() * std::max<Index>(1, static_cast<Index>(stages.size()) / 3);
    return {Tiling(layout, stages, backend_.team_for(work), cache_bytes), stages};
  }

  BasicCpu<Threads, Vectors> backend_;
  Scratch scratch_;
};

}  // namespace fluidpde::detail
