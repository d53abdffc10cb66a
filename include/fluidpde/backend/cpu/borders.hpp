// Lets a sweep update an array in place: keeps the old values that a tile reads beyond its own box, from before the
// tile that owns them overwrites them.
#pragma once

#include <cstddef>
#include <cstring>

#include "fluidpde/backend/cpu/tiling.hpp"

namespace fluidpde::detail {

class Borders {
 public:
  // What save() needs for one part, with elements of 8 bytes.
  static Index bytes(const Tiling& tiling) {
    const int dim = tiling.layout.dim;
    Index3 wide{};
    for (int a = 0; a < 3; ++a)
      wide[a] = tiling.largest[a] * tiling.tiles[a] + (a == 0 ? 3 * row_slack : a < dim ? 2 * tiling.overlap : 0);
    Index cells = 0;
    for (int a = 0; a < dim; ++a) {
      const bool open = tiling.parts[a] > 1 || !tiling.layout.owns_all_of(a) || tiling.layout.periodic[a];
      const Index slabs = (open && !tiling.closes(a) ? 2 : 0) + (tiling.tiles[a] > 1 ? 2 : 0);
      cells += slabs * (wide[0] * wide[1] * wide[2] / wide[a] * (a == 0 ? row_slack : tiling.overlap) + row_slack);
    }
    return round_up(8 * cells, 64);
  }

  Borders(const Storage& array, std::byte* scratch) : array_(array), free_(scratch) {}

  const Storage& array() const { return array_; }

  // The cells around a thread's part. No thread may start before all have done this.
  void save_around(const Tiling& tiling, const Box& part) {
    Box wide = tiling.region(part, tiling.overlap);
    for (int a = 2; a >= 0; --a) {
      save(tiling, wide.with(a, wide.lo[a], part.lo[a]), slabs_[2 * a]);
      save(tiling, wide.with(a, part.hi[a], wide.hi[a]), slabs_[2 * a + 1]);
      wide = wide.with(a, part.lo[a], part.hi[a]);
    }
  }

  // The end of tile t along x or y, for tile t + 1 to read. Two are kept, since tile t still needs the one before.
  void save_end_of(const Tiling& tiling, const Box& tile, int axis, Index t) {
    const Index end = tile.hi[axis], depth = end - tiling.region(tile.with(axis, end, end), tiling.overlap).lo[axis];
    // Room for the largest, since the slab is used again.
    const Box room = axis == 0 ? tile.with(1, 0, tiling.largest[1]) : tile;
    Slab& slab = slabs_[6 + 2 * axis + t % 2];
    if (slab.cells.data == nullptr) slab.cells.data = take(room.with(axis, 0, depth));
    save(tiling, tile.with(axis, end - depth, end), slab);
  }

  // Where the old values of a piece are, or null if the array still has them.
  const Storage* find(const Box& piece) const {
    for (const Slab& slab : slabs_)
      if (slab.cells.data != nullptr && slab.box.contains(piece)) return &slab.cells;
    return nullptr;
  }

 private:
  struct Slab {
    Box box;
    Storage cells;
  };

  static Index row_of(const Box& box) { return round_up(box.extent(0), 16); }

  std::byte* take(const Box& box) {
    return std::exchange(free_, free_ + (row_of(box) * box.extent(1) * box.extent(2) + row_slack) * array_.element);
  }

  FLUIDPDE_NOINLINE void save(const Tiling& tiling, const Box& box, Slab& slab) {
    if (box.empty()) return;
    const Index3 stride{{1, row_of(box), row_of(box) * box.extent(1)}};
    slab = {box,
            {slab.cells.data != nullptr ? slab.cells.data : take(box), -dot(box.lo, stride), stride, array_.element}};
    tiling.for_each_piece(box, nullptr, [&](const Box& piece, const Index3& wrapped) {
      const Index3 at = tiling.stored_at(piece, wrapped);
      for (Index k = 0; k < piece.extent(2); ++k)
        for (Index j = 0; j < piece.extent(1); ++j)
          std::memcpy(slab.cells.address({{piece.lo[0], piece.lo[1] + j, piece.lo[2] + k}}),
                      array_.address({{at[0], at[1] + j, at[2] + k}}), piece.extent(0) * array_.element);
    });
  }

  Storage array_;
  std::byte* free_ = nullptr;
  Slab slabs_[10];  // two for each axis of the part, then two for each of x and y of its tiles
};

}  // namespace fluidpde::detail
