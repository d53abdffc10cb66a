// How a benchmark enters the comparison. Each file names some work, then enters fluidpde and its peers for it:
//
//   const bench::Entries entries([] {
//     const bench::Work work{.name = "tridiagonal/long", .size = "1x4194304", .cells = 4194304, .bar = 2};
//     bench::enter(work, bench::ours, [] {
//       /* set up */
//       const double time = bench::best_time([&] { return bench::seconds([&] { /* solve */ }); });
//       /* check the answer, and throw if it is wrong */
//       return bench::Result{.seconds = time};
//     });
//     bench::enter(work, "LAPACK pttrs", /* likewise */);
//   });
#pragma once

#include <functional>
#include <string>

#include "measure.hpp"

namespace bench {

// One row of the final table.
struct Work {
  std::string name;
  std::string size;
  double cells = 0;  // what a Result's times are divided by
  double bar = 0;    // how many times faster than the best peer we mean to be
};

inline constexpr const char* ours = "fluidpde";

// Registers the benchmark "name/size/who". A `measure` that throws is reported as failed, and does not count.
void enter(const Work& work, const std::string& who, const std::function<Result()>& measure);

// Runs a file's calls to enter() before main().
struct Entries {
  explicit Entries(void (*enter_all)()) { enter_all(); }
};

}  // namespace bench
