// What the threads of one sweep share: where each result lives, for how long, and the scratch memory that this takes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "fluidpde/backend/cpu/borders.hpp"
#include "fluidpde/backend/cpu/ghosts.hpp"
#include "fluidpde/core/error.hpp"

namespace fluidpde::detail {

// One cell for each block of a row, where a reduction keeps that block's share.
inline Box sum_blocks(const Layout& layout) {
  const Box& owned = layout.owned;
  return owned.with(0, owned.lo[0] / Layout::row_block, ceil_div(owned.hi[0], Layout::row_block));
}

struct Schedule {
  static constexpr int most_in_place = 2;

  struct Step {
    bool at_home;  // the result goes straight to its target, and is read from there
    bool reads_in_place;
    int tail;   // planes before front + tail are no longer read
    int donor;  // a stage whose planes this one may overwrite as it reads them for the last time, or -1
    double* partials;
  };

  Tiling tiling;
  std::span<const Stage> stages;
  Step steps[most_stages];
  const Storage* in_place[most_in_place] = {};  // arrays that are read with an overlap, and stored to
  void (*copy_kernel)(const Rows&) = nullptr;
  int in_place_count = 0;
  Index plane_count = 0;  // a bound on the planes of scratch memory in use

  Schedule(const Tiling& cut, std::span<const Stage> recorded) : tiling(cut), stages(recorded) {
    for (std::size_t s = 0; s < stages.size(); ++s) {
      const Stage& stage = stages[s];
      Step& step = steps[s] = {stage.stores() && stage.padded && stage.overlap == 0, false, stage.overlap, -1, nullptr};
      for (const Source& source : std::span(stage.sources, stage.source_count)) {
        if (source.stage >= 0)
          steps[source.stage].tail = std::min(steps[source.stage].tail, stage.overlap - source.reach);
        else if (stage.overlap > 0 && note_if_stored(source.array))
          step.reads_in_place = true;
      }
    }
    for (std::size_t s = 0; s < stages.size(); ++s) {
      if (!in_scratch(s)) continue;
      plane_count += tiling.planes_per_step + stages[s].overlap - steps[s].tail + 2;
      steps[s].donor = donor_for(s);
    }
  }

  bool in_scratch(std::size_t s) const { return stages[s].has_result() && !steps[s].at_home; }

  Index margin() const { return tiling.cuts_rows() ? row_slack : 0; }
  Index row_cells(Index nx, Index element) const { return row_with_ghosts(nx + 2 * margin(), element); }
  Index plane_bytes(const Index3& extent, Index element) const {
    const Index rows = tiling.layout.dim == 3 ? extent[1] + 2 * tiling.overlap + 2 : 1;
    return staggered(rows * row_cells(extent[0], element) * element);
  }
  Index border_bytes() const { return in_place_count > 0 ? Borders::bytes(tiling) : 0; }
  Index stack_bytes() const { return round_up(plane_count * Index{sizeof(std::byte*)}, 64); }
  Index bytes_per_thread() const {
    return in_place_count * border_bytes() + 2 * stack_bytes() + (plane_count + 1) * plane_bytes(tiling.largest, 8) +
           8 * row_slack;
  }

 private:
  // A stencil reaches along the axes only, so it reads one cell of the plane below. Its result can take that place, in
  // the nearest cache.
  int donor_for(std::size_t s) const {
    const Stage& stage = stages[s];
    for (const Source& source : std::span(stage.sources, stage.source_count))
      if (source.stage >= 0 && source.reach == 1 && tiling.layout.dim > 1 &&
          stages[source.stage].element == stage.element && stages[source.stage].last_reader == static_cast<int>(s) &&
          steps[source.stage].tail == stage.overlap - 1)
        return source.stage;
    return -1;
  }

  bool note_if_stored(const Storage& array) {
    if (std::ranges::none_of(stages, [&](const Stage& stage) { return stage.target.data == array.data; })) return false;
    for (int n = 0; n < in_place_count; ++n)
      if (in_place[n]->data == array.data) return true;
    if (in_place_count == most_in_place) fail("a sweep updates more than ", most_in_place, " arrays in place");
    in_place[in_place_count++] = &array;
    return true;
  }
};

}  // namespace fluidpde::detail
