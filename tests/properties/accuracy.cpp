// Orders of accuracy, amplification factors and conservation, against exact solutions.
#include <numbers>

#include "harness/checks.hpp"
#include "harness/random.hpp"

namespace testing {
namespace {

using std::numbers::pi;

// u = the product over axes of (2 + sin(w x + phase)), with k = 1.5 exp(slope . x).
struct Manufactured {
  int dim;
  Point w{1.9, 2.3, 1.4}, slope{};

  // The derivative of some order along one axis.
  double u(const Point& x, int axis = 0, int order = 0) const {
    double product = 1;
    for (int a = 0; a < dim; ++a) {
      const int n = a == axis ? order : 0;
      product *= (n == 0 ? 2 : 0) + std::pow(w[a], n) * std::sin(w[a] * x[a] + 0.3 + a + n * pi / 2);
    }
    return product;
  }
  double k(const Point& x) const { return 1.5 * std::exp(slope[0] * x[0] + slope[1] * x[1] + slope[2] * x[2]); }

  Side side(Kind kind, int s, bool varying) const {
    const auto outward = [*this, s](const Point& x) { return (s % 2 == 0 ? -1 : 1) * u(x, s / 2, 1); };
    const auto h = [varying](const Point& x) { return varying ? 3 + x[0] + x[1] * x[2] - x[1] : 3; };
    if (kind == Kind::dirichlet) return {kind, [*this](const Point& x) { return u(x); }};
    if (kind == Kind::neumann) return {kind, outward};
    if (kind == Kind::flux) return {kind, [=, *this](const Point& x) { return k(x) * outward(x); }};
    return {kind, [=, *this](const Point& x) { return u(x) + k(x) * outward(x) / h(x); }, varying ? Value(h) : 3};
  }
};

// Kind::unnamed stands for periodic axes.
double steady_error(const Setup& setup, Index n, Kind kind, bool varying) {
  Manufactured exact{setup.dim};
  Problem problem{.mesh = Mesh::cube(setup.dim, n), .coefficient = 1.5, .decay = 4};
  for (int a = 0; a < setup.dim; ++a) {
    problem.mesh.size[a] = 1 + 0.1 * a;
    problem.mesh.periodic[a] = kind == Kind::unnamed;
    if (problem.mesh.periodic[a]) exact.w[a] = 2 * pi / problem.mesh.size[a];
    if (varying) exact.slope[a] = 0.8 - 0.6 * a;
  }
  if (varying) problem.coefficient = [exact](const Point& x) { return exact.k(x); };
  problem.source = [exact](const Point& x) {
    double f = 4 * exact.u(x);
    for (int a = 0; a < exact.dim; ++a) f -= exact.k(x) * (exact.u(x, a, 2) + exact.slope[a] * exact.u(x, a, 1));
    return f;
  };
  for (int s = 0; s < 2 * setup.dim && kind != Kind::unnamed; ++s) problem.sides[s] = exact.side(kind, s, varying);
  // Dirichlet values make |b| a thousand times |u|, and float's default tolerance would then rival the stencil's error.
  if (setup.single && kind == Kind::dirichlet) problem.stopping.tolerance = 1e-6;
  const auto poisson = setup.poisson(problem);
  poisson->run({});
  const Values error = difference(poisson->get(), problem.mesh.tabulate([&](const Point& x) { return exact.u(x); }));
  return norm(error) / std::sqrt(static_cast<double>(error.size()));
}

TEST_CASE("the error falls fourfold when the cells are halved, with every kind of boundary") {
  int turn = 0;
  for_each_setup([&](const Setup& setup) {
    const Index n = setup.dim == 1 ? 8 : setup.dim == 2 ? 6 : 5;
    for (const Kind kind : {Kind::dirichlet, Kind::neumann, Kind::flux, Kind::convective, Kind::unnamed})
      for (const bool varying : {false, true}) {
        if (varying && kind == Kind::unnamed) continue;
        // Where they are slow, the stationary solvers take turns.
        if (setup.stationary() && (setup.dim == 3 || !setup.on_host) && ++turn % 4 != 0) continue;
        INFO("kind ", static_cast<int>(kind), ", varying ", varying);
        const double order =
            std::log2(steady_error(setup, n, kind, varying) / steady_error(setup, 2 * n, kind, varying));
        CHECK(std::abs(order - 2) < 0.2);
      }
  });
}

// u is linear in space and k uniform, so the stencil is exact and only the error in time is left.
double transient_error(const Setup& setup, Scheme scheme, bool matrix_varies, Index steps, int& order) {
  const auto shape = [](const Point& x) { return 1 + x[0] - 0.5 * x[1] + 0.25 * x[2]; };
  const auto u = [=](const Point& x, double t) { return shape(x) * std::exp(2 * t); };
  const double change = matrix_varies ? 1 : 0;
  const auto k = [=](const Point& /*x*/, double t) { return 0.1 * (1 + change * t); };
  const auto capacity = [=](const Point& x, double t) { return 1 + change * (t + x[0]); };
  const auto decay = [=](const Point& /*x*/, double t) { return 0.5 + change * t; };
  const auto h = [=](const Point& /*x*/, double t) { return 1 + change * t; };
  const auto form = [=](const auto& f) { return matrix_varies ? Value(f) : Value(f(Point{}, 0)); };

  Problem problem{.mesh = Mesh::cube(setup.dim, setup.on_host ? 3 : 2),
                  .coefficient = form(k),
                  .capacity = form(capacity),
                  .decay = form(decay),
                  .source = [=](const Point& x, double t) { return (2 * capacity(x, t) + decay(x, t)) * u(x, t); }};
  problem.enclose({Kind::dirichlet, u});
  problem.sides[0] = {Kind::flux, [=](const Point& x, double t) { return -k(x, t) * std::exp(2 * t); }};
  problem.sides[1] = {Kind::convective,
                      [=](const Point& x, double t) { return u(x, t) + k(x, t) * std::exp(2 * t) / h(x, t); }, form(h)};

  const auto at = [&](double t) { return problem.mesh.tabulate([&](const Point& x) { return u(x, t); }); };
  const auto diffusion = setup.diffusion(problem, scheme);
  order = diffusion->order();
  return distance(diffusion->after(at(0.25), {0.5 / static_cast<double>(steps), steps, 0.25}), at(0.75));
}

TEST_CASE("each integrator has its stated order, with data that vary in time") {
  for_each_setup([](const Setup& setup) {
    for (const Scheme scheme : all_schemes)
      for (const bool matrix_varies : {false, true}) {
        INFO(std::string(name_of(scheme)), ", matrix varies ", matrix_varies);
        int order = 0;
        const double coarse = transient_error(setup, scheme, matrix_varies, 5, order);
        const double fine = transient_error(setup, scheme, matrix_varies, 10, order);
        CHECK(std::abs(std::log2(coarse / fine) - order) < 0.15);
      }
  });
}

// For a mode that decays at rate lambda, with z = lambda dt.
double amplification(Scheme scheme, double z) {
  if (scheme == Scheme::forward_euler) return 1 - z;
  if (scheme == Scheme::backward_euler) return 1 / (1 + z);
  if (scheme == Scheme::crank_nicolson) return (1 - z / 2) / (1 + z / 2);
  const double root = std::numbers::sqrt2;
  return (1 - (root - 1) * z) / std::pow(1 + (1 - root / 2) * z, 2);
}

TEST_CASE("a step multiplies a mode by the integrator's amplification factor") {
  for_each_setup([](const Setup& setup) {
    Random random(setup, 1);
    for (const Scheme scheme : all_schemes)
      for (const double steps : {1.0, 40.0}) {
        const Mesh mesh = random.mesh(setup.dim, 60);
        Problem problem{.mesh = mesh, .coefficient = 0.75, .capacity = 1.25, .decay = 0.5};
        Values mode(mesh.count(), 1);
        double lambda = 0.5;
        for (int a = 0; a < mesh.dim; ++a) {
          // Cosines between insulated walls, sines between cold ones, and whole waves around a ring.
          const auto n = static_cast<double>(mesh.cells[a]);
          const bool cold = !mesh.periodic[a] && random.below(2) == 0;
          const double angle =
              (std::floor(random.between(0, n)) + (cold ? 1 : 0)) * (mesh.periodic[a] ? 2 : 1) * pi / n;
          const double phase = cold ? pi / 2 : mesh.periodic[a] ? 0.4 : 0;
          if (cold) problem.sides[2 * a] = problem.sides[2 * a + 1] = {Kind::dirichlet};
          for (Index i = 0; i < mesh.count(); ++i)
            mode[i] *= std::cos(angle * (static_cast<double>(mesh.cell(i)[a]) + 0.5) - phase);
          lambda += 0.75 * std::pow(2 * std::sin(angle / 2) / mesh.width(a), 2);
        }
        const double dt = (scheme == Scheme::forward_euler ? 1 : steps) * stable_step(mesh), z = lambda * dt / 1.25;
        // A residual is at most the tolerance times z |u| in each of two stages, and no solve amplifies it.
        const bool iterative = scheme != Scheme::forward_euler && !setup.direct();
        const double bound = ((iterative ? 2 * z * setup.tolerance() : 0) + 8 * steps * setup.epsilon()) * norm(mode);
        INFO(std::string(name_of(scheme)), ", z = ", z);
        CHECK(distance(setup.diffusion(problem, scheme)->after(mode, {dt}), scaled(amplification(scheme, z), mode)) <=
              bound);
      }
  });
}

TEST_CASE("an insulated box keeps its heat to round-off, whatever the step and the tolerance") {
  for_each_setup([](const Setup& setup) {
    Random random(setup, 2);
    for (const Scheme scheme : all_schemes)
      for (const double steps : {1.0, 1e9})
        for (const bool varying : {false, true}) {
          if (scheme == Scheme::forward_euler && steps > 1) continue;
          const Mesh mesh = random.mesh(setup.dim, setup.on_host ? 100 : 12);
          const Values capacity = varying ? random.values(mesh.count(), 0.5, 2) : Values(mesh.count(), 1.5);
          const Values start = random.values(mesh.count(), 0, 1);
          const Problem problem{.mesh = mesh,
                                .coefficient = varying ? random.values(mesh.count(), 0.5, 2) : Value(1),
                                .capacity = capacity,
                                .stopping = {.tolerance = 1e-3}};
          const Values end = setup.diffusion(problem, scheme)->after(start, {steps * stable_step(mesh), 3});
          INFO(std::string(name_of(scheme)), ", ", steps, " stable steps at once, varying ", varying);
          // Each of three steps rounds the diagonal, the increment and the sum, all of order 1.
          CHECK(std::abs(dot(capacity, end) - dot(capacity, start)) <= 9 * setup.epsilon() * sum(capacity));
          CHECK((mesh.count() == 1 || distance(end, start) > 0));
        }
  });
}

}  // namespace
}  // namespace testing
