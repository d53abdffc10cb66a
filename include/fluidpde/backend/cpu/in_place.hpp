// One stencil applied to an array in place: a single explicit step, which has no other stages to share its pass with.
//
// The wavefront would copy the array's planes and then compute, so that neither hides the other's waits. Here the one
// loop that computes a row also saves the row ahead of it, into a ring of three planes. The bits are the same.
#pragma once

#include <utility>

#include "fluidpde/backend/cpu/slabs.hpp"

namespace fluidpde::detail {

// The input that is updated comes from the ring; the others are arrays.
template <int D, Precision T>
struct SlabReader {
  const Stage& stage;
  Planes<D, T> old;
  Index3 first;

  FLUIDPDE_INLINE Planes<D, T> open(Slot<T, true> /*slot*/) const { return old; }
  template <Precision U>
  FLUIDPDE_INLINE Planes<D, U> open(Slot<U, false> slot) const {
    const Source& source = stage.sources[slot.index];
    const U* centre = &source.array.as<const U>()(first);
    return {centre, centre, centre + source.reach * source.array.stride[D - 1], source.array.stride[1]};
  }
  FLUIDPDE_INLINE Same<double> open(Scalar scalar) const { return {*scalar.address}; }
  FLUIDPDE_INLINE Index3 open(Position /*position*/) const { return first; }
};

template <int D, Precision T, class Recorded>
struct InPlaceRows {
  using Arguments = Slab;

  template <int Bytes>
  static FLUIDPDE_INLINE void run(const Slab& slab) {
    const auto bound = slab.stencil->unpack<Recorded>();
    march<Bytes>(slab, bound.functor, bound.inputs);
  }

 private:
  template <int Bytes, class F, std::size_t... I, class... Inputs>
  static FLUIDPDE_INLINE void march(const Slab& slab, const F functor,
                                    const Items<std::index_sequence<I...>, Inputs...> inputs) {
    Window ring;
    slab.start(ring);
    const Layout& layout = slab.tiling->layout;
    const Strided<T> u = slab.stencil->target.as<T>();
    const RowEnd<T> lower(layout, *slab.load->ghosts, 0), upper(layout, *slab.load->ghosts, 1);
    const Index n = layout.cells[0], rows = D == 3 ? layout.cells[1] : 1, stride = ring.row_cells,
                hi = slab.box.hi[D - 1];
    const auto first_row = [&](Index plane) { return reinterpret_cast<T*>(slab.ring(plane)) + (D == 3 ? stride : 0); };
    T *below = first_row(0), *centre = first_row(1), *above = first_row(2), *const last = first_row(3);
    const Index vectors = (n * Index{sizeof(T)} + Bytes - 1) / Bytes;
    LaneSum<T, Bytes> check;

    for (Index k = slab.box.lo[D - 1]; k < hi; ++k) {
      const SlabReader<D, T> reader{*slab.stencil, {below, centre, above, stride}, shifted({}, D - 1, k)};
      T* const out = &u(reader.first);
      const bool inner = k + 1 < hi;
      for (Index j = 0; j < rows; ++j) {
        row<Bytes>(functor, n, vectors, inner ? out + u.stride[D - 1] + j * u.stride[1] : last + j * stride,
                   above + j * stride, out + j * u.stride[1], check,
                   moved(opened(reader, static_cast<const Item<I, Inputs>&>(inputs).item), 0, j)...);
        if (D == 2 && inner) lower.write(above, k + 1, 0), upper.write(above, k + 1, 0);
      }
      if (D == 3 && inner) {
        ring.plane(k + 1) = reinterpret_cast<std::byte*>(above - stride);
        ring.plane(k + 2) = reinterpret_cast<std::byte*>(below - stride);  // in case it is written as a wall's ghosts
        slab.write_ghosts(ring, k + 1);
      }
      below = std::exchange(centre, std::exchange(above, below));
    }
    slab.check() = check.total();
  }

  template <int Bytes, class F, class... In>
  static FLUIDPDE_INLINE void row(const F functor, Index cells, Index vectors, const T* ahead, T* saved, T* out,
                                  LaneSum<T, Bytes>& check, const In... in) {
    // Said as a product, so that g++ -O2 still sees that no scalar remainder is needed.
    const Index n = vectors * (Bytes / Index{sizeof(T)});
    FLUIDPDE_INDEPENDENT
    for (Index i = 0; i < n; ++i) {
      saved[i] = ahead[i];
      out[i] = static_cast<T>(functor(moved(in, i, 0)...));
    }
    check.add(out, cells, Finite<T>::shrink);
  }
};

}  // namespace fluidpde::detail
