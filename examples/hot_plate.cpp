// A cold square plate whose left edge is held at 1 and whose other edges are held at 0.
#include <chrono>
#include <cstdio>
#include <fluidpde/fluidpde.hpp>

#include "options.hpp"

namespace fp = fluidpde;

int main(int argc, char** argv) {
  return run(argc, argv, "Heat spreads from the hot edge of a plate", 512, [](const Options& options) {
    const fp::Grid<2> grid({.cells = {options.size, options.size}});
    const fp::Boundary<2> edges{.x_min = fp::dirichlet(1.0), .others = fp::dirichlet(0.0)};
    fp::Field T(grid);
    fp::Diffusion heat(grid, {.coefficient = 1.0, .boundary = edges});

    const double dt = 0.005;
    std::printf("A plate of %d x %d cells, with steps %.0f times the explicit limit\n\n", options.size, options.size,
                dt * 4 * options.size * options.size);
    std::printf("%6s %10s %10s %12s %12s\n", "time", "centre", "mean", "cycles/step", "ms/step");
    int done = 0;
    for (const int count : {2, 8, 20, 70}) {
      const auto start = std::chrono::steady_clock::now();
      const fp::Report report = heat.step(T, dt, {.count = count});
      const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
      done += count;
      std::printf("%6.2f %10.6f %10.6f %12.1f %12.2f\n", done * dt, fp::sample(T, {0.5, 0.5}), fp::mean(T),
                  static_cast<double>(report.iterations) / count, took.count() / count);
      if (done == 2) fp::write_png(options.output / "hot_plate_early.png", T);
    }
    fp::write_png(options.output / "hot_plate_late.png", T);
    // Four such plates, each turned by a quarter, add up to one that is at 1 everywhere.
    std::printf("\nAt rest, both are exactly 0.25.\n\n");
  });
}
