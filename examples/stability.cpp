// What the step size does to each time scheme, on an insulated rod with r = D dt / dx^2.
#include <cmath>
#include <cstdio>
#include <fluidpde/fluidpde.hpp>
#include <numbers>

#include "options.hpp"

namespace fp = fluidpde;

namespace {

// With dx = D = 1, the step is r itself.
template <fp::IntegratorPolicy Integrator>
fp::Field<fp::Grid<1>> stepped(fp::Field<fp::Grid<1>> q, Integrator integrator, double r, int steps) {
  fp::Diffusion(q.grid(), {.coefficient = 1.0}, integrator).step(q, r, {.count = steps});
  return q;
}

void show_the_limit(const fp::Field<fp::Grid<1>>& bump) {
  std::printf("The peak after 60 steps\n%5s %16s %16s\n", "r", "backward Euler", "forward Euler");
  for (const double r : {0.4, 0.6, 2.0})
    std::printf("%5.1f %16.6f %16.4g%s\n", r, fp::max(stepped(bump, fp::BackwardEuler{}, r, 60)),
                fp::max(stepped(bump, fp::ForwardEuler{.allow_unstable = true}, r, 60)),
                r > 0.5 ? "  (only with .allow_unstable)" : "");
  try {
    stepped(bump, fp::ForwardEuler{}, 0.6, 60);
  } catch (const fp::Error& error) {
    std::printf("\nWithout it: %s\n", error.what());
  }
}

void compare_at_equal_time(const fp::Field<fp::Grid<1>>& bump) {
  const double end = 24;
  const auto exact = stepped(bump, fp::TrBdf2{}, end / 10000, 10000);
  std::printf("\nThe largest error at the same time, t = %g dx^2 / D\n%5s %6s %14s %14s %14s %14s\n", end, "r", "steps",
              "ForwardEuler", "BackwardEuler", "CrankNicolson", "TrBdf2");
  for (const int steps : {60, 40, 12, 3}) {
    const double r = end / steps;
    const auto print_error = [&](auto integrator) {
      auto q = stepped(bump, integrator, r, steps);
      for (fp::Index i = 0; i < q.size(); ++i) q(i) -= exact(i);
      std::printf(" %14.2e", fp::max_abs(q));
    };
    std::printf("%5.1f %6d", r, steps);
    if (r <= 0.5)
      print_error(fp::ForwardEuler{});
    else
      std::printf(" %14s", "refused");
    print_error(fp::BackwardEuler{});
    print_error(fp::CrankNicolson{});
    print_error(fp::TrBdf2{});
    std::printf("\n");
  }
}

// The wave +1, -1, +1, ... is exact only on a ring.
void show_the_shortest_wave() {
  const fp::Grid<1> ring({.cells = 80, .size = 80, .periodic = true});
  const fp::Field wave(ring, [](double x) { return std::sin(std::numbers::pi * x); });
  std::printf("\nWhat one step multiplies the shortest wave by\n%5s %14s %14s %14s %14s\n", "r", "CrankNicolson",
              "(1-2r)/(1+2r)", "BackwardEuler", "TrBdf2");
  for (const double r : {0.4, 2.0, 100.0})
    std::printf("%5.1f %14.6f %14.6f %14.6f %14.6f\n", r, stepped(wave, fp::CrankNicolson{}, r, 1)(0),
                (1 - 2 * r) / (1 + 2 * r), stepped(wave, fp::BackwardEuler{}, r, 1)(0),
                stepped(wave, fp::TrBdf2{}, r, 1)(0));
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, "The stability limit of forward Euler, beside the implicit schemes", 80,
             [](const Options& options) {
               const int n = options.size;
               fp::Field bump(fp::Grid<1>({.cells = n, .size = n}));
               for (int i = 0; i < n; ++i) bump(i) = std::exp(-std::pow(i / (n - 1.0) - 0.5, 2) / 0.005);

               show_the_limit(bump);
               compare_at_equal_time(bump);
               show_the_shortest_wave();
               fp::write_png(options.output / "stability_blow_up.png",
                             stepped(bump, fp::ForwardEuler{.allow_unstable = true}, 2, 60));
             });
}
