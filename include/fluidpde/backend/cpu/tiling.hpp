// How a sweep is cut up on the CPU: into one part per thread, and each part into tiles whose planes stay in cache.
//
// Tiles do not exchange results. Each computes its early stages on a wider box, narrower by one reach per stage, and
// that one mechanism serves tile borders, periodic sides and the halo of a split layout.
#pragma once

#include <algorithm>
#include <span>

#include "fluidpde/backend/array.hpp"
#include "fluidpde/backend/cpu/rows.hpp"

namespace fluidpde::detail {

class Tiling {
 public:
  Layout layout;
  int march, cross;
  int overlap = 0;          // the largest of any stage
  Index3 parts{{1, 1, 1}};  // per axis
  Index3 tiles{{1, 1, 1}};  // per axis of a part
  Index3 largest{};         // a bound on a tile's extents
  Index planes_per_step = 1;

  Tiling(const Layout& of, std::span<const Stage> stages, int threads, Index cache_bytes)
      : layout(of), march(march_axis(of.dim)), cross(cross_axis(of.dim)) {
    Index widest = 4, held = 0;  // bytes per cell of a plane: of one result, and of all those kept between steps
    for (const Stage& stage : stages) {
      overlap = std::max(overlap, stage.overlap);
      widest = std::max(widest, stage.element);
      if (stage.ghosts != nullptr) held += 2 * stage.element;
    }
    if (threads > 1) choose_parts(threads);

    const Index part_x = extent(0, parts[0]), row_bytes = cache_bytes / (layout.dim == 3 ? 128 : 16);
    tiles[0] = std::clamp<Index>(part_x * widest / row_bytes, 1, most(0, parts[0]));
    const Index row = extent(0, parts[0] * tiles[0]);
    if (layout.dim == 3) {
      // Below ten overlaps, recomputing costs more than spilling into the shared cache does.
      const Index in_cache = cache_bytes / (row * (held + 2 * widest));
      const Index rows =
          std::max<Index>({in_cache - overlap, std::min<Index>(10 * overlap, 8 * in_cache), 2 * overlap + 4});
      tiles[1] = std::min(ceil_div(extent(1, parts[1]), rows), most(1, parts[1]));
    }
    for (int a = 0; a < 3; ++a) {
      const Index cuts = parts[a] * tiles[a];
      largest[a] = cuts == 1 ? layout.owned.extent(a) : extent(a, cuts) + 3 * unit(a);
      closes_[a] = a != march && cuts == 1 && layout.wraps(a);
    }
    const Index plane_bytes = row * extent(cross, parts[cross] * tiles[cross]) * widest;
    planes_per_step = std::clamp<Index>(cache_bytes / 8 / plane_bytes, 1, window / 2);
  }

  // Whole planes, shared out by the caller.
  explicit Tiling(const Layout& of) : layout(of), march(march_axis(of.dim)), cross(cross_axis(of.dim)) {
    for (int a = 0; a < 3; ++a) closes_[a] = a != march && layout.wraps(a);
  }

  Index part_count() const { return parts[0] * parts[1] * parts[2]; }

  Box part(Index p) const {
    Box box = layout.owned;
    for (int a = 0; a < 3; ++a) {
      if (parts[a] == 1) continue;
      box = box.share(a, p % parts[a], parts[a], unit(a));
      p /= parts[a];
    }
    return box;
  }

  Box tile(const Box& within, int axis, Index t) const { return within.share(axis, t, tiles[axis], unit(axis)); }

  // A tile that spans a periodic axis takes its ghosts from its own other end, with nothing to recompute.
  bool closes(int axis) const { return closes_[axis]; }

  // Whether tiles have a border across x, and so a margin.
  bool cuts_rows() const { return overlap > 0 && (parts[0] * tiles[0] > 1 || !layout.owns_all_of(0)); }

  // The cells on which a stage with this overlap is computed for a tile.
  Box region(Box box, int by) const {
    if (by == 0) return box;
    for (int a = 1; a < layout.dim; ++a)
      if (!closes_[a]) box = layout.widened(box, a, by);
    if (!cuts_rows()) return box;
    // Along x all overlaps are rounded out alike, to whole vectors of the row that they fall in.
    box = layout.widened(box, 0, overlap);
    const Index n = layout.cells[0], lo = box.lo[0], hi = box.hi[0];
    const bool wraps = layout.periodic[0];
    const Index row_lo = wraps && lo < 0 ? -n : 0, row_hi = wraps && hi > n ? n : 0;
    const Index end = row_hi + round_up(hi - row_hi, vector);
    return box.with(0, row_lo + ((lo - row_lo) & -vector), hi <= n ? std::min(end, n) : end);
  }

  // Calls visit(piece, at) for the pieces of a box that no periodic side, and no side of `cuts`, runs through. `at` is
  // the piece's first cell wrapped into the grid. Pieces come in order of x.
  template <class Visit>
  void for_each_piece(const Box& box, const Box* cuts, const Visit& visit) const {
    if (cuts != nullptr ? cuts->contains(box) : layout.owned.contains(box)) return visit(box, box.lo);
    Box piece;
    Index3 at{};
    const auto next = [&](int a) {
      const Index lo = piece.lo[a] = piece.hi[a], n = layout.cells[a];
      Index hi = box.hi[a];
      at[a] = layout.periodic[a] && (lo < 0 || lo >= n) ? (lo % n + n) % n : lo;
      if (layout.periodic[a]) hi = std::min(hi, lo + n - at[a]);
      if (cuts != nullptr && lo < cuts->hi[a]) hi = std::min(hi, lo < cuts->lo[a] ? cuts->lo[a] : cuts->hi[a]);
      piece.hi[a] = hi;
      return lo < box.hi[a];
    };
    for (piece.hi[2] = box.lo[2]; next(2);)
      for (piece.hi[1] = box.lo[1]; next(1);)
        for (piece.hi[0] = box.lo[0]; next(0);) visit(piece, at);
  }

  // Where arrays keep that cell: wrapped too, unless it lies in the halo of a split axis.
  Index3 stored_at(const Box& piece, Index3 at) const {
    for (int a = 0; a < 3; ++a)
      if (at[a] != piece.lo[a] && !layout.owns_all_of(a)) at[a] = piece.lo[a];
    return at;
  }

 private:
  static constexpr Index vector = 16;  // cells in the widest vector
  static_assert(most_overlap + vector <= row_slack);

  // Cuts fall between the blocks of a sum, and between the pairs of cells that a restriction joins.
  static Index unit(int axis) { return axis == 0 ? Layout::row_block : 2; }

  Index extent(int axis, Index cuts) const {
    return cuts == 1 ? layout.owned.extent(axis) : ceil_div(layout.owned.extent(axis), cuts);
  }

  // The most tiles in a part: an overlap must not reach past the next tile.
  Index most(int axis, Index part_count) const {
    const Index units = layout.owned.extent(axis) / unit(axis) / part_count;
    return std::max<Index>(1, axis == 0 ? units : units / (overlap / 2 + 1));
  }

  // The cuts that leave the least work in one part, overlap included. Cuts across the slower axes are the cheaper.
  void choose_parts(Index threads) {
    const auto most_parts = [&](int a, Index left) {
      return std::clamp<Index>(layout.owned.extent(a) / unit(a), 1, left);
    };
    const auto cost = [&](int a, Index cuts) {
      return static_cast<double>(extent(a, cuts) + (cuts == 1 ? 0 : a == 0 ? unit(0) : overlap + 3 - a));
    };
    double least = -1;
    for (Index z = most_parts(2, threads); z > 0; --z)
      for (Index y = most_parts(1, threads / z); y > 0; --y)
        for (const Index x : {Index{1}, most_parts(0, threads / (z * y))}) {
          const double work = cost(0, x) * cost(1, y) * cost(2, z);
          if (least < 0 || work < least) least = work, parts = {{x, y, z}};
        }
  }

  Vec<bool, 3> closes_{};
};

}  // namespace fluidpde::detail
