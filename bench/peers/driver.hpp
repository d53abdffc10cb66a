// The main() of a peer that needs a program of its own: hypre for MPI, and AMReX for its own C++ runtime.
//
//   DRIVER <problem> <dim> <n>
//
// prints "seconds setup_seconds iterations peak_bytes", or prints why not and fails.
#pragma once

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>

#include "peers.hpp"

namespace bench {

inline int driver_main(int argc, char** argv, Result (*solve)(const Problem&), bool prints = true) {
  try {
    if (argc != 4) throw std::invalid_argument("arguments: <problem> <dim> <n>");
    const Result result = solve(Problem(argv[1], std::stoi(argv[2]), std::stoi(argv[3])));
    if (prints)
      std::printf("%g %g %d %g\n", result.seconds, result.setup_seconds, result.iterations, result.peak_bytes);
    return 0;
  } catch (const std::exception& error) {
    if (prints) std::printf("%s", error.what());
    return 1;
  }
}

}  // namespace bench
