// Shares out a sweep that is one stencil in place (see in_place.hpp): each thread takes a slab of whole planes, and a
// ring of four planes for their old values.
#pragma once

#include <cstring>
#include <span>

#include "fluidpde/backend/cpu/ghosts.hpp"
#include "fluidpde/backend/cpu/threads.hpp"

namespace fluidpde::detail {

// Whether a sweep is just: load an array, apply one stencil, store it there, and perhaps check it.
inline bool is_one_stencil_in_place(std::span<const Stage> stages) {
  return (stages.size() == 2 || (stages.size() == 3 && stages[2].kind == Stage::Kind::check)) &&
         stages[0].kind == Stage::Kind::copy && stages[1].in_place_kernel != nullptr && stages[1].padded &&
         stages[1].target.data == stages[0].sources[0].array.data;
}

struct Slab {
  const Tiling* tiling;
  const Stage *load, *stencil;
  Box box;
  Index row_cells, plane_bytes;
  std::byte* scratch;

  // Becomes a number that is finite if all results are.
  double& check() const { return *reinterpret_cast<double*>(scratch); }
  std::byte* ring(Index n) const { return scratch + 128 + n * plane_bytes; }

  // Ring planes 0 and 3 are the old ones next to the slab. No thread may start before all slabs have them.
  void save_borders() const {
    const Index n = tiling->layout.cells[tiling->march], lo = box.lo[tiling->march], hi = box.hi[tiling->march];
    const bool periodic = tiling->layout.periodic[tiling->march];
    if (lo > 0 || periodic) copy_plane((lo + n - 1) % n, ring(0));
    if (hi < n || periodic) copy_plane(hi % n, ring(3));
  }

  // Fills the window for the first plane, and ring plane 3 if it lies beyond a wall.
  FLUIDPDE_NOINLINE void start(Window& old) const {
    const Index n = tiling->layout.cells[tiling->march], lo = box.lo[tiling->march];
    old.first = {{0, tiling->march == 2 ? -1 : 0, 0}};
    old.row_cells = row_cells;
    if (box.hi[tiling->march] == n && !tiling->layout.periodic[tiling->march]) {
      old.plane(n - 1) = ring(2), old.plane(n) = ring(3);
      copy_plane(n - 1, ring(2));
      write_ghosts(old, n - 1);
    }
    old.plane(lo - 1) = ring(0), old.plane(lo) = ring(1), old.plane(lo + 1) = ring(2);
    copy_plane(lo, ring(1));
    write_ghosts(old, lo);
  }

  void write_ghosts(Window& old, Index k) const {
    const Box plane = box.layer(tiling->march, k);
    reinterpret_cast<void (*)(const Fresh&)>(load->ghost_kernel)({tiling, load->ghosts, &old, plane, plane.lo});
  }

  void copy_plane(Index k, std::byte* to) const {
    const Layout& layout = tiling->layout;
    for (Index j = 0; j < layout.cells[tiling->cross]; ++j)
      std::memcpy(to + (layout.dim == 3 ? j + 1 : 0) * row_cells * stencil->element,
                  stencil->target.address(shifted(shifted({}, tiling->cross, j), tiling->march, k)),
                  layout.cells[0] * stencil->element);
  }
};

class Slabs {
 public:
  Slabs(const Layout& layout, Index element, int threads)
      : tiling_(layout),
        count_(threads),
        row_cells_(row_with_ghosts(layout.cells[0], element)),
        plane_bytes_(staggered((layout.dim == 3 ? layout.cells[1] + 2 : 1) * row_cells_ * element)) {}

  // A ring must stay in the shared cache, and a slab must be worth its borders.
  bool fit(Index cache_bytes) const {
    const Layout& layout = tiling_.layout;
    return layout.dim > 1 && layout.with_halo(1) == layout.owned && bytes_each() <= 8 * cache_bytes &&
           layout.cells[tiling_.march] >= 4 * count_;
  }

  Index bytes() const { return count_ * bytes_each(); }

  template <ThreadPolicy Threads>
  void run(std::span<const Stage> stages, std::byte* scratch) const {
    const Stage* const load = stages.data();
    // Copying a few short borders takes one thread less time than a barrier.
    const bool few = bytes() - bytes_each() <= 32768;
    for (Index n = 0; n < count_ && few; ++n) slab(n, load, scratch).save_borders();
    Threads::run(static_cast<int>(count_), [this, load, scratch, few, ghosts = load->ghosts](int rank, int size) {
      if (rank > 0) {
        fetch_shared(load, 2 * sizeof *load);
        fetch_shared(ghosts, sizeof *ghosts);
        fetch_shared(this, sizeof(Slabs));
      }
      for (Index n = rank; n < count_ && !few; n += size) slab(n, load, scratch).save_borders();
      if (!few) Threads::barrier(size);
      for (Index n = rank; n < count_; n += size)
        reinterpret_cast<void (*)(const Slab&)>(load[1].in_place_kernel)(slab(n, load, scratch));
    });
    if (stages.size() < 3) return;
    *stages[2].result = 0;
    for (Index n = 0; n < count_; ++n) *stages[2].result += slab(n, load, scratch).check();
  }

 private:
  Index bytes_each() const { return 128 + 4 * plane_bytes_ + 8 * row_slack; }

  Slab slab(Index n, const Stage* load, std::byte* scratch) const {
    const Box planes = tiling_.layout.owned.share(tiling_.march, n, count_);
    return {&tiling_, load, load + 1, planes, row_cells_, plane_bytes_, scratch + n * bytes_each()};
  }

  Tiling tiling_;
  Index count_, row_cells_, plane_bytes_;
};

}  // namespace fluidpde::detail
