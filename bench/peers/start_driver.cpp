// Starts a peer's own program on the same cores, and reads its result.
#include <omp.h>
#include <sched.h>

#include <cstdio>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "peers.hpp"

namespace bench {
namespace {

// OMP_PROC_BIND pins this thread to one core, and a child would inherit that and run all its threads there.
std::FILE* start_on_all_cores(const std::string& command) {
#if defined(__linux__)
  cpu_set_t own;
  sched_getaffinity(0, sizeof own, &own);
  cpu_set_t all = own;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) CPU_SET(core, &all);
  }
  sched_setaffinity(0, sizeof all, &all);
  std::FILE* pipe = popen(command.c_str(), "r");
  sched_setaffinity(0, sizeof own, &own);
  return pipe;
#else
  return popen(command.c_str(), "r");
#endif
}

}  // namespace

Result solve_with_driver(const std::string& command, const Problem& problem) {
  std::ostringstream line;
  line << command << ' ' << problem.name << ' ' << problem.dim << ' ' << problem.n;
  std::FILE* pipe = start_on_all_cores(line.str());
  if (pipe == nullptr) throw std::runtime_error("cannot start " + command);
  std::string output;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
  const int status = pclose(pipe);

  Result result;
  std::istringstream figures(output);
  figures >> result.seconds >> result.setup_seconds >> result.iterations >> result.peak_bytes;
  if (status != 0 || !figures) throw std::runtime_error(output.empty() ? line.str() + " failed" : output);
  return result;
}

}  // namespace bench
