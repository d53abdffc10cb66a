// Runs sweeps on the CPU: one team of threads, one pass over memory, and at most one barrier.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "fluidpde/backend/cpu.hpp"
#include "fluidpde/backend/cpu/in_place.hpp"
#include "fluidpde/backend/cpu/transfers.hpp"
#include "fluidpde/backend/cpu/wavefront.hpp"

namespace fluidpde::detail {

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

  template <int D, Precision T, class Recorded>
  static Stage::Kernel in_place_kernel() {
    if constexpr (D == 1)
      return nullptr;
    else
      return erased<InPlaceRows<D, T, Recorded>>();
  }
  template <int D, Precision T>
  static Stage::Kernel ghost_kernel() {
    return erased<GhostRows<D, T>>();
  }

  int depth(const Layout& layout) const {
    // Each stage adds a plane to recompute at both ends of a thread's share, so thin shares fuse fewer.
    const Index planes = layout.owned.extent(layout.dim - 1) / backend_.team_for(layout.owned.count());
    const auto tuned =
        static_cast<int>(layout.dim == 3 ? std::clamp<Index>(planes / 8, 4, 8) : std::clamp<Index>(planes / 4, 8, 12));
    return backend_.fused_stages > 0 ? std::min(backend_.fused_stages, most_overlap - 1) : tuned;
  }

  // Plans chains of stencils of every depth, and keeps the most that any needs.
  FLUIDPDE_COLD void reserve(const Layout& layout, Index element, bool in_place) {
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
      const auto stages = std::span(chain).first(overlap + 1);
      const Schedule schedule(
          Tiling(layout, stages, backend_.team_for(layout.owned.count() * most_stages), cache_bytes()), stages);
      // The factor leaves room for pointwise stages between the stencils.
      const Index planes = 3 * (schedule.plane_count + 2) * schedule.plane_bytes(schedule.tiling.largest, 8);
      bytes = std::max(bytes, schedule.tiling.part_count() * (schedule.bytes_per_thread() + planes));
    }
    if (const Slabs cut = slabs(layout, element); in_place && cut.fit(cache_bytes()))
      bytes = std::max(bytes, cut.bytes());
    scratch_.at_least(bytes + 6 * partial_bytes(layout));
  }

  FLUIDPDE_NOINLINE void run(const Layout& layout, std::span<const Stage> stages) {
    if (is_one_stencil_in_place(stages))
      if (const Slabs cut = slabs(layout, stages[1].element); cut.fit(cache_bytes()))
        return cut.template run<Threads>(stages, scratch_.at_least(cut.bytes()));
    // OpenMP may give a smaller team than it offered.
    for (int threads = team_for(layout, stages); !run_wavefronts(layout, stages, threads);) threads /= 2;
  }

 private:
  // Does nothing, and returns false, if the team is too small for the plan.
  bool run_wavefronts(const Layout& layout, std::span<const Stage> stages, int threads) {
    Schedule schedule(Tiling(layout, stages, threads, cache_bytes()), stages);
    schedule.copy_kernel = Vectors::template select<CopyRows>();
    const Index parts = schedule.tiling.part_count(), per_thread = round_up(schedule.bytes_per_thread(), 64);
    const auto sums = std::ranges::count_if(stages, &Stage::reduces);
    std::byte* const scratch = scratch_.at_least(parts * per_thread + sums * partial_bytes(layout));
    std::byte* partials = scratch + parts * per_thread;
    for (std::size_t s = 0; s < stages.size(); ++s)
      if (stages[s].reduces())
        schedule.steps[s].partials =
            reinterpret_cast<double*>(std::exchange(partials, partials + partial_bytes(layout)));

    bool complete = true;
    Threads::run(static_cast<int>(parts), [&](int rank, int size) {
      if (size < parts) {
        if (rank == 0) complete = false;
        return;
      }
      if (rank > 0) fetch_shared(&schedule, sizeof schedule), fetch_shared(stages.data(), stages.size_bytes());
      Wavefront wavefront(schedule, schedule.tiling.part(rank), scratch + rank * per_thread);
      if (schedule.in_place_count > 0) Threads::barrier(size);
      wavefront.run();
    });

    for (std::size_t s = 0; s < stages.size() && complete; ++s) {
      if (!stages[s].reduces()) continue;
      const std::span<const double> shares(schedule.steps[s].partials, sum_blocks(layout).count());
      *stages[s].result = stages[s].largest ? fold<Largest>(shares) : fold<Add>(shares);
    }
    return complete;
  }

  Slabs slabs(const Layout& layout, Index element) const {
    return {layout, element, backend_.team_for(layout.owned.count())};
  }

  Index cache_bytes() const {
    return backend_.cache_bytes > 0 ? std::max<Index>(backend_.cache_bytes, 1024) : 512 << 10;
  }
  int team_for(const Layout& layout, std::span<const Stage> stages) const {
    return backend_.team_for(layout.owned.count() * std::ssize(stages) / 3);
  }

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

  BasicCpu<Threads, Vectors> backend_;
  Scratch scratch_;
};

}  // namespace fluidpde::detail
