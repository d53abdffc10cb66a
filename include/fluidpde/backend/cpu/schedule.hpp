// What the threads of one sweep share: where each result lives, for how long, and the scratch memory that this takes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "fluidpde/backend/cpu/borders.hpp"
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
    bool at_home = false;  // the result goes straight to its target, and is read from there
    int tail = 0;          // planes before front + tail are no longer read
    bool reads_in_place = false;
    double* partials = nullptr;
  };

  Tiling tiling;
  std::span<const Stage> stages;
  Step steps[most_stages];
  Storage in_place[most_in_place];  // arrays that are read with an overlap, and stored to
  int in_place_count = 0;
  Index plane_count = 0;  // a bound on the planes of scratch memory in use

  Schedule(const Tiling& cut, std::span<const Stage> recorded) : tiling(cut), stages(recorded) {
    for (std::size_t s = 0; s < stages.size(); ++s) {
      const Stage& stage = stages[s];
      steps[s].at_home = stage.stores() && stage.padded && stage.overlap == 0;
      steps[s].tail = stage.overlap;
      for (const Source& source : std::span(stage.sources, stage.source_count)) {
        if (source.stage >= 0)
          steps[source.stage].tail = std::min(steps[source.stage].tail, stage.overlap - source.reach);
        else if (stage.overlap > 0 && note_if_stored(source.array))
          steps[s].reads_in_place = true;
      }
    }
    for (std::size_t s = 0; s < stages.size(); ++s)
      if (in_scratch(s)) plane_count += tiling.planes_per_step + stages[s].overlap - steps[s].tail + 2;
  }

  bool in_scratch(std::size_t s) const { return stages[s].has_result() && !steps[s].at_home; }

  Index margin() const { return tiling.cuts_rows() ? row_slack : 0; }
  Index row_cells(Index nx, Index element) const {
    return (nx + 2 * margin() + 2 + 64 / element - 1) & -(64 / element);
  }
  Index plane_bytes(const Index3& extent, Index element) const {
    const Index rows = tiling.layout.dim == 3 ? extent[1] + 2 * tiling.overlap + 2 : 1;
    return (rows * row_cells(extent[0], element) * element + 64) | 64;
  }
  Index border_bytes() const { return in_place_count > 0 ? Borders::bytes(tiling) : 0; }
  Index bytes_per_thread() const {
    return in_place_count * border_bytes() + (plane_count + 1) * plane_bytes(tiling.largest, 8) + 8 * row_slack;
  }

 private:
  bool note_if_stored(const Storage& array) {
    const auto is_it = [&](const Storage& other) { return other.data == array.data; };
    if (std::none_of(stages.begin(), stages.end(), [&](const Stage& stage) { return is_it(stage.target); }))
      return false;
    if (std::any_of(in_place, in_place + in_place_count, is_it)) return true;
    if (in_place_count == most_in_place) fail("a sweep updates more than ", most_in_place, " arrays in place");
    in_place[in_place_count++] = array;
    return true;
  }
};

}  // namespace fluidpde::detail
