// A Problem in the library's own terms, for one grid type.
#pragma once

#include <algorithm>
#include <fluidpde/fluidpde.hpp>

#include "harness/problem.hpp"

namespace testing {

namespace fp = fluidpde;

// One instruction set: a third of the kernels to compile.
using LeanCpu = fp::BasicCpu<fp::Cpu::Threads, fp::detail::CompiledVectors>;

template <int D, class T>
std::array<T, D> leading(const std::array<T, 3>& all) {
  std::array<T, D> result{};
  std::copy_n(all.begin(), D, result.begin());
  return result;
}

template <class G>
G grid_of(const Mesh& mesh, const Tuning& tuning = {}) {
  typename G::Backend backend;
  if constexpr (G::Backend::on_host)
    backend = typename G::Backend{.threads = tuning.threads,
                                  .cells_per_thread = tuning.cells_per_thread,
                                  .cache_bytes = tuning.cache_bytes,
                                  .fused_stages = tuning.fused_stages};
  return G({.cells = leading<G::dim>(mesh.cells),
            .size = leading<G::dim>(mesh.size),
            .origin = leading<G::dim>(mesh.origin),
            .periodic = leading<G::dim>(mesh.periodic)},
           backend);
}

template <class G>
void assign(fp::Field<G>& field, const Values& values) {
  field.copy_from(std::vector<typename G::Real>(values.begin(), values.end()));
}

template <class G>
void assign(fp::Velocity<G>& u, const Values& values) {
  const std::vector<typename G::Real> all(values.begin(), values.end());
  std::span rest(all);
  for (int a = 0; a < G::dim; ++a) {
    u.component(a).copy_from(rest.first(u.component(a).size()));
    rest = rest.subspan(u.component(a).size());
  }
}

template <class G>
Values values_of(const fp::Field<G>& field) {
  const auto values = field.to_vector();
  return {values.begin(), values.end()};
}

template <class G>
Values values_of(const fp::Velocity<G>& u) {
  Values values;
  for (int a = 0; a < G::dim; ++a)
    for (const auto value : u.component(a).to_vector()) values.push_back(value);
  return values;
}

template <class G>
fp::Field<G> field_of(const G& grid, const Values& values) {
  fp::Field field(grid);
  assign(field, values);
  return field;
}

// A function of D coordinates, and of time if N is larger.
template <int D, int N>
struct Function {
  std::function<double(const Point&, double)> f;

  template <std::same_as<double>... X>
  requires(sizeof...(X) == N) double operator()(X... x) const {
    const double all[4] = {x...};
    return f({all[0], D > 1 ? all[1] : 0, D > 2 ? all[2] : 0}, all[D]);
  }
};

// use(the number or the function).
template <int D, class Result, class Use>
Result with_form(const Value& value, const Use& use) {
  if (value.form == Value::Form::of_position) return use(Function<D, D>{value.function});
  if (value.form == Value::Form::of_time) return use(Function<D, D + 1>{value.function});
  return use(value.number);
}

template <class G>
fp::Quantity<G> quantity_of(const G& grid, const Value& value) {
  if (value.form == Value::Form::field) return field_of(grid, value.cells);
  return with_form<G::dim, fp::Quantity<G>>(value, [](const auto& given) { return given; });
}

template <int D>
void translate(const Side& side, fp::Side<D>& result) {
  if (side.kind == Kind::unnamed) return;
  result = with_form<D, fp::Side<D>>(side.value, [&](const auto& value) -> fp::Side<D> {
    if (side.kind == Kind::convective)
      return with_form<D, fp::Side<D>>(side.transfer, [&](const auto& h) { return fp::convective(h, value); });
    return side.kind == Kind::dirichlet ? fp::dirichlet(value)
           : side.kind == Kind::neumann ? fp::neumann(value)
                                        : fp::flux(value);
  });
}

// The components along the side are 7, which a projection must ignore.
template <int D, class Normal>
struct SideVelocity {
  Normal normal;
  int axis;

  static std::array<double, D> with(double value, int along) {
    std::array<double, D> velocity{};
    for (int a = 0; a < D; ++a) velocity[a] = a == along ? value : 7;
    return velocity;
  }

  template <class... X>
  requires std::invocable<Normal, X...> std::array<double, D>
  operator()(X... x) const { return with(normal(x...), axis); }
};

template <int D>
void translate(const Side& side, int axis, fp::FlowSide<D>& result) {
  const auto moving = [&](const auto& velocity) -> fp::FlowSide<D> {
    return side.kind == Kind::wall ? fp::wall(velocity) : fp::inflow(velocity);
  };
  if (side.kind == Kind::slip || side.kind == Kind::outflow)
    result = side.kind == Kind::slip ? fp::slip() : fp::outflow();
  else if (side.kind != Kind::unnamed)
    result = with_form<D, fp::FlowSide<D>>(side.value, [&]<class V>(const V& normal) {
      if constexpr (fp::Number<V>)
        return moving(SideVelocity<D, V>::with(normal, axis));
      else
        return moving(SideVelocity<D, V>{normal, axis});
    });
}

template <class Condition>
fp::Sides<Condition> sides_of(const Problem& problem) {
  fp::Sides<Condition> b;
  Condition* const sides[] = {&b.x_min, &b.x_max, &b.y_min, &b.y_max, &b.z_min, &b.z_max};
  for (int s = 0; s < 6; ++s)
    if constexpr (requires { b.x_min.velocity; })
      translate(problem.sides[s], s / 2, *sides[s]);
    else
      translate(problem.sides[s], *sides[s]);
  return b;
}

template <class S>
S solver_of(const Stopping& stopping) {
  if constexpr (fp::IterativePolicy<S>)
    return {.tolerance = stopping.tolerance,
            .max_iterations = stopping.max_iterations,
            .fixed_iterations = stopping.fixed_iterations};
  else
    return {.measure_residual = true};
}

}  // namespace testing
