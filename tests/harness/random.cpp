#include "harness/random.hpp"

#include <cmath>

namespace testing {

Random::Random(const Setup& setup, int seed) : state_(seed) {
  for (const char letter : setup.name) state_ = 31 * state_ + letter;
}

// Knuth's 64-bit linear congruential generator, of which only the high bits are used.
double Random::between(double least, double most) {
  state_ = state_ * 6364136223846793005U + 1442695040888963407U;
  return least + (most - least) * static_cast<double>(state_ >> 11U) * 0x1p-53;
}

int Random::below(int count) { return static_cast<int>(between(0, count)); }

Values Random::values(Index count, double least, double most) {
  Values values(count);
  for (double& value : values) value = std::round(between(least, most) * 0x1p12) * 0x1p-12;
  return values;
}

Mesh Random::mesh(int dim, Index most_cells) {
  constexpr Index sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 11, 13, 16, 17};
  Mesh mesh{.dim = dim};
  do {
    for (int a = 0; a < dim; ++a) {
      mesh.cells[a] = sizes[below(std::size(sizes))];
      mesh.size[a] = static_cast<double>(mesh.cells[a]) * between(0.15, 0.4);
      mesh.origin[a] = between(-1, 1);
      mesh.periodic[a] = below(4) == 0;
    }
  } while (mesh.count() > most_cells);
  return mesh;
}

Value Random::profile(double least, double most, bool varies_in_time) {
  const int form = below(varies_in_time ? 3 : 2);
  if (form == 0) return between(least, most);
  const Values w = values(5, -3, 3);
  const auto wave = [=](const Point& x, double t) {
    return least + (most - least) * (1 + std::sin(w[0] * x[0] + w[1] * x[1] + w[2] * x[2] + 5 * w[3] * t + w[4])) / 2;
  };
  if (form == 1) return [=](const Point& x) { return wave(x, 0); };
  return wave;
}

Value Random::quantity(const Mesh& mesh, double least, double most, bool varies_in_time) {
  return below(4) == 0 ? values(mesh.count(), least, most) : profile(least, most, varies_in_time);
}

Problem Random::scalar_problem(const Mesh& mesh, bool varies_in_time) {
  // Half are uniform, since that is a storage of its own, which any one varying coefficient would rule out.
  const bool uniform = below(2) == 0;
  const auto coefficient = [&] { return uniform ? between(0.5, 2) : quantity(mesh, 0.5, 2, varies_in_time); };
  Problem problem{.mesh = mesh, .coefficient = coefficient(), .capacity = coefficient()};
  if (below(2) == 0) problem.decay = coefficient();
  if (below(3) > 0) problem.source = quantity(mesh, -1, 2, varies_in_time);

  const bool closed = below(3) == 0;
  constexpr Kind kinds[] = {Kind::unnamed, Kind::flux, Kind::neumann, Kind::dirichlet, Kind::convective};
  for (int s = 0; s < 2 * mesh.dim; ++s) {
    if (mesh.periodic[s / 2]) continue;
    Side& side = problem.sides[s];
    side = {kinds[below(closed ? 3 : 5)], profile(-1, 2, varies_in_time)};
    if (side.kind == Kind::neumann && problem.coefficient.form != Value::Form::number) side.kind = Kind::flux;
    if (side.kind == Kind::convective) side.transfer = uniform ? between(1, 8) : profile(1, 8, varies_in_time);
  }
  return problem;
}

Problem Random::flow_problem(const Mesh& mesh) {
  Problem problem{.mesh = mesh, .density = between(0.5, 3)};
  constexpr Kind kinds[] = {Kind::unnamed, Kind::wall, Kind::slip, Kind::inflow, Kind::outflow};
  const int outlet = below(2 * mesh.dim);
  const bool open = below(3) > 0 && !mesh.periodic[outlet / 2];
  for (int s = 0; s < 2 * mesh.dim; ++s) {
    if (mesh.periodic[s / 2]) continue;
    Side& side = problem.sides[s];
    side.kind = open && s == outlet ? Kind::outflow : kinds[below(open ? 5 : 4)];
    if (side.kind == Kind::inflow) side.value = open ? profile(-1, 2, true) : between(-1, 2);
  }
  // With no outflow, what enters by one side leaves by the one opposite.
  for (int s = 0; s < 2 * mesh.dim && !open; ++s)
    if (problem.sides[s].kind == Kind::inflow) problem.sides[s ^ 1] = problem.sides[s];
  return problem;
}

double stable_step(const Mesh& mesh) {
  double rate = 2;
  for (int a = 0; a < mesh.dim; ++a) rate += 8 / (mesh.width(a) * mesh.width(a));
  return 0.9 / rate;
}

}  // namespace testing
