// One value per cell of a layout, in a backend's memory. Walls take no storage: a sweep makes their ghosts as it goes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "fluidpde/backend/buffer.hpp"
#include "fluidpde/backend/layout.hpp"

namespace fluidpde::detail {

// Row kernels work in whole vectors, so they may read this many cells past either end of a row.
inline constexpr Index row_slack = 32;

// Where the cells of a box lie in an allocation.
struct Shape {
  Index3 stride{};
  Index offset = 0, bytes = 0;

  Shape() = default;

  // Rows start on a cache line, unless that would more than double them. A stride of a whole number of pages would
  // put neighbouring rows in the same cache sets.
  Shape(const Layout& layout, const Box& stored, Index element, bool one_row = false) {
    const Index line = 64 / element, first = layout.owned.lo[0];
    const auto off_page = [&](Index n) { return n * element % 4096 == 0 ? n + line : n; };
    const Index lead = round_up(first - stored.lo[0], 16), n = lead + stored.hi[0] - first;
    const Index row = 2 * n < line ? n : off_page(round_up(n, line)), plane = off_page(row * stored.extent(1));
    stride = one_row ? Index3{{1, 0, 0}} : Index3{{1, row, plane}};
    offset = row_slack + lead - dot({{first, stored.lo[1], stored.lo[2]}}, stride);
    bytes = ((one_row ? row : plane * stored.extent(2)) + 2 * row_slack) * element;
  }
};

template <Precision T>
struct Fill {
  Strided<T> cells;
  T value;
  FLUIDPDE_CELL void operator()(const Index3& cell) const { cells(cell) = value; }
};

template <Precision T, Backend B>
class Array {
 public:
  Array() = default;
  FLUIDPDE_NOINLINE Array(const Array&) = default;
  FLUIDPDE_NOINLINE Array(Array&&) noexcept = default;
  FLUIDPDE_NOINLINE Array& operator=(const Array&) = default;
  FLUIDPDE_NOINLINE Array& operator=(Array&&) noexcept = default;
  FLUIDPDE_NOINLINE ~Array() = default;

  // Zeros on the owned box and, where the layout is split, on a halo of the given depth.
  FLUIDPDE_COLD Array(const B& backend, const Layout& layout, Index halo = 0)
      : Array(backend, layout, layout.with_halo(halo), /*one_row=*/false) {}

  // The same value everywhere, stored as one row. It can only be read.
  FLUIDPDE_COLD static Array constant(const B& backend, const Layout& layout, T value) {
    Array array(backend, layout, layout.with_halo(row_slack), /*one_row=*/true);
    if (value != 0) array.fill(value);
    return array;
  }

  FLUIDPDE_NOINLINE void fill(T value) {
    for_each(backend(), is_constant() ? stored_.layer(1, 0).layer(2, 0) : stored_, Fill<T>{cells(), value});
  }

  const B& backend() const { return memory_.backend(); }
  const Layout& layout() const { return layout_; }
  const Box& stored() const { return stored_; }
  bool is_constant() const { return shape_.stride[1] == 0; }
  bool empty() const { return memory_.size() == 0; }
  bool has_padded_rows() const { return shape_.stride[1] * sizeof(T) % 64 == 0; }

  Strided<T> cells() { return at(reinterpret_cast<T*>(memory_.data())); }
  Strided<const T> cells() const { return at(reinterpret_cast<const T*>(memory_.data())); }
  Buffer<std::byte, B>& memory() { return memory_; }

  // Calls visit(cells) with the values in host memory.
  template <class Visit>
  void read(const Visit& visit) const {
    if constexpr (B::on_host) {
      visit(cells());
    } else {
      std::vector<T> mirror(size());
      backend().download(mirror.data(), memory_.data(), memory_.bytes());
      visit(at(std::as_const(mirror).data()));
    }
  }

  // The same, through the kept mirror if there is one.
  template <class Visit>
  void read(const Visit& visit) {
    if (mirror_.empty()) return std::as_const(*this).read(visit);
    backend().download(mirror_.data(), memory_.data(), memory_.bytes());
    visit(at(std::as_const(mirror_).data()));
  }

  // Calls fill(cells) to set every value from the host.
  template <class Write>
  void write(const Write& fill) {
    if constexpr (B::on_host) {
      fill(cells());
    } else {
      std::vector<T> own(mirror_.empty() ? size() : 0);
      T* mirror = mirror_.empty() ? own.data() : mirror_.data();
      fill(at(mirror));
      backend().upload(memory_.data(), mirror, memory_.bytes());
    }
  }

  // For an array that is written in every step, when nothing may be allocated.
  void keep_host_mirror() { mirror_.resize(B::on_host ? 0 : size()); }

 private:
  Array(const B& backend, const Layout& layout, const Box& stored, bool one_row)
      : layout_(layout), stored_(stored), shape_(layout, stored, sizeof(T), one_row), memory_(backend, shape_.bytes) {}

  std::size_t size() const { return memory_.bytes() / sizeof(T); }

  template <class U>
  Strided<U> at(U* data) const {
    return {data, shape_.offset, shape_.stride};
  }

  Layout layout_;
  Box stored_;
  Shape shape_;
  Buffer<std::byte, B> memory_;
  std::vector<T> mirror_;
};

}  // namespace fluidpde::detail
