// A projection removes the divergence, and nothing but a gradient.
#include "harness/checks.hpp"
#include "harness/random.hpp"

namespace testing {
namespace {

// Calls visit(its index in the velocity, axis, the cell below, the cell above, its centre); -1 is beyond a wall.
void for_each_face(const Mesh& mesh, const std::function<void(Index, int, Index, Index, const Point&)>& visit) {
  for (int a = 0; a < mesh.dim; ++a) {
    const Mesh faces = mesh.faces(a);
    for (Index n = 0; n < faces.count(); ++n) {
      const Cell face = faces.cell(n);
      visit(mesh.first_face(a) + n, a, mesh.neighbour(face, a, -1), mesh.neighbour(face, a, 0), faces.center(face));
    }
  }
}

Values divergence(const Mesh& mesh, const Values& u) {
  Values result(mesh.count());
  for_each_face(mesh, [&](Index n, int axis, Index below, Index above, const Point& /*x*/) {
    if (below >= 0) result[below] += u[n] / mesh.width(axis);
    if (above >= 0) result[above] -= u[n] / mesh.width(axis);
  });
  return result;
}

// u with the sides' normal velocities, less factor * grad p. An outflow has p = 0 on its faces.
Values corrected(const Problem& problem, Values u, double t, double factor, const Values& p) {
  for_each_face(problem.mesh, [&](Index n, int axis, Index below, Index above, const Point& x) {
    const Side& side = problem.sides[2 * axis + (below < 0 ? 0 : 1)];
    if ((below < 0 || above < 0) && side.kind != Kind::outflow)
      u[n] = side.value.at(x, t);
    else
      u[n] -=
          factor * ((above < 0 ? -p[below] : p[above]) - (below < 0 ? -p[above] : p[below])) / problem.mesh.width(axis);
  });
  return u;
}

void check_projection(const Setup& setup, Equation& projection, const Problem& problem, Random& random) {
  const Mesh& mesh = problem.mesh;
  const Call call{.dt = random.between(0.01, 2), .time = 0.3};
  const double factor = call.dt / problem.density;
  const Values start = random.values(mesh.first_face(mesh.dim));
  const Values imposed = corrected(problem, start, 0.3, 0, Values(mesh.count()));
  const Values u = projection.after(start, call), p = projection.pressure();

  double per_width = 0, length = 0;
  bool open = false;
  for (int a = 0; a < mesh.dim; ++a) per_width += 1 / mesh.width(a), length = std::max(length, mesh.size[a]);
  for (const Side& side : problem.sides) open = open || side.kind == Kind::outflow;
  // Of one face, from rounding u and the two pressures beside it, and the place at which an inflow is taken.
  const double rounding = 2 * setup.epsilon() * (largest(imposed) + 2 * factor * largest(p) * per_width) + 0x1p-45;
  const double root_count = std::sqrt(static_cast<double>(mesh.count()));
  const double left = setup.tolerance() * norm(divergence(mesh, imposed)) + 2 * per_width * rounding * root_count;

  CHECK(distance(u, corrected(problem, start, 0.3, factor, p)) <= rounding);
  CHECK(norm(divergence(mesh, u)) <= left);
  // The mean is taken off an iterate whose constant part is free, so it is rounded at the size of an unprojected p.
  const double unprojected = length * largest(imposed) / factor;
  if (!open) CHECK(std::abs(sum(p)) <= 2 * setup.epsilon() * unprojected * static_cast<double>(mesh.count()));
  // The least eigenvalue is above 1 / length^2, so removing a divergence moves u by less than length times it.
  CHECK(distance(projection.after(u, call), u) <= length * left + rounding);
}

TEST_CASE("a projection subtracts dt / density grad p, leaves no divergence, and a second one changes nothing") {
  for_each_setup([](const Setup& setup) {
    for (int seed = 0; seed < (setup.on_host ? 16 : 4); ++seed) {
      Random random(setup, seed);
      const Mesh mesh = random.mesh(setup.dim, setup.on_host ? 150 : setup.stationary() ? 8 : 30);
      INFO("seed ", seed, ": ", mesh.cells[0], " x ", mesh.cells[1], " x ", mesh.cells[2]);
      const Problem problem = random.flow_problem(mesh);
      const auto projection = setup.projection(problem);
      check_projection(setup, *projection, problem, random);

      Problem next = random.flow_problem(mesh);
      next.density = problem.density;
      projection->replace(next);
      check_projection(setup, *projection, next, random);
    }
  });
}

// 8 x 4 cells on 2 x 1, with slip along its length.
Problem channel(const Setup& setup, const Value& inflow, const Side& outlet) {
  Problem problem{.mesh = Mesh::cube(setup.dim, setup.on_host ? 4 : 2)};
  problem.mesh.cells[0] *= 2, problem.mesh.size[0] = 2;
  problem.enclose({Kind::slip});
  problem.sides[0] = {Kind::inflow, inflow}, problem.sides[1] = outlet;
  return problem;
}

// The divergence starts as speed / width in the first cells, and what is left of it moves u by at most 2 times it.
void check_uniform_flow(const Setup& setup, const Mesh& mesh, const Values& u, double speed) {
  Values expected(mesh.first_face(1), speed);
  expected.resize(mesh.first_face(mesh.dim));
  const double first_cells = static_cast<double>(mesh.cells[1] * mesh.cells[2]);
  CHECK(distance(u, expected) <= 2 * setup.tolerance() * std::sqrt(first_cells) / mesh.width(0));
}

TEST_CASE("what enters a channel leaves by its outflow, at the time of the call") {
  for_each_setup([](const Setup& setup) {
    const Problem problem = channel(setup, [](const Point& /*x*/, double t) { return std::sin(t); }, {Kind::outflow});
    const auto projection = setup.projection(problem);
    for (const double t : {1.5, 1.6, 0.1}) {
      projection->run({.dt = 0.1, .time = t});
      check_uniform_flow(setup, problem.mesh, projection->get(), std::sin(t));
    }
    CHECK_ERROR("needs {.time = t}", projection->run({}));
  });
}

TEST_CASE("a channel whose ends do not balance is refused, with the net inflow") {
  for_each_setup([](const Setup& setup) {
    for (const Side& outlet : {Side{Kind::inflow, 0.9}, Side{Kind::wall}}) {
      const Problem problem = channel(setup, 1, outlet);
      const Values start = Random(setup, 0).values(problem.mesh.first_face(setup.dim));
      const auto projection = setup.projection(problem);
      CHECK_ERROR(outlet.kind == Kind::wall ? "net inflow of 1," : "net inflow of 0.1,", projection->after(start));
      CHECK(same_bits(projection->get(), start));
    }
    const Problem balanced = channel(setup, 1, {Kind::inflow, 1});
    const auto projection = setup.projection(balanced);
    projection->run({});
    check_uniform_flow(setup, balanced.mesh, projection->get(), 1);
  });
}

TEST_CASE("with remove_mean, an excess inflow is left as a uniform divergence") {
  for_each_setup([](const Setup& setup) {
    Problem problem = channel(setup, 1, {Kind::wall});
    problem.remove_mean = true;
    const Mesh& mesh = problem.mesh;
    const Values start(mesh.first_face(setup.dim));
    const double before = norm(divergence(mesh, corrected(problem, start, 0, 0, Values(mesh.count()))));
    const Values after = divergence(mesh, setup.projection(problem)->after(start));
    CHECK(distance(after, Values(mesh.count(), -0.5)) <= setup.tolerance() * before);
  });
}

}  // namespace
}  // namespace testing
