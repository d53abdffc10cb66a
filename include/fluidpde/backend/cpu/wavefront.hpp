// Runs all stages of a sweep on one thread's part, tile by tile, in one pass over memory.
//
// A front moves along the slowest axis. Each stage works ahead of it by its overlap, so what it reads is just ready.
// A result lives in a few planes of scratch memory, and the plane freed last is used next, while it is still in cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

#include "fluidpde/backend/cpu/borders.hpp"
#include "fluidpde/backend/cpu/ghosts.hpp"
#include "fluidpde/backend/cpu/schedule.hpp"

namespace fluidpde::detail {

class Wavefront {
 public:
  Wavefront(const Schedule& schedule, const Box& part, std::byte* scratch)
      : schedule_(schedule), tiling_(schedule.tiling), part_(part) {
    for (int n = 0; n < schedule.in_place_count; ++n, scratch += schedule.border_bytes()) {
      borders_[n] = Borders(schedule.in_place[n], scratch);
      borders_[n].save_around(tiling_, part);
    }
    scratch_ = scratch + 64;
  }

  void run() {
    for (Index y = 0; y < tiling_.tiles[1]; ++y) {
      const Box strip = tiling_.tile(part_, 1, y);
      save_end_of(strip, 1, y);
      for (Index x = 0; x < tiling_.tiles[0]; ++x) {
        tile_ = tiling_.tile(strip, 0, x);
        save_end_of(tile_, 0, x);
        run_tile();
      }
    }
  }

 private:
  struct Progress {
    Box region;
    Index done, kept;  // planes [kept, done) are in the window
    Window result;
  };

  // Free planes of one element size, chained through their first bytes.
  struct Pool {
    std::byte* top;
    Index plane_bytes;
  };

  void save_end_of(const Box& tile, int axis, Index t) {
    if (t + 1 == tiling_.tiles[axis]) return;
    for (int n = 0; n < schedule_.in_place_count; ++n) borders_[n].save_end_of(tiling_, tile, axis, t);
  }

  void run_tile() {
    const int march = tiling_.march;
    const Index3 extent{{tile_.extent(0), tile_.extent(1), tile_.extent(2)}};
    const Index3 first{{tile_.lo[0] - schedule_.margin(), march == 2 ? tile_.lo[1] - tiling_.overlap - 1 : 0, 0}};
    untouched_ = scratch_;
    pools_[0] = {nullptr, schedule_.plane_bytes(extent, 4)};
    pools_[1] = {nullptr, schedule_.plane_bytes(extent, 8)};
    const Index row_cells[2] = {schedule_.row_cells(extent[0], 4), schedule_.row_cells(extent[0], 8)};

    const std::size_t count = schedule_.stages.size();
    Index front = tile_.lo[march];
    for (std::size_t s = 0; s < count; ++s) {
      const Stage& stage = schedule_.stages[s];
      Progress& progress = progress_[s];
      progress.region = tiling_.region(tile_, stage.overlap);
      progress.kept = progress.done = progress.region.lo[march];
      progress.result.first = first;
      progress.result.row_cells = row_cells[stage.element / 8];
      front = std::min(front, progress.done - stage.overlap);
    }
    // A tile that fits in one step takes its stages one by one.
    const Index planes = tiling_.region(tile_, tiling_.overlap).extent(march);
    if (planes <= tiling_.planes_per_step) front = tile_.hi[march] - 1;
    while (front < tile_.hi[march]) {
      front += tiling_.planes_per_step;
      for (std::size_t s = 0; s < count; ++s) advance(s, front);
    }
  }

  void advance(std::size_t s, Index front) {
    const Stage& stage = schedule_.stages[s];
    Progress& progress = progress_[s];
    const int march = tiling_.march;
    const Index end = std::min(front + stage.overlap, progress.region.hi[march]);
    if (end <= progress.done) return;
    const Box fresh = progress.region.with(march, progress.done, end);
    progress.done = end;

    const bool in_scratch = schedule_.in_scratch(s);
    if (in_scratch) {
      const bool walled = stage.ghosts != nullptr && march < tiling_.layout.dim && !tiling_.layout.periodic[march];
      const Index lo = walled && fresh.lo[march] == 0 ? progress.kept = -1 : fresh.lo[march];
      const Index hi = walled && end == tiling_.layout.cells[march] ? ++progress.done : end;
      for (Index k = lo; k < hi; ++k) progress.result.plane(k) = acquire(stage.element);
    }
    tiling_.for_each_piece(fresh, schedule_.steps[s].reads_in_place ? &tile_ : nullptr,
                           [&](const Box& piece, const Index3& at) { compute(s, piece, at); });
    if (stage.ghosts != nullptr) {
      if (stage.element == 4) GhostWriter<float>(tiling_, *stage.ghosts, progress.result).around(fresh);
      if (stage.element == 8) GhostWriter<double>(tiling_, *stage.ghosts, progress.result).around(fresh);
    }
    if (in_scratch && stage.stores()) store(s, fresh);

    if (in_scratch && stage.last_reader < 0) release(s, front);
    for (const Source& source : std::span(stage.sources, stage.source_count))
      if (source.stage >= 0 && schedule_.stages[source.stage].last_reader == static_cast<int>(s) &&
          schedule_.in_scratch(source.stage))
        release(source.stage, front);
  }

  void compute(std::size_t s, const Box& piece, const Index3& at) {
    const Stage& stage = schedule_.stages[s];
    Rows block;  // NOLINT(cppcoreguidelines-pro-type-member-init): the kernel reads only the operands that are set
    block.stage = &stage;
    block.first = at;
    block.cells = piece.extent(0);
    block.rows = piece.extent(tiling_.cross);
    block.planes = piece.extent(tiling_.march);
    block.first_plane = piece.lo[tiling_.march];
    for (int n = 0; n < stage.source_count; ++n) {
      const Source& source = stage.sources[n];
      const Storage* saved = source.stage < 0 && schedule_.steps[s].reads_in_place && !tile_.contains(piece)
                                 ? find(source.array, piece)
                                 : nullptr;
      block.in[n] = source.stage >= 0  ? result_of(source.stage, piece.lo)
                    : saved != nullptr ? operand(*saved, piece.lo)
                                       : operand(source.array, tiling_.stored_at(piece, at));
      block.in[n].reach = source.reach;
    }
    if (stage.has_result()) block.out = result_of(s, piece.lo);
    if (stage.kind == Stage::Kind::reduce) block.out = partials_of(s, at);
    reinterpret_cast<void (*)(const Rows&)>(stage.kernel)(block);
  }

  // Copies the tile's own share of some planes to the target.
  void store(std::size_t s, const Box& fresh) {
    const Stage& stage = schedule_.stages[s];
    const int march = tiling_.march;
    const Box box =
        tile_.with(march, std::max(fresh.lo[march], tile_.lo[march]), std::min(fresh.hi[march], tile_.hi[march]));
    if (box.empty()) return;
    const Operand from = result_of(s, box.lo), to = operand(stage.target, box.lo);
    for (Index k = 0; k < box.extent(march); ++k)
      for (Index j = 0; j < box.extent(tiling_.cross); ++j)
        std::memcpy(to.first + k * to.plane_stride + j * to.row_stride,
                    progress_[s].result.plane(box.lo[march] + k) + from.offset + j * from.row_stride,
                    box.extent(0) * stage.element);
  }

  const Storage* find(const Storage& array, const Box& piece) const {
    for (int n = 0; n < schedule_.in_place_count; ++n)
      if (borders_[n].array().data == array.data) return borders_[n].find(piece);
    return nullptr;
  }

  Operand operand(const Storage& array, const Index3& cell) const {
    return {array.address(cell),
            nullptr,
            0,
            array.stride[tiling_.cross] * array.element,
            array.stride[tiling_.march] * array.element,
            0};
  }

  Operand result_of(std::size_t s, const Index3& cell) const {
    const Stage& stage = schedule_.stages[s];
    if (schedule_.steps[s].at_home) return operand(stage.target, cell);
    const Window& result = progress_[s].result;
    return {
        nullptr, result.planes, result.offset(cell, tiling_.cross) * stage.element, result.row_cells * stage.element, 0,
        0};
  }

  Operand partials_of(std::size_t s, Index3 cell) const {
    const Box blocks = sum_blocks(tiling_.layout);
    cell[0] /= Layout::row_block;
    return operand(Storage::of(Strided<double>::dense(schedule_.steps[s].partials, blocks)), cell);
  }

  std::byte* acquire(Index element) {
    Pool& pool = pools_[element / 8];
    if (pool.top == nullptr) return std::exchange(untouched_, untouched_ + pool.plane_bytes);
    std::byte* plane = pool.top;
    std::memcpy(&pool.top, plane, sizeof(std::byte*));
    return plane;
  }

  void release(std::size_t s, Index front) {
    Progress& progress = progress_[s];
    Pool& pool = pools_[schedule_.stages[s].element / 8];
    for (const Index end = std::min(front + schedule_.steps[s].tail, progress.done); progress.kept < end;
         ++progress.kept) {
      std::byte* plane = progress.result.plane(progress.kept);
      std::memcpy(plane, &pool.top, sizeof(std::byte*));
      pool.top = plane;
    }
  }

  const Schedule& schedule_;
  const Tiling& tiling_;
  Box part_, tile_;
  Borders borders_[Schedule::most_in_place];
  std::byte *scratch_, *untouched_ = nullptr;
  Pool pools_[2] = {};
  Progress progress_[most_stages];
};

}  // namespace fluidpde::detail
