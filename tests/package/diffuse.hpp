// The one piece of work that every package test does.
#pragma once

#include <cmath>
#include <fluidpde/fluidpde.hpp>

// One explicit step on the linear field T = x. Only the cells at the insulated ends change, by r dx = 0.2 / 512.
template <class Backend>
auto diffused_ramp() {
  const fluidpde::Grid<2, double, Backend> grid({.cells = {512, 512}, .size = {1.0, 1.0}});
  fluidpde::Field T(grid, [](double x, double /*y*/) { return x; });
  fluidpde::Diffusion heat(grid, {.coefficient = 1.0}, fluidpde::ForwardEuler{});
  heat.step(T, 0.2 / (512 * 512));
  return T;
}

template <class Field>
bool is_right(const Field& T) {
  return std::abs(T.to_vector().front() - (0.5 + 0.2) / 512) < 1e-12;
}
