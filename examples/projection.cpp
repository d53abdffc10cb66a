// A jet enters a channel through a slot. The projection finds the flow that carries it to the outlet.
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fluidpde/fluidpde.hpp>

#include "options.hpp"

namespace fp = fluidpde;

int main(int argc, char** argv) {
  return run(argc, argv, "A pressure projection makes a velocity divergence-free", 256, [](const Options& options) {
    const fp::Grid<2> grid({.cells = {2 * options.size, options.size}, .size = {2.0, 1.0}});
    const auto slot = [](double y) { return std::exp(-100 * (y - 0.3) * (y - 0.3)); };

    // A first guess that fades out along the channel, and so loses mass.
    fp::Velocity u(grid, [&](double x, double y) { return std::array{slot(y) * std::exp(-4 * x * x), 0.0}; });
    fp::Projection project(grid, {.boundary = {.x_min = fp::inflow([&](double, double y) {
                                                 return std::array{slot(y), 0.0};
                                               }),
                                               .x_max = fp::outflow()}});

    const auto flow_through = [&](int face) {
      double flow = 0;
      for (int j = 0; j < options.size; ++j) flow += u.component(0)(face, j) * grid.width(1, j);
      return flow;
    };
    const auto describe = [&](const char* when) {
      std::printf("%-7s largest |div u| %8.2e, flow in %.8f, flow out %.8f\n", when, fp::max_abs(fp::divergence(u)),
                  flow_through(0), flow_through(2 * options.size));
    };

    std::printf("A channel of %d x %d cells\n\n", 2 * options.size, options.size);
    describe("Before:");
    fp::write_png(options.output / "projection_divergence_before.png", fp::divergence(u));
    const auto start = std::chrono::steady_clock::now();
    const fp::Report report = project.apply(u);
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    describe("After:");
    std::printf("\n%d cycles to a residual of %.1e, in %.2f ms\n\n", static_cast<int>(report.iterations),
                report.residual, took.count());
    fp::write_png(options.output / "projection_pressure.png", project.pressure());
  });
}
