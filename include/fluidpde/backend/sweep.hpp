// The seam between the mathematics and the machine: a few stages over one layout, recorded and then run.
//
//   sweep.over(layout);
//   Cells<double> u = cells_of(array);
//   for (int s = 0; s < 8; ++s) u = sweep.map<double>(Relax{...}, k, sweep.near(u, ghosts), ...);
//   sweep.store(u, array);
//   sweep.reduce<Add>(&sum, Value{}, u);
//   sweep.run();
//
// A sweep means its stages one by one, each over all cells. Results that are not stored need not ever exist in full,
// which lets a backend fuse the stages. An array that a sweep stores to may be read only by that stage and by those
// that lead to it. On a split layout, arrays need a filled halo as deep as the stages reach in all.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "fluidpde/backend/array.hpp"
#include "fluidpde/backend/stage.hpp"
#include "fluidpde/core/error.hpp"

namespace fluidpde::detail {

// The value in the cell.
struct Value {
  template <class U>
  FLUIDPDE_CELL auto operator()(const U& u) const {
    return u();
  }
};

template <Precision T, Backend B>
FLUIDPDE_NOINLINE Cells<T> cells_of(const Array<T, B>& array) {
  return {{-1, 0, Storage::of(array.cells())}};
}

// An array on faces, where a cell reads its lower face as u() and its upper one as u(axis, +1).
template <Precision T, Backend B>
Cells<T> faces_of(const Array<T, B>& array) {
  return {{-1, 1, Storage::of(array.cells())}};
}

template <Backend B, int D>
class Sweep {
 public:
  FLUIDPDE_COLD explicit Sweep(const B& backend) : executor_(backend), stages_(most_stages) {}

  // Sets scratch memory aside, so that sweeps over this layout or a smaller one allocate nothing. `in_place` is for
  // sweeps that read neighbours of an array and also store to it; `element` is the size of the widest result.
  void reserve(const Layout& layout, Index element, bool in_place) { executor_.reserve(layout, element, in_place); }

  // How many repetitions of one stencil are best put in one sweep.
  int depth(const Layout& layout) const { return executor_.depth(layout); }

  FLUIDPDE_NOINLINE void over(const Layout& layout) {
    layout_ = layout;
    count_ = 0;
  }

  // result = T(functor(accessors...)) in every cell.
  template <Precision T, class F, class... Inputs>
  FLUIDPDE_NOINLINE Cells<T> map(const F& functor, const Inputs&... inputs) {
    Stage& stage = append(Stage::Kind::map, sizeof(T));
    using Recorded = decltype(record(stage, functor, inputs...));
    record(stage, functor, inputs...);
    stage.kernel = Executor<B>::template map_kernel<D, T, Recorded>();
    return last<T>();
  }

  // The same, for a stencil that is often all that its sweep does to an array. It takes longer to compile.
  template <Precision T, class F, class... Inputs>
  Cells<T> map_perhaps_alone(const F& functor, const Inputs&... inputs) {
    map<T>(functor, inputs...);
    Stage& stage = stages_[count_ - 1];
    stage.in_place_kernel = Executor<B>::template in_place_kernel<D, T, decltype(record(stage, functor, inputs...))>();
    return last<T>();
  }

  // An array as a result, whose neighbours can then be read.
  template <Precision T>
  Cells<T> load(const Cells<T>& cells) {
    map<T>(Value{}, cells);
    stages_[count_ - 1].kind = Stage::Kind::copy;
    return last<T>();
  }

  // A result with its neighbours. Beyond a wall they follow `ghosts`, which must last until run().
  template <Precision T>
  FLUIDPDE_NOINLINE Near<T> near(const Cells<T>& cells, const Ghosts& ghosts) {
    const int stage = cells.stage < 0 ? load(cells).stage : cells.stage;
    stages_[stage].ghosts = &ghosts;
    stages_[stage].ghost_kernel = Executor<B>::template ghost_kernel<D, T>();
    return {{stage, 1, {}}};
  }

  template <Precision T>
  FLUIDPDE_NOINLINE void store(Cells<T> cells, Array<T, B>& array) {
    if (cells.stage < 0 || stages_[cells.stage].stores()) cells = load(cells);
    Stage& stage = stages_[cells.stage];
    stage.target = Storage::of(array.cells());
    stage.memory = array.stored() == layout_.owned ? &array.memory() : nullptr;
    stage.padded = array.has_padded_rows() && array.stored().hi[0] == layout_.owned.hi[0];
  }

  // Prolongation: each cell plus the coarse cell that it lies in.
  template <Precision T>
  Cells<T> add_parent(const Cells<T>& fine, const Array<T, B>& coarse) {
    transfer(Stage::Kind::add_parent, fine, coarse).kernel = Executor<B>::template add_parent_kernel<D, T>();
    return last<T>();
  }

  // Restriction: each coarse cell becomes the sum of the cells that lie in it.
  template <Precision T>
  void sum_children(const Cells<T>& fine, Array<T, B>& coarse) {
    transfer(Stage::Kind::sum_children, fine, coarse).kernel = Executor<B>::template sum_children_kernel<D, T>();
  }

  // Folds term(accessors...) over the owned cells into *result, in the backend's memory. The order is fixed.
  template <Fold How, class F, class... Inputs>
  FLUIDPDE_NOINLINE void reduce(double* result, const F& term, const Inputs&... inputs) {
    Stage& stage = append(Stage::Kind::reduce, 0);
    using Recorded = decltype(record(stage, term, inputs...));
    record(stage, term, inputs...);
    stage.kernel = Executor<B>::template reduce_kernel<D, How, Recorded>();
    stage.result = result;
    stage.largest = std::same_as<How, Largest>;
  }

  // *result becomes a number that is finite if all the values are.
  template <Precision T>
  void check_finite(double* result, const Cells<T>& cells) {
    reduce<Add>(result, Finite<T>{}, cells);
    stages_[count_ - 1].kind = Stage::Kind::check;
  }

  FLUIDPDE_NOINLINE void run() {
    for (std::size_t s = count_; s-- > 0;)
      for (const Source& source : std::span(stages_[s].sources, stages_[s].source_count)) {
        if (source.stage < 0) continue;
        Stage& producer = stages_[source.stage];
        producer.overlap = larger(producer.overlap, stages_[s].overlap + source.reach);
        producer.last_reader = larger(producer.last_reader, static_cast<int>(s));
        if (producer.overlap > most_overlap) fail("a sweep reaches further than ", most_overlap, " cells");
      }
    executor_.run(layout_, std::span<Stage>(stages_.data(), count_));
    count_ = 0;
  }

 private:
  FLUIDPDE_NOINLINE Stage& append(Stage::Kind kind, Index element) {
    if (count_ == most_stages) fail("a sweep has more than ", most_stages, " stages");
    Stage& stage = stages_[count_++];
    stage.kind = kind;
    stage.element = element;
    stage.source_count = stage.overlap = 0;
    stage.last_reader = -1;
    stage.ghosts = nullptr;
    stage.in_place_kernel = nullptr;
    stage.target.data = nullptr;
    return stage;
  }

  template <Precision T>
  Cells<T> last() const {
    return {{static_cast<int>(count_) - 1, 0, {}}};
  }

  template <Precision T>
  Stage& transfer(Stage::Kind kind, const Cells<T>& fine, const Array<T, B>& coarse) {
    Stage& stage = append(kind, sizeof(T));
    declare(stage, fine);
    stage.coarse = Storage::of(coarse.cells());
    for (int a = 0; a < 3; ++a) stage.halved[a] = coarse.layout().cells[a] < layout_.cells[a] ? 1 : 0;
    return stage;
  }

  template <class F, class... Inputs>
  static auto record(Stage& stage, const F& functor, const Inputs&... inputs) {
    const Bound<F, decltype(declare(stage, inputs))...> bound{functor, {{declare(stage, inputs)}...}};
    static_assert(sizeof bound <= sizeof stage.bound && std::is_trivially_copyable_v<decltype(bound)>);
    std::memcpy(stage.bound, &bound, sizeof bound);
    return bound;
  }

  FLUIDPDE_NOINLINE static int add_source(Stage& stage, const Source& source) {
    if (stage.source_count == Stage::most_sources) fail("a stage has more than ", Stage::most_sources, " inputs");
    stage.sources[stage.source_count] = source;
    return stage.source_count++;
  }

  template <Precision T>
  static Slot<T> declare(Stage& stage, const Cells<T>& cells) {
    return {add_source(stage, cells)};
  }
  template <Precision T>
  static Slot<T, true> declare(Stage& stage, const Near<T>& cells) {
    return {add_source(stage, cells)};
  }
  template <class Input, int N>
  static auto declare(Stage& stage, const Vec<Input, N>& inputs) {
    Vec<decltype(declare(stage, inputs[0])), N> declared{};
    for (int n = 0; n < N; ++n) declared[n] = declare(stage, inputs[n]);
    return declared;
  }
  template <class Input>
  static Input declare(Stage& /*stage*/, const Input& input) {
    return input;
  }

  Executor<B> executor_;
  Layout layout_;
  std::vector<Stage> stages_;
  std::size_t count_ = 0;
};

}  // namespace fluidpde::detail
