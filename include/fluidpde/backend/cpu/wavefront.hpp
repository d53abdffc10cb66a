// Runs all stages of a sweep on one thread's part, tile by tile, in one pass over memory.
//
// A front moves along the slowest axis. Each stage works ahead of it by its overlap, so what it reads is just ready.
// A result lives in a few planes of scratch memory, and the plane freed last is used next, while it is still in cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <optional>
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
      borders_[n].emplace(*schedule.in_place[n], scratch).save_around(tiling_, part);
    }
    for (Pool& pool : pools_)
      pool.free = reinterpret_cast<std::byte**>(std::exchange(scratch, scratch + schedule.stack_bytes()));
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

  // A stack of the free planes of one element size.
  struct Pool {
    std::byte** free;
    Index count, plane_bytes;
  };

  void save_end_of(const Box& tile, int axis, Index t) {
    if (t + 1 == tiling_.tiles[axis]) return;
    for (int n = 0; n < schedule_.in_place_count; ++n) borders_[n]->save_end_of(tiling_, tile, axis, t);
  }

  void run_tile() {
    const int march = tiling_.march;
    const Index3 extent{{tile_.extent(0), tile_.extent(1), tile_.extent(2)}};
    const Index3 first{{tile_.lo[0] - schedule_.margin(), march == 2 ? tile_.lo[1] - tiling_.overlap - 1 : 0, 0}};
    untouched_ = scratch_;
    pools_[0] = {pools_[0].free, 0, schedule_.plane_bytes(extent, 4)};
    pools_[1] = {pools_[1].free, 0, schedule_.plane_bytes(extent, 8)};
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
      Pool& pool = pools_[stage.element / 8];
      if (take_over(s, fresh)) {
        if (lo < fresh.lo[march]) acquire(progress.result, lo, lo + 1, pool);
        if (hi > end) acquire(progress.result, end, hi, pool);
      } else {
        acquire(progress.result, lo, hi, pool);
      }
    }
    tiling_.for_each_piece(fresh, schedule_.steps[s].reads_in_place ? &tile_ : nullptr,
                           [&](const Box& piece, const Index3& at) { compute(s, piece, at); });
    if (stage.ghosts != nullptr)
      tiling_.for_each_piece(fresh, nullptr, [&](const Box& piece, const Index3& at) {
        reinterpret_cast<void (*)(const Fresh&)>(stage.ghost_kernel)(
            {&tiling_, stage.ghosts, &progress.result, piece, at});
      });
    if (in_scratch && stage.stores()) store(s, fresh);

    if (in_scratch && stage.last_reader < 0) release(s, front);
    for (const Source& source : std::span(stage.sources, stage.source_count))
      if (source.stage >= 0 && schedule_.stages[source.stage].last_reader == static_cast<int>(s) &&
          schedule_.in_scratch(source.stage))
        release(source.stage, front);
  }

  void compute(std::size_t s, const Box& piece, const Index3& at) {
    const Stage& stage = schedule_.stages[s];
    Rows block = rows_of(stage, piece, at);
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
    if (stage.reduces()) block.out = partials_of(s, at);
    reinterpret_cast<void (*)(const Rows&)>(stage.kernel)(block);
  }

  // Copies the tile's own share of some planes to the target.
  void store(std::size_t s, const Box& fresh) {
    const Stage& stage = schedule_.stages[s];
    const int march = tiling_.march;
    const Box box =
        tile_.with(march, std::max(fresh.lo[march], tile_.lo[march]), std::min(fresh.hi[march], tile_.hi[march]));
    if (box.empty()) return;
    Rows block = rows_of(stage, box, box.lo);
    block.cells *= stage.element;
    block.in[0] = result_of(s, box.lo);
    block.out = operand(stage.target, box.lo);
    schedule_.copy_kernel(block);
  }

  // The operands are left for the caller to set.
  Rows rows_of(const Stage& stage, const Box& box, const Index3& at) const {
    Rows block;
    block.stage = &stage;
    block.first = at;
    block.cells = box.extent(0);
    block.rows = box.extent(tiling_.cross);
    block.planes = box.extent(tiling_.march);
    block.first_plane = box.lo[tiling_.march];
    return block;
  }

  const Storage* find(const Storage& array, const Box& piece) const {
    for (int n = 0; n < schedule_.in_place_count; ++n)
      if (borders_[n]->array().data == array.data) return borders_[n]->find(piece);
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

  // Gives stage s the planes below those that it reads, if they are computed as one piece.
  bool take_over(std::size_t s, const Box& fresh) {
    const Schedule::Step& step = schedule_.steps[s];
    if (step.donor < 0 || !(step.reads_in_place ? tile_ : tiling_.layout.owned).contains(fresh)) return false;
    Progress& donor = progress_[step.donor];
    const Index first = fresh.lo[tiling_.march], end = fresh.hi[tiling_.march];
    if (donor.kept != first - 1) return false;
    for (Index k = first; k < end; ++k) progress_[s].result.plane(k) = donor.result.plane(k - 1);
    donor.kept = end - 1;
    return true;
  }

  void acquire(Window& result, Index first, Index end, Pool& pool) {
    const Index reused = std::min(end - first, pool.count);
    std::byte* const* const free = pool.free + (pool.count -= reused);
    for (Index n = 0; n < reused; ++n) result.plane(first + n) = free[n];
    for (Index k = first + reused; k < end; ++k)
      result.plane(k) = std::exchange(untouched_, untouched_ + pool.plane_bytes);
  }

  void release(std::size_t s, Index front) {
    Progress& progress = progress_[s];
    Pool& pool = pools_[schedule_.stages[s].element / 8];
    const Index first = progress.kept, count = std::min(front + schedule_.steps[s].tail, progress.done) - first;
    if (count <= 0) return;
    std::byte** const free = pool.free + pool.count;
    for (Index n = 0; n < count; ++n) free[n] = progress.result.plane(first + n);
    pool.count += count;
    progress.kept += count;
  }

  const Schedule& schedule_;
  const Tiling& tiling_;
  Box part_, tile_;
  std::optional<Borders> borders_[Schedule::most_in_place];
  std::byte *scratch_, *untouched_ = nullptr;
  Pool pools_[2] = {};
  Progress progress_[most_stages];
};

}  // namespace fluidpde::detail
