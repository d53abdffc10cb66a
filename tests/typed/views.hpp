// A user's own arrays, and equations as values. A grid's file runs these with TEST_CASE_TEMPLATE_INVOKE(views, G).
#pragma once

#include "harness/allocations.hpp"
#include "typed/fields.hpp"

namespace testing {

inline Values wiggles(Index count, double phase = 0) {
  Values values(count);
  for (Index n = 0; n < count; ++n) values[n] = std::round(64 * std::sin(static_cast<double>(n * n) + phase)) / 64;
  return values;
}

// How a user lays out an array. What is not a value holds NaN, which must neither spread nor be overwritten.
struct Arrangement {
  Index ghosts = 0;
  Cell strides{};  // none for dense
  Index start = 0;
  bool on_backend = false;

  Values place(const Mesh& mesh, const Values& values) const {
    const Index nx = mesh.cells[0] + 2 * ghosts, ny = mesh.cells[1] + 2 * ghosts;
    const Cell stride = strides[0] != 0 ? strides : Cell{1, nx, nx * ny};
    Values memory(1000, not_a_number);
    for (Index n = 0; n < mesh.count(); ++n) {
      Index at = start;
      for (int a = 0; a < mesh.dim; ++a) at += (mesh.cell(n)[a] + ghosts) * stride[a];
      memory.at(at) = values[n];
    }
    return memory;
  }
};

// Dense; with a ghost ring; z fastest, with gaps; x reversed.
inline std::vector<Arrangement> arrangements() {
  std::vector<Arrangement> all;
  for (const bool on_backend : {false, true})
    all.insert(all.end(), {{0, {}, 0, on_backend},
                           {2, {}, 0, on_backend},
                           {1, {100, 13, 2}, 0, on_backend},
                           {0, {-1, 8, 64}, 7, on_backend}});
  return all;
}

template <class G>
class UserArray {
  using Real = typename G::Real;

 public:
  UserArray(const G& grid, const Values& memory, const Arrangement& how)
      : host_(memory.begin(), memory.end()), device_(grid.backend(), std::ssize(memory)), how_(how) {
    device_.upload(host_.data());
  }

  Real* pointer() { return (how_.on_backend ? device_.data() : host_.data()) + how_.start; }
  fp::ViewOptions<G::dim> options() const { return {.ghosts = how_.ghosts, .strides = leading<G::dim>(how_.strides)}; }

  Values memory() {
    if (how_.on_backend) device_.download(host_.data());
    return {host_.begin(), host_.end()};
  }

 private:
  std::vector<Real> host_;
  fp::detail::Buffer<Real, typename G::Backend> device_;
  Arrangement how_;
};

template <class G>
void check_scalar_views() {
  const Mesh mesh = lopsided(G::dim);
  const G grid = grid_of<G>(mesh);
  const Values start = wiggles(mesh.count()), f = wiggles(mesh.count(), 1);
  fp::Diffusion heat(grid, {.boundary = {.x_min = fp::dirichlet(1.0)}}, fp::TrBdf2{fp::Multigrid{}});
  fp::Poisson poisson(grid, {.decay = 1}, fp::Multigrid{});
  fp::Field stepped = field_of(grid, start), solved = stepped;
  heat.step(stepped, 0.1);
  poisson.solve(solved, field_of(grid, f));

  for (const Arrangement& how : arrangements()) {
    UserArray<G> u(grid, how.place(mesh, start), how), p = u, b(grid, how.place(mesh, f), how);
    CHECK_ERROR("dt is -1", heat.step(fp::view(grid, u.pointer(), u.options()), -1));
    const std::int64_t before = allocations();
    heat.step(fp::view(grid, u.pointer(), u.options()), 0.1);
    CHECK(allocations() == before);
    CHECK(same_bits(u.memory(), how.place(mesh, values_of(stepped))));

    const typename G::Real* const input = b.pointer();
    poisson.solve(fp::view(grid, p.pointer(), p.options()), fp::view(grid, input, b.options()));
    CHECK(same_bits(p.memory(), how.place(mesh, values_of(solved))));
    CHECK(same_bits(b.memory(), how.place(mesh, f)));
  }
}

template <class G>
void check_velocity_views() {
  Mesh mesh = lopsided(G::dim);
  mesh.periodic[1] = G::dim > 1;
  const G grid = grid_of<G>(mesh);
  const fp::Projection fresh(grid, {.boundary = {.x_max = fp::outflow()}}, fp::Multigrid{});
  const Values start = wiggles(mesh.first_face(G::dim));
  fp::Velocity projected(grid);
  assign(projected, start);
  fp::Projection<G, fp::Multigrid>(fresh).apply(projected);

  for (const Arrangement& how : arrangements()) {
    const auto placed = [&](const Values& u, int a) {
      return how.place(mesh.faces(a), Values(u.begin() + mesh.first_face(a), u.end()));
    };
    std::vector<UserArray<G>> arrays;
    std::array<typename G::Real*, G::dim> pointers{};
    for (int a = 0; a < G::dim; ++a) arrays.emplace_back(grid, placed(start, a), how);
    for (int a = 0; a < G::dim; ++a) pointers[a] = arrays[a].pointer();
    fp::Projection<G, fp::Multigrid>(fresh).apply(fp::view(grid, pointers, arrays[0].options()));
    for (int a = 0; a < G::dim; ++a) CHECK(same_bits(arrays[a].memory(), placed(values_of(projected), a)));
  }
}

template <class G, class Integrator>
void check_equation_is_a_value() {
  const Mesh mesh = lopsided(G::dim);
  const G grid = grid_of<G>(mesh);
  using Heat = fp::Diffusion<G, Integrator>;
  const auto stepped = [&](Heat& heat) {
    fp::Field u = field_of(grid, wiggles(mesh.count()));
    heat.step(u, 0.01, {.count = 3, .time = 1});
    return values_of(u);
  };
  const Function<G::dim, G::dim + 1> warming{[](const Point& x, double t) { return t + x[1]; }};
  std::optional<Heat> original(Heat(grid, {.coefficient = of_position<G>([](const Point& x) { return 2 + x[0]; }),
                                           .boundary = {.x_min = fp::dirichlet(warming)}}));
  const Values expected = stepped(*original);
  Heat copy = *original, assigned(grid_of<G>(Mesh::cube(G::dim, 2)));
  original->set_source(1);
  CHECK(distance(stepped(*original), expected) > 0.01);
  original.reset();
  CHECK(same_bits(stepped(copy), expected));
  assigned = std::move(copy);
  CHECK(same_bits(stepped(assigned), expected));

  fp::Field stranger(grid_of<G>(Mesh::cube(G::dim, 2)));
  CHECK_ERROR("the field is on another grid", assigned.step(stranger, 0.01, {.time = 0}));
  CHECK_ERROR("coefficient is on another grid", assigned.set_coefficient(stranger));
}

TEST_CASE_TEMPLATE_DEFINE("views", G, views) {
  SUBCASE("a view gives the same bits as a field, and its ghosts and gaps are untouched") { check_scalar_views<G>(); }
  SUBCASE("so does a view of a velocity") { check_velocity_views<G>(); }
  SUBCASE("an equation can be copied and moved") {
    check_equation_is_a_value<G, fp::ForwardEuler>();
    check_equation_is_a_value<G, fp::TrBdf2<fp::Multigrid>>();
  }
}

}  // namespace testing
