// A direct solve of a small operator on the host, by elimination within a band.
//
// Eliminating cell i joins each pair of its neighbours by c_ij c_ik / p_i, and passes its tie to ground s_i on to them.
// The pivot p_i = s_i + sum of c_ij needs no subtraction, so it is accurate at any contrast, and exactly zero for the
// last cell of a region that nothing ties down. That cell is pinned to 0.
#pragma once

#include <algorithm>
#include <vector>

#include "fluidpde/stencil/operator.hpp"

namespace fluidpde::detail {

class Banded {
 public:
  // Multiply-adds to factor.
  static double cost(const Layout& layout) {
    const auto band = static_cast<double>(Numbering(layout).band);
    return static_cast<double>(layout.owned.count()) * band * band / 2;
  }

  explicit Banded(const Layout& layout)
      : numbering_(layout),
        n_(layout.owned.count()),
        links_(n_ * numbering_.band),
        inverse_pivots_(n_),
        x_(n_ + numbering_.band) {}

  // A region whose tie to ground is at most `negligible` is pinned as well. The operator has arrays, and alpha = 0.
  template <Backend B, int D>
  void factor(const Operator<B, D, float>& matrix, double negligible) {
    const Index band = numbering_.band;
    std::vector<double>& ties = x_;
    assemble(matrix, ties);
    for (Index i = 0; i < n_; ++i) {
      double* const row = &links_[i * band];
      double linked = 0;
      for (Index j = 0; j < band; ++j) linked += row[j];
      const double inverse = inverse_pivots_[i] = linked > 0 || ties[i] > negligible ? 1 / (ties[i] + linked) : 0;
      for (Index j = 0; j < band; ++j) {
        if (row[j] == 0) continue;
        const double share = row[j] *= inverse;
        double* const neighbour = row + (j + 1) * band;
        ties[i + 1 + j] += share * ties[i];
        FLUIDPDE_INDEPENDENT
        for (Index k = j + 1; k < band; ++k) neighbour[k - j - 1] += share * row[k];
      }
    }
  }

  void solve(const Strided<const float>& r, const Strided<float>& e) {
    const Index band = numbering_.band;
    std::fill(x_.begin(), x_.end(), 0);
    for_each_index(numbering_.cells, [&](const Index3& cell) { x_[numbering_(cell)] = r(cell); });
    for (Index i = 0; i < n_; ++i) {
      const double *row = &links_[i * band], value = x_[i];
      double* const later = &x_[i + 1];
      FLUIDPDE_INDEPENDENT
      for (Index j = 0; j < band; ++j) later[j] += row[j] * value;
    }
    for (Index i = n_ - 1; i >= 0; --i) {
      const double *row = &links_[i * band], *later = &x_[i + 1];
      double sums[4] = {x_[i] * inverse_pivots_[i]};
      for (Index j = band - 4; j >= 0; j -= 4)
        for (Index l = 0; l < 4; ++l) sums[l] += row[j + l] * later[j + l];
      x_[i] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
    for_each_index(numbering_.cells, [&](const Index3& cell) { e(cell) = static_cast<float>(x_[numbering_(cell)]); });
  }

 private:
  // The longest axis varies slowest. If it is periodic, its two halves are interleaved, so that its ends are near.
  struct Numbering {
    Box cells;
    int slowest = 0;
    bool folded;
    Index3 stride{};
    Index band;  // rounded up to a multiple of 4

    explicit Numbering(const Layout& layout) : cells(layout.owned) {
      for (int a = 1; a < 3; ++a)
        if (layout.cells[a] >= layout.cells[slowest]) slowest = a;
      Index next = 1;
      for (int a = 0; a < 3; ++a)
        if (a != slowest) stride[a] = std::exchange(next, next * layout.cells[a]);
      stride[slowest] = next;
      folded = layout.periodic[slowest];
      band = round_up(folded ? 2 * next : next, 4);
    }

    Index operator()(Index3 cell) const {
      const Index i = cell[slowest], n = cells.hi[slowest];
      if (folded) cell[slowest] = 2 * i < n ? 2 * i : 2 * (n - 1 - i) + 1;
      return dot(cell, stride);
    }
  };

  template <Backend B, int D>
  FLUIDPDE_COLD void assemble(const Operator<B, D, float>& matrix, std::vector<double>& ties) {
    std::fill(links_.begin(), links_.end(), 0);
    const Layout& layout = matrix.layout;
    for_each_index(layout.owned, [&](const Index3& cell) {
      const Index i = numbering_(cell);
      ties[i] = matrix.diagonal.cells()(cell);
      for (int side = 0; side < 2 * D; ++side) {
        const int a = side / 2, end = side % 2;
        const Index n = layout.cells[a], beyond = cell[a] + 2 * end - 1;
        const double c = matrix.conductances[a].cells()(shifted(cell, a, end));
        if (!layout.periodic[a] && (beyond < 0 || beyond == n))
          ties[i] += c;
        else if (const Index j = numbering_(shifted(cell, a, (beyond + n) % n - cell[a])); j > i)
          links_[i * numbering_.band + j - i - 1] += c;
      }
    });
  }

  Numbering numbering_;
  Index n_;
  std::vector<double> links_;  // row i: to cells i + 1 up to i + band; once factored, over the pivot
  std::vector<double> inverse_pivots_, x_;
};

}  // namespace fluidpde::detail
