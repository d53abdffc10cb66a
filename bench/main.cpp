// Runs the entries under Google Benchmark, then prints the table. It fails if one of fluidpde's answers was wrong.
#include <benchmark/benchmark.h>

#include <exception>

#include "contest.hpp"
#include "table.hpp"

namespace {

bench::Table& table() {
  static bench::Table instance;
  return instance;
}

}  // namespace

// An entry repeats and times itself, in one iteration: Google Benchmark's own search for an iteration count would
// repeat a set-up that takes seconds, and cannot time a peer in another process.
void bench::enter(const Work& work, const std::string& who, const std::function<Result()>& measure) {
  const auto run = [=](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
      try {
        const Result result = measure();
        state.SetIterationTime(result.seconds);
        state.counters["ns_per_cell"] = 1e9 * result.seconds / work.cells;
        if (result.iterations > 0) state.counters["solver_iterations"] = result.iterations;
        if (result.setup_seconds > 0) state.counters["setup_ns_per_cell"] = 1e9 * result.setup_seconds / work.cells;
        if (result.peak_bytes > 0) state.counters["bytes_per_cell"] = result.peak_bytes / work.cells;
        table().record(work, who, result);
      } catch (const std::exception& error) {
        state.SkipWithError(error.what());
        table().record_failure(work, who, error.what());
        break;
      }
    }
  };
  const std::string name = work.name + "/" + work.size + "/" + who;
  benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const bool any_matched = benchmark::RunSpecifiedBenchmarks() > 0;
  benchmark::Shutdown();
  table().print();
  return any_matched && !table().ours_failed() ? 0 : 1;
}
