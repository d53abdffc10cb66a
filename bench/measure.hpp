// Time and memory, measured in the same way for fluidpde and for every peer.
#pragma once

#include <algorithm>
#include <chrono>
#include <fstream>
#include <string>

namespace bench {

// Zero stands for "does not apply".
struct Result {
  double seconds = 0;
  double setup_seconds = 0;
  int iterations = 0;
  double peak_bytes = 0;  // with the right-hand side and the solution
};

template <class Run>
double seconds(Run run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The least that timed_run() returns in 0.3 s, or in three runs unless they add up to more than 3 s. Other work on
// the machine can only add time, so the least is the steadiest estimate.
template <class TimedRun>
double best_time(TimedRun timed_run) {
  double best = timed_run(), total = best;
  for (int runs = 1; runs < 200 && total < (runs < 3 ? 3.0 : 0.3); ++runs) {
    const double time = timed_run();
    best = std::min(best, time);
    total += time;
  }
  return best;
}

// The most memory that this process has had resident; 0 on systems other than Linux.
inline double peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with("VmHWM:")) return 1024 * std::stod(line.substr(6));
  return 0;
}

}  // namespace bench
