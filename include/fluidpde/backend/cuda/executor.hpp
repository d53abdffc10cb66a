// Runs sweeps on the device as their meaning says: one kernel per stage, with results in whole arrays.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "fluidpde/backend/array.hpp"
#include "fluidpde/backend/cuda/loops.hpp"
#include "fluidpde/backend/direct.hpp"

namespace fluidpde::detail {

template <class Opened>
struct Evaluate {
  Opened bound;
  FLUIDPDE_CELL auto operator()(const Index3& cell) const { return evaluate(bound.functor, bound.inputs, cell); }
};

template <Precision T, class F>
struct Assign {
  Strided<T> out;
  F value;
  FLUIDPDE_CELL void operator()(const Index3& cell) const { out(cell) = static_cast<T>(value(cell)); }
};

template <Precision T>
struct WithParent {
  Strided<const T> fine, coarse;
  Vec<int, 3> halved;
  FLUIDPDE_CELL T operator()(const Index3& c) const {
    return fine(c) + coarse({{c[0] >> halved[0], c[1] >> halved[1], c[2] >> halved[2]}});
  }
};

template <Precision T>
struct Children {
  Strided<const T> fine;
  Index3 count;
  Vec<int, 3> halved;
  FLUIDPDE_CELL T operator()(const Index3& c) const {
    T sum = 0;
    for (Index k = c[2] << halved[2]; k < smaller((c[2] + 1) << halved[2], count[2]); ++k)
      for (Index j = c[1] << halved[1]; j < smaller((c[1] + 1) << halved[1], count[1]); ++j)
        for (Index i = c[0] << halved[0]; i < smaller((c[0] + 1) << halved[0], count[0]); ++i) sum += fine({{i, j, k}});
    return sum;
  }
};

template <>
class Executor<Cuda> {
  struct Launch {
    const Cuda& backend;
    const Stage& stage;
    DirectReader in;
    Box region;
    Storage out;
    double* shares;

    template <class Recorded>
    auto functor() const {
      const auto recorded = stage.unpack<Recorded>();
      return Evaluate<decltype(in.bind(recorded.functor, recorded.inputs))>{in.bind(recorded.functor, recorded.inputs)};
    }
    template <Precision T, class F>
    void assign(const Box& box, const Storage& to, const F& value) const {
      for_each(backend, box, Assign<T, F>{to.as<T>(), value});
    }
  };

  static Stage::Kernel erased(void (*kernel)(const Launch&)) { return reinterpret_cast<Stage::Kernel>(kernel); }

 public:
  explicit Executor(const Cuda& backend) : backend_(backend), shares_(backend, most_shares) {
    results_.reserve(most_stages);
  }

  template <int D, Precision T, class Recorded>
  static Stage::Kernel map_kernel() {
    return erased([](const Launch& l) { l.assign<T>(l.region, l.out, l.functor<Recorded>()); });
  }
  template <int D, Fold How, class Recorded>
  static Stage::Kernel reduce_kernel() {
    return erased([](const Launch& l) { fold<How>(l.region, l.functor<Recorded>(), l.shares, l.stage.result); });
  }
  template <int D, Precision T>
  static Stage::Kernel add_parent_kernel() {
    return erased([](const Launch& l) {
      l.assign<T>(l.region, l.out,
                  WithParent<T>{l.in.arrays[0].as<const T>(), l.stage.coarse.as<const T>(), l.stage.halved});
    });
  }
  template <int D, Precision T>
  static Stage::Kernel sum_children_kernel() {
    return erased([](const Launch& l) {
      Box parents = l.region;
      for (int a = 0; a < 3; ++a)
        parents = parents.with(a, parents.lo[a] >> l.stage.halved[a], ceil_div(parents.hi[a], 1 << l.stage.halved[a]));
      l.assign<T>(parents, l.stage.coarse,
                  Children<T>{l.in.arrays[0].as<const T>(), l.in.layout.cells, l.stage.halved});
    });
  }

  // Neither needs a kernel of its own here.
  template <int D, Precision T, class Recorded>
  static Stage::Kernel in_place_kernel() {
    return nullptr;
  }
  template <int D, Precision T>
  static Stage::Kernel ghost_kernel() {
    return nullptr;
  }

  int depth(const Layout& /*layout*/) const { return 8; }

  // A chain of stencils takes turns between two results; a solver keeps a third, its right-hand side.
  void reserve(const Layout& layout, Index element, bool in_place) {
    const Index bytes = Shape(layout, layout.with_halo(most_overlap), element).bytes;
    for (int n = 0; n < (in_place ? 2 : 3); ++n) results_[acquire(bytes)].last_reader = most_stages;
    for (Result& result : results_) result.last_reader = -1;
  }

  void run(const Layout& layout, std::span<const Stage> stages) {
    for (Result& result : results_) result.last_reader = -1;
    for (std::size_t s = 0; s < stages.size(); ++s) {
      for (Result& result : results_)
        if (result.last_reader < static_cast<int>(s)) result.last_reader = -1;
      run_stage(layout, stages, s);
    }
  }

 private:
  struct Result {
    Buffer<std::byte, Cuda> memory;
    int last_reader;  // -1 when it is free
  };

  void run_stage(const Layout& layout, std::span<const Stage> stages, std::size_t s) {
    const Stage& stage = stages[s];
    Launch launch{backend_, stage, {layout, {}}, layout.with_halo(stage.overlap), {}, shares_.data()};
    for (int n = 0; n < stage.source_count; ++n) {
      const Source& source = stage.sources[n];
      launch.in.arrays[n] = source.stage < 0 ? source.array : homes_[source.stage];
      launch.in.ghosts[n] = source.stage < 0 ? nullptr : stages[source.stage].ghosts;
    }
    // Ghosts are made as they are read, so loading an array takes no work.
    if (stage.kind == Stage::Kind::copy && !stage.stores() && stage.sources[0].stage < 0) {
      homes_[s] = stage.sources[0].array;
      return;
    }

    const bool at_home = stage.stores() && launch.region == layout.owned && !still_read(stages, s);
    Result* result = nullptr;
    if (at_home) {
      launch.out = stage.target;
    } else if (stage.has_result()) {
      const Shape shape(layout, launch.region, stage.element);
      result = &results_[acquire(shape.bytes)];
      result->last_reader = std::max(stage.last_reader, static_cast<int>(s));
      launch.out = {result->memory.data(), shape.offset, shape.stride, stage.element};
    }
    reinterpret_cast<void (*)(const Launch&)>(stage.kernel)(launch);
    homes_[s] = launch.out;
    if (!stage.stores() || at_home) return;

    auto* target = static_cast<Buffer<std::byte, Cuda>*>(stage.memory);
    if (target != nullptr && launch.region == layout.owned && target->size() == result->memory.size()) {
      target->trade_memory(result->memory);
    } else if (stage.element == sizeof(float)) {
      launch.assign<float>(layout.owned, stage.target, launch.out.as<const float>());
    } else {
      launch.assign<double>(layout.owned, stage.target, launch.out.as<const double>());
    }
  }

  // Whether stage s reads neighbours in the array that it stores to.
  bool still_read(std::span<const Stage> stages, std::size_t s) const {
    return std::ranges::any_of(std::span(stages[s].sources, stages[s].source_count), [&](const Source& source) {
      return source.reach > 0 && source.stage >= 0 && homes_[source.stage].data == stages[s].target.data;
    });
  }

  std::size_t acquire(Index bytes) {
    const auto fits = [&](const Result& result) { return result.last_reader < 0 && result.memory.size() >= bytes; };
    const auto found = static_cast<std::size_t>(std::ranges::find_if(results_, fits) - results_.begin());
    if (found == results_.size()) results_.push_back({{backend_, bytes}, -1});
    return found;
  }

  Cuda backend_;
  Buffer<double, Cuda> shares_;
  std::vector<Result> results_;
  Storage homes_[most_stages];  // where each stage's result is
};

}  // namespace fluidpde::detail
