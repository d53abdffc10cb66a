// The linear problems that fluidpde and its peers solve, and the residual check that every answer must pass.
//
// Every problem is  shift * u - div(k grad u) = f  on the unit square or cube, with n cells per
// side, discretised by cell-centred 5- or 7-point finite volumes and solved from a zero guess.
//
//   name       shift          k                         boundary
//   poisson    0              1                         Neumann (singular)
//   dirichlet  0              1                         u = 0 on the faces (ghost = -interior)
//   implicit   1 / (100 h^2)  1                         Neumann
//   bubbles    0              1, or 1000 in 8 bubbles   Neumann (singular)
//
// `implicit` is (I - 100 h^2 lap) u = f divided through by 100 h^2; scaling leaves the relative
// residual unchanged. Arrays are dense with x fastest: index = i + n * (j + n * k).
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

inline constexpr double tolerance = 1e-8;

// A solve counts only if its Problem::residual() passes this.
inline void require_converged(double residual) {
  if (residual <= tolerance) return;
  std::ostringstream message;
  message << "the true residual is " << residual << ", above " << tolerance;
  throw std::runtime_error(message.str());
}

// Reproducible white noise in [-1, 1).
inline double noise(std::uint64_t index) {
  std::uint64_t bits = index + 1;
  for (int round = 0; round < 3; ++round) {
    bits *= 0x9e3779b97f4a7c15u;
    bits ^= bits >> 29;
  }
  return static_cast<double>(bits >> 11) * 0x1p-52 - 1.0;
}

using Cell = std::array<int, 3>;  // The third index is 0 in 2D.

class Problem {
 public:
  const std::string name;
  const int dim;
  const int n;

  Problem(const std::string& problem_name, int dimension, int cells_per_side)
      : name(problem_name),
        dim(dimension),
        n(cells_per_side),
        dirichlet_(name == "dirichlet"),
        implicit_(name == "implicit"),
        bubbles_(name == "bubbles") {
    if (!dirichlet_ && !implicit_ && !bubbles_ && name != "poisson")
      throw std::invalid_argument("the problem must be poisson, dirichlet, implicit or bubbles");
    if (dim != 2 && dim != 3) throw std::invalid_argument("dim must be 2 or 3");
    if (n < 4 || std::pow(n, dim) > 0x1p28)
      throw std::invalid_argument("n must be at least 4 and give at most 2^28 cells");

    // Wider Gaussians in 2D would make u so large that rounding alone keeps `bubbles` above the
    // tolerance at n = 2048.
    const double narrowing = dim == 2 ? 0.4 : 1.0;
    for (std::size_t g = 0; g < gaussians.size(); ++g)
      for (int axis = 0; axis < 3; ++axis)
        for (int i = 0; i < n; ++i) {
          const double s = (centre(i) - gaussians[g].centre[axis]) / (narrowing * gaussians[g].width);
          profile_[g][axis].push_back(axis < dim ? std::exp(-0.5 * s * s) : 1.0);
        }
    if (singular()) {
      long double sum = 0;
      for_each_cell([&](Cell c) { sum += rhs(c); });
      mean_ = static_cast<double>(sum / cells());
    }
  }

  bool dirichlet() const { return dirichlet_; }
  bool singular() const { return !dirichlet_ && !implicit_; }
  bool constant_coefficient() const { return !bubbles_; }
  double inverse_h2() const { return static_cast<double>(n) * n; }
  double shift() const { return implicit_ ? inverse_h2() / 100 : 0.0; }

  std::size_t cells() const { return static_cast<std::size_t>(n) * n * (dim == 3 ? n : 1); }
  std::size_t index(Cell c) const { return c[0] + n * (c[1] + static_cast<std::size_t>(n) * c[2]); }
  bool inside(Cell c, int axis) const { return c[axis] >= 0 && c[axis] < n; }

  static Cell neighbour(Cell c, int axis, int side) {  // side is -1 or +1
    c[axis] += side;
    return c;
  }

  template <class Visit>
  void for_each_cell(Visit visit) const {
    for (int k = 0; k < (dim == 3 ? n : 1); ++k)
      for (int j = 0; j < n; ++j)
        for (int i = 0; i < n; ++i) visit(Cell{i, j, k});
  }

  // Four Gaussians plus white noise, less the mean if the problem is singular.
  double rhs(Cell c) const {
    double f = noise(index(c));
    for (std::size_t g = 0; g < gaussians.size(); ++g)
      f += gaussians[g].height * profile_[g][0][c[0]] * profile_[g][1][c[1]] * profile_[g][2][c[2]];
    return f - mean_;
  }

  // The dense array of value(cell).
  template <class Value>
  std::vector<double> tabulate(Value value) const {
    std::vector<double> values(cells());
    for_each_cell([&](Cell c) { values[index(c)] = value(c); });
    return values;
  }

  double cell_coefficient(Cell c) const {
    if (!bubbles_) return 1.0;
    for (const Bubble& bubble : bubbles) {
      double distance2 = 0;
      for (int axis = 0; axis < dim; ++axis) {
        const double d = centre(c[axis]) - bubble.centre[axis];
        distance2 += d * d;
      }
      if (distance2 < bubble.radius * bubble.radius) return 1000.0;
    }
    return 1.0;
  }

  // The harmonic mean of the two cells, or the cell's own value on a boundary face.
  double face_coefficient(Cell c, int axis, int side) const {
    const Cell other = neighbour(c, axis, side);
    const double own = cell_coefficient(c);
    if (!inside(other, axis)) return own;
    const double theirs = cell_coefficient(other);
    return own == theirs ? own : 2 * own * theirs / (own + theirs);
  }

  // The matrix, times h^2. Its entry towards a neighbour is -coupling().
  double coupling(Cell c, int axis, int side) const {
    return inside(neighbour(c, axis, side), axis) ? face_coefficient(c, axis, side) : 0.0;
  }

  double diagonal(Cell c) const {
    double sum = shift() / inverse_h2();
    for (int axis = 0; axis < dim; ++axis)
      for (int side : {-1, +1}) {
        if (inside(neighbour(c, axis, side), axis))
          sum += face_coefficient(c, axis, side);
        else if (dirichlet_)
          sum += 2 * cell_coefficient(c);
      }
    return sum;
  }

  // The checker: |f - A u|_2 / |f|_2. It sums fluxes, which keeps its own rounding error small.
  double residual(const double* u) const {
    double residual2 = 0, rhs2 = 0;
    for_each_cell([&](Cell c) {
      const double own = u[index(c)];
      double outflow = 0;
      for (int axis = 0; axis < dim; ++axis)
        for (int side : {-1, +1}) {
          const Cell other = neighbour(c, axis, side);
          const double theirs = inside(other, axis) ? u[index(other)] : dirichlet_ ? -own : own;
          outflow += face_coefficient(c, axis, side) * (own - theirs);
        }
      const double f = rhs(c);
      const double r = f - shift() * own - inverse_h2() * outflow;
      residual2 += r * r;
      rhs2 += f * f;
    });
    return std::sqrt(residual2 / rhs2);
  }

 private:
  struct Gaussian {
    double centre[3], width, height;
  };
  struct Bubble {
    double centre[3], radius;
  };
  static constexpr std::array<Gaussian, 4> gaussians{{{{0.27, 0.31, 0.38}, 0.10, 1.0},
                                                      {{0.71, 0.24, 0.62}, 0.08, -1.2},
                                                      {{0.64, 0.73, 0.29}, 0.12, 0.8},
                                                      {{0.22, 0.77, 0.74}, 0.06, -1.5}}};
  // No bubble touches another or a wall, in 2D or in 3D.
  static constexpr std::array<Bubble, 8> bubbles{{{{0.17, 0.19, 0.23}, 0.091},
                                                  {{0.49, 0.16, 0.71}, 0.073},
                                                  {{0.81, 0.23, 0.37}, 0.107},
                                                  {{0.29, 0.48, 0.79}, 0.083},
                                                  {{0.61, 0.51, 0.47}, 0.119},
                                                  {{0.16, 0.79, 0.53}, 0.097},
                                                  {{0.47, 0.83, 0.19}, 0.067},
                                                  {{0.82, 0.80, 0.81}, 0.101}}};

  double centre(int i) const { return (i + 0.5) / n; }

  bool dirichlet_, implicit_, bubbles_;
  std::vector<double> profile_[gaussians.size()][3];
  double mean_ = 0;
};

}  // namespace bench
