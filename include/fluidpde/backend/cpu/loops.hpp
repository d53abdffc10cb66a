// The CPU's plain loops, for set-up, walls and copies: a functor is called with each index of a box.
#pragma once

#include <concepts>

#include "fluidpde/backend/cpu.hpp"
#include "fluidpde/backend/direct.hpp"

namespace fluidpde::detail {

template <class Threads, class Vectors, std::invocable<Index3> F>
FLUIDPDE_NOINLINE void for_each(const BasicCpu<Threads, Vectors>& backend, const Box& box, const F& functor) {
  Threads::run(backend.team_for(box.count() / 2), [&](int rank, int size) {
    const int axis = box.extent(2) >= size ? 2 : box.extent(1) >= size ? 1 : 0;
    const F local = functor;
    for_each_index(box.share(axis, rank, size), local);
  });
}

// u = functor(u, inputs...) cell after cell, x fastest, or all in reverse. Each cell sees the new values before it.
template <class Threads, class Vectors, Precision T, class F, class... Inputs>
void in_order(const BasicCpu<Threads, Vectors>& /*backend*/, bool reverse, const Layout& layout, const Strided<T>& u,
              const Ghosts& ghosts, const F functor, const Inputs... inputs) {
  [[maybe_unused]] const KernelArithmetic mode;
  const auto around = Surrounded<T>::of(u, layout, &ghosts);
  const Index3 n = layout.cells;
  // Each cell waits for the one before it. A few rows at a time, each a cell behind the last, give the same numbers
  // and overlap those waits.
  constexpr Index abreast = 4;
  for (Index k = 0; k < n[2]; ++k)
    for (Index j = 0; j < n[1]; j += abreast)
      for (Index i = 0; i < n[0] + abreast - 1; ++i)
        for (Index row = larger<Index>(0, i - n[0] + 1); row < smaller(smaller(abreast, i + 1), n[1] - j); ++row) {
          const Index3 cell =
              reverse ? Index3{{n[0] - 1 - i + row, n[1] - 1 - j - row, n[2] - 1 - k}} : Index3{{i - row, j + row, k}};
          u(cell) = functor(at_cell(around, cell), at_cell(inputs, cell)...);
        }
}

}  // namespace fluidpde::detail
