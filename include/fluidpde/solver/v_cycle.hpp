// One multigrid V-cycle for A e = r from zero, in float.
//
// Restriction sums a coarse cell's children, and prolongation adds its value to them. The smoother is Jacobi with
// weights at the roots of a Chebyshev polynomial, over the band of A's spectrum that the coarser level cannot see.
// Conjugate gradients need the same roots on both legs; a cycle on its own does better with twice as many, dealt out in
// turn. The band's lower edge and the deal were tuned on Poisson problems. Each leg is one pass over memory.
#pragma once

#include <array>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "fluidpde/solver/banded.hpp"
#include "fluidpde/solver/coarsening.hpp"
#include "fluidpde/solver/method.hpp"

namespace fluidpde::detail {

template <LinearOperator A>
class VCycle {
  using B = typename A::BackendType;
  using Sweep = typename A::Sweep;
  static constexpr int D = A::dim;

 public:
  using Result = float;
  static constexpr bool local = false;

  explicit VCycle(const A& /*matrix*/) {}

  bool is_identity(const A& /*matrix*/) const { return false; }

  // A new diagonal, as from a new time step, costs one pointwise pass on each level that has arrays.
  void update(Sweep& sweep, const A& matrix, bool symmetric = true) {
    symmetric_ = symmetric;
    if (built_for_.faces_changed(matrix)) {
      if (levels_.empty() || levels_[0].op.uniform != matrix.uniform) allocate(matrix);
      build_faces(matrix);
    }
    build_diagonals(sweep, matrix);
    built_for_.note(matrix);
  }

  template <Precision T>
  void begin(Sweep& sweep, const A& /*matrix*/, const Cells<T>& r) {
    Cells<float> narrow{};
    if constexpr (std::same_as<T, float>)
      narrow = r;
    else
      narrow = sweep.template map<float>(Value{}, r);
    sweep.store(narrow, levels_[0].r);
    descend(sweep, 0, narrow);
  }

  void iterate(Sweep& sweep, const A& /*matrix*/) {
    const std::size_t smoothed = ends_directly() ? used_ - 1 : used_;
    for (std::size_t l = 1; l < smoothed; ++l) {
      sweep.over(levels_[l].op.layout);
      descend(sweep, l, cells_of(levels_[l].r));
      sweep.run();
    }
    if (ends_directly()) direct_->solve(levels_.back().r.cells(), levels_.back().e.cells());
    for (std::size_t l = smoothed - 1; l > 0; --l) {
      sweep.over(levels_[l].op.layout);
      sweep.store(ascend(sweep, l), levels_[l].e);
      sweep.run();
    }
  }

  Cells<float> finish(Sweep& sweep) { return ascend(sweep, 0); }

 private:
  static constexpr int most_sweeps = 6;

  struct Level {
    Operator<B, D, float> op;
    Vec<int, 3> halved{};         // towards the next level
    Vec<double, 3> last_width{};  // of the last cell on each axis, over that of the others
    Array<float, B> r, u, e, inverse_diagonal;
    int sweeps = 0;  // on each leg
    std::array<double, 2 * most_sweeps> weights{};
    double folded = 0;  // the walls of axes that are one cell thick, as part of a uniform diagonal
  };

  bool ends_directly() const { return B::on_host && direct_ && used_ == levels_.size(); }

  // Which axes are coarsened depends on the cells' shape alone, so a new coefficient keeps the same levels.
  FLUIDPDE_COLD void allocate(const A& matrix) {
    std::vector<Level> levels;
    std::optional<Banded> direct;
    Layout layout = matrix.layout;
    Vec<double, D> strength = matrix.geometry;
    Vec<double, 3> last_width{{1, 1, 1}};
    for (bool uniform = matrix.uniform;;) {
      Level& level = levels.emplace_back(
          Level{{matrix.backend, layout}, axes_to_halve(layout, strength), last_width, {}, {}, {}, {}});
      level.op.uniform = uniform;
      level.r = level.op.new_array(), level.u = level.op.new_array();
      if (levels.size() > 1) level.e = level.op.new_array();
      if (!uniform) {
        for (int a = 0; a < D; ++a) level.op.conductances[a] = {matrix.backend, layout.faces(a)};
        if (levels.size() > 1 || !matrix.diagonal.is_constant()) level.op.diagonal = level.op.new_array();
        level.inverse_diagonal = level.op.new_array();
      }
      if (layout.owned.count() == 1) break;
      // On the coarsest grids separate inclusions merge, and each then costs conjugate gradients several iterations.
      if (B::on_host && !matrix.uniform && levels.size() > 1 && Banded::cost(layout) <= 40 * matrix.count()) {
        direct.emplace(layout);
        break;
      }
      for (int a = 0; a < D; ++a) {
        if (level.halved[a] == 0) continue;
        const bool odd = layout.cells[a] % 2 == 1;
        last_width[a] = (last_width[a] + (odd ? 0 : 1)) / 2;
        strength[a] /= 4;
        uniform = uniform && !odd;
      }
      layout = coarsened(layout, level.halved);
    }
    levels_ = std::move(levels);
    direct_ = std::move(direct);
  }

  FLUIDPDE_COLD void build_faces(const A& matrix) {
    levels_[0].op.ghosts = matrix.ghosts;
    if (!matrix.uniform) coarsen_faces(matrix, levels_[0].last_width, {}, levels_[0].op);
    for (int a = 0; a < D; ++a) levels_[0].op.k[a] = matrix.k[a];
    for (std::size_t l = 1; l < levels_.size(); ++l) {
      const Level& fine = levels_[l - 1];
      auto& coarse = levels_[l].op;
      coarse.k = coarsened<D>(fine.op.k, fine.halved);
      if (!coarse.uniform) coarsen_faces(fine.op, fine.last_width, fine.halved, coarse);
      for (int a = 0; a < D && coarse.uniform; ++a)
        for (int end = 0; end < 2; ++end)
          coarse.ghosts[a][end].alpha =
              1 - (fine.halved[a] != 0 ? coarsened_leak(fine.op.leak(a, end)) : fine.op.leak(a, end));
    }
  }

  FLUIDPDE_COLD void build_diagonals(Sweep& sweep, const A& matrix) {
    for (used_ = 1;; ++used_) {
      Level& level = levels_[used_ - 1];
      const Level* fine = used_ > 1 ? &levels_[used_ - 2] : nullptr;
      level.op.k[D] = fine != nullptr ? coarsened<D>(fine->op.k, fine->halved)[D] : matrix.k[D];
      if (level.op.diagonal.is_constant()) {
        level.op.diagonal.fill(static_cast<float>(level.op.k[D]));
      } else {
        sweep.over(fine != nullptr ? fine->op.layout : matrix.layout);
        if (fine != nullptr)
          sweep.sum_children(cells_of(fine->op.diagonal), level.op.diagonal);
        else
          sweep.store(sweep.template map<float>(Value{}, cells_of(matrix.diagonal)), level.op.diagonal);
        sweep.run();
      }
      if (ends_directly())
        return direct_->factor(level.op, matrix.floats() ? 2 * matrix.floating_limit() * matrix.count() : 0);
      if (!level.op.uniform) level.op.invert_diagonal(sweep, level.inverse_diagonal);
      if (choose_weights(level, matrix)) return;
    }
  }

  // Returns whether the smoother alone covers this level's whole spectrum.
  bool choose_weights(Level& level, const A& matrix) const {
    const auto& op = level.op;
    double top = 0, weakest = DBL_MAX;
    level.folded = 0;
    for (int a = 0; a < D; ++a) {
      if (op.layout.cells[a] > 1)
        top += 4 * op.k[a];
      else if (op.uniform)
        level.folded += op.k[a] * (op.leak(a, 0) + op.leak(a, 1));
      if (level.halved[a] != 0) weakest = std::min(weakest, op.k[a]);
    }
    const double d = op.k[D] + level.folded;
    level.weights.fill(0);
    level.sweeps = 0;
    if (op.layout.owned.count() == 1) {
      if (!matrix.floats()) level.weights[0] = op.uniform ? 1 / d : 1;
      return true;
    }
    const double band = (symmetric_ ? 1.2 : D == 3 ? 1.6 : 1.4) * weakest;
    const bool last = d >= band;
    top += d;
    const double bottom = last ? d : d + band;
    // With arrays, the weights multiply the inverse diagonal, which scales the spectrum into [0, 2].
    const double scale = op.uniform ? 1 : top > 0 ? (top + d) / 2 : 0;
    // A Chebyshev polynomial damps its band by about exp(-2 degree sqrt(bottom / top)).
    const int sweeps = level.sweeps =
        top > 0 ? std::clamp(static_cast<int>(std::lround(1.64 * std::sqrt(top / bottom))), 4, most_sweeps) : 0;
    const int degree = symmetric_ ? sweeps : 2 * sweeps;
    for (int s = 0; s < 2 * sweeps; ++s) {
      const int leg = s / sweeps, root = symmetric_ ? s % sweeps : 2 * (s % sweeps) + (D == 3 ? 1 - leg : leg);
      const double cosine = std::cos(std::numbers::pi * (root + 0.5) / degree);
      level.weights[s] = 2 * scale / (top + bottom - (top - bottom) * cosine);
    }
    if (top == 0) level.weights[0] = 1;
    return last;
  }

  // keep u + weight m (r - A u), where m is the inverse diagonal if `scaled` and the level has arrays.
  FLUIDPDE_NOINLINE static Cells<float> relax(Sweep& sweep, const Level& level, const Cells<float>& u,
                                              const Cells<float>& r, double keep, double weight, bool scaled) {
    const auto& op = level.op;
    const Near<float> around = sweep.near(u, op.ghosts);
    if (!op.uniform)
      return sweep.template map<float>(Relax<D, float>{static_cast<float>(keep), static_cast<float>(weight)},
                                       op.arrays(), around, r, cells_of(scaled ? level.inverse_diagonal : op.one));
    Smooth<D, float> smooth{0, static_cast<float>(weight), {}};
    double diagonal = op.k[D] + level.folded;
    for (int a = 0; a < D; ++a) {
      if (op.layout.cells[a] == 1) continue;
      smooth.sides[a] = static_cast<float>(weight * op.k[a]);
      diagonal += 2 * op.k[a];
    }
    smooth.centre = static_cast<float>(keep - weight * diagonal);
    return sweep.template map<float>(smooth, around, r);
  }

  void descend(Sweep& sweep, std::size_t l, const Cells<float>& r) {
    Level& level = levels_[l];
    Cells<float> u = sweep.template map<float>(Product<float>{}, Same<float>{static_cast<float>(level.weights[0])}, r);
    if (!level.op.uniform) u = sweep.template map<float>(Product<float>{}, cells_of(level.inverse_diagonal), u);
    for (int s = 1; s < level.sweeps; ++s) u = relax(sweep, level, u, r, 1, level.weights[s], true);
    sweep.store(u, level.u);
    if (l + 1 < used_) sweep.sum_children(relax(sweep, level, u, r, 0, 1, false), levels_[l + 1].r);
  }

  Cells<float> ascend(Sweep& sweep, std::size_t l) const {
    const Level& level = levels_[l];
    Cells<float> u = l + 1 < used_ ? sweep.add_parent(cells_of(level.u), levels_[l + 1].e) : cells_of(level.u);
    for (int s = 0; s < level.sweeps; ++s)
      u = relax(sweep, level, u, cells_of(level.r), 1, level.weights[level.sweeps + s], true);
    return u;
  }

  std::vector<Level> levels_;
  std::size_t used_ = 0;  // a large diagonal makes the coarser levels needless
  bool symmetric_ = true;
  std::optional<Banded> direct_;  // for the last level
  Freshness built_for_;
};

}  // namespace fluidpde::detail
