// Seeded random meshes and problems. The generator is written out, so a seed names the same case everywhere.
#pragma once

#include <cstdint>

#include "harness/setup.hpp"

namespace testing {

class Random {
 public:
  // Each setup draws cases of its own from the same seed.
  Random(const Setup& setup, int seed);

  double between(double least, double most);
  int below(int count);

  // Multiples of 2^-12, which a float holds exactly.
  Values values(Index count, double least = -1, double most = 1);

  // Sizes from 1, primes among them, cells of unequal sides, and any axis periodic.
  Mesh mesh(int dim, Index most_cells);

  // Any form of each coefficient, and any condition on each side. Coefficients stay between 0.5 and 2.
  Problem scalar_problem(const Mesh& mesh, bool varies_in_time);

  // Walls, slip, inflow and outflow, which balance.
  Problem flow_problem(const Mesh& mesh);

 private:
  Value profile(double least, double most, bool varies_in_time);
  Value quantity(const Mesh& mesh, double least, double most, bool varies_in_time);

  std::uint64_t state_;
};

// A step that forward Euler accepts for any scalar_problem on this mesh.
double stable_step(const Mesh& mesh);

}  // namespace testing
