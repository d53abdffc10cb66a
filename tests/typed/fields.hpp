// Fields, velocities and their measures. A grid's file runs these with TEST_CASE_TEMPLATE_INVOKE(fields, G).
#pragma once

#include "harness/checks.hpp"
#include "harness/translate.hpp"

namespace testing {

// Unequal sizes and spacings, so that no two axes can be mistaken for each other.
inline Mesh lopsided(int dim) {
  Mesh mesh{.dim = dim};
  for (int a = 0; a < dim; ++a) mesh.cells[a] = 5 - a, mesh.size[a] = 2.5 + 0.5 * a, mesh.origin[a] = a - 1;
  return mesh;
}

inline double plane(const Point& x) { return 1 + 2 * x[0] - 3 * x[1] + 0.5 * x[2]; }

template <class G>
Function<G::dim, G::dim> of_position(const std::function<double(const Point&)>& f) {
  return {[f](const Point& x, double /*t*/) { return f(x); }};
}

// Of values that are at most 30.
template <class G>
constexpr double rounding = 30 * std::numeric_limits<typename G::Real>::epsilon();

template <class G>
void check_fields_own_their_values() {
  const Mesh mesh = lopsided(G::dim);
  const G grid = grid_of<G>(mesh);
  CHECK(largest(values_of(fp::Field(grid))) == 0);
  fp::Field original(grid, of_position<G>(plane));
  CHECK(distance(values_of(original), mesh.tabulate(plane)) <= rounding<G>);

  const Values before = values_of(original);
  fp::Field copy = original, assigned(grid_of<G>(Mesh::cube(G::dim, 2)), 3);
  assigned = original;
  original.fill(7);
  CHECK(same_bits(values_of(copy), before));
  CHECK(same_bits(values_of(assigned), before));
  CHECK(same_bits(values_of(original), Values(mesh.count(), 7)));

  const fp::Field moved = std::move(copy);
  CHECK(same_bits(values_of(moved), before));
  CHECK_ERROR("moved from", copy.to_vector());  // NOLINT(bugprone-use-after-move)
  CHECK_ERROR("given 2 values, but it has", assign(original, {1, 2}));
}

template <class G>
void check_measures() {
  const Mesh mesh = lopsided(G::dim);
  const G grid = grid_of<G>(mesh);
  Values values(mesh.count(), -2);
  values.front() = -9, values.back() = -0.5;
  const fp::Field u = field_of(grid, values);
  CHECK(fp::min(u) == -9);
  CHECK(fp::max(u) == -0.5);
  CHECK(fp::max_abs(u) == 9);
  const double mean = sum(values) / static_cast<double>(mesh.count());
  CHECK(std::abs(fp::mean(u) - mean) <= 1e-15);
  CHECK(std::abs(fp::integral(u) - mean * mesh.size[0] * mesh.size[1] * mesh.size[2]) <= 1e-13);

  values[1] = not_a_number;
  const fp::Field spoilt = field_of(grid, values);
  for (const double measure : {fp::min(spoilt), fp::max(spoilt), fp::max_abs(spoilt), fp::mean(spoilt)})
    CHECK(std::isnan(measure));
}

template <class G>
void check_sampling() {
  Mesh mesh = lopsided(G::dim);
  const G grid = grid_of<G>(mesh);
  const fp::Field u(grid, of_position<G>(plane));
  fp::Velocity v(grid);
  for (int a = 0; a < G::dim; ++a) v.component(a).fill(of_position<G>([a](const Point& x) { return plane(x) + a; }));
  // A plane is interpolated exactly, also in the half cell beside a wall, where the weights sum to 2 on each axis.
  for (const double fraction : {0.0, 0.03, 0.41, 0.99, 1.0}) {
    Point x{};
    for (int a = 0; a < G::dim; ++a) x[a] = mesh.origin[a] + mesh.size[a] * (a == 1 ? 1 - fraction : fraction);
    CHECK(std::abs(fp::sample(u, leading<G::dim>(x)) - plane(x)) <= 8 * rounding<G>);
    CHECK(std::abs(fp::sample(v, leading<G::dim>(x)).back() - plane(x) - (G::dim - 1)) <= 8 * rounding<G>);
  }
  CHECK_ERROR("x = 1.6 is outside", fp::sample(u, leading<G::dim>(Point{1.6, 1, 2})));

  mesh.periodic[0] = true;
  const fp::Field ring(grid_of<G>(mesh), of_position<G>([](const Point& x) { return x[0]; }));
  for (const double seam : {-1.0, 1.5, -6.0})
    CHECK(std::abs(fp::sample(ring, leading<G::dim>(Point{seam, 1, 2})) - 0.25) <= rounding<G>);
}

template <class G>
void check_derivatives() {
  Mesh mesh = lopsided(G::dim);
  // Second-order differences of a quadratic are exact, on the walls too.
  const auto bowl = [](const Point& x) { return x[0] * x[0] + 0.5 * x[1] * x[1] + 0.25 * x[2] * x[2]; };
  const fp::Velocity slope = fp::gradient(fp::Field(grid_of<G>(mesh), of_position<G>(bowl)));
  Values exact;
  for (int a = 0; a < G::dim; ++a)
    for (const double value : mesh.faces(a).tabulate([a](const Point& x) { return std::ldexp(x[a], 1 - a); }))
      exact.push_back(value);
  CHECK(distance(values_of(slope), exact) <= 12 * rounding<G>);
  CHECK(std::abs(fp::max_abs(slope) - 3) <= 12 * rounding<G>);
  const double laplacian = 4 - std::ldexp(4.0, -G::dim);
  CHECK(distance(values_of(fp::divergence(slope)), Values(mesh.count(), laplacian)) <= 100 * rounding<G>);

  // Around a ring of five cells, each 0.5 wide.
  mesh.periodic[0] = true;
  const fp::Field spike(grid_of<G>(mesh), of_position<G>([](const Point& x) { return x[0] < -0.5 ? 1 : 0; }));
  Values row = values_of(fp::divergence(fp::gradient(spike)));
  row.resize(5);
  CHECK(distance(row, {-8, 4, 0, 0, 4}) == 0);
}

TEST_CASE_TEMPLATE_DEFINE("fields", G, fields) {
  SUBCASE("a field owns its values and copies them deeply") { check_fields_own_their_values<G>(); }
  SUBCASE("measures see every cell, and a NaN") { check_measures<G>(); }
  SUBCASE("samples of a plane are exact up to the boundary") { check_sampling<G>(); }
  SUBCASE("the gradient and divergence of a quadratic are exact") { check_derivatives<G>(); }
}

}  // namespace testing
