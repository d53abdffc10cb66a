// Correct kernels pass in both thread orders, and each planted bug is caught in at least one.
#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include "device.hpp"
#include "kernels.hpp"

namespace selftest {
namespace {

// What `program` prints as it fails, in a process of its own, in the two thread orders. Empty if it passes both.
std::string complaints_of(void (*program)()) {
  std::string text;
  for (const bool reversed : {false, true}) {
    std::FILE* log = std::tmpfile();
    REQUIRE(log != nullptr);
    const pid_t child = fork();
    if (child == 0) {
      const rlimit no_core_file{};
      setrlimit(RLIMIT_CORE, &no_core_file);
      for (const int signal : {SIGABRT, SIGSEGV}) std::signal(signal, SIG_DFL);
      dup2(fileno(log), STDERR_FILENO);
      simt::reversed = reversed;
      program();
      _exit(0);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    std::rewind(log);
    for (int c = std::fgetc(log); c != EOF; c = std::fgetc(log)) text += static_cast<char>(c);
    std::fclose(log);
    if (status != 0) text += WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failed";
  }
  return text;
}

void check_caught(void (*program)(), const std::string& complaint) {
  const std::string complaints = complaints_of(program);
  CHECK_MESSAGE(complaints.find(complaint) != std::string::npos, "expected '", complaint, "' in '", complaints, "'");
}

std::vector<double> ramp(unsigned n) {
  std::vector<double> values(n);
  std::iota(values.begin(), values.end(), 0.0);
  return values;
}

void expect(const DeviceArray& result, const std::vector<double>& expected) {
  if (result.to_vector() != expected) simt::fail("wrong answer");
}

template <Bug bug>
void run_reverse() {
  std::vector<double> values = ramp(2 * threads);
  const DeviceArray data(values);
  must(launch({2, {32, threads / 32}, threads * sizeof(double)}, reverse<bug>, data.data()));
  std::reverse(values.begin(), values.begin() + threads);
  std::reverse(values.begin() + threads, values.end());
  expect(data, values);
}

template <Bug bug>
void run_count_up() {
  const DeviceArray data(std::vector<double>(300));
  must(launch({2, threads}, count_up<bug>, data.data(), 300U));
  expect(data, ramp(300));
}

template <Bug bug>
void run_sum() {
  const DeviceArray data(ramp(700)), total({0.0});
  must(launch({3, threads}, sum<bug>, data.data(), 700U, total.data()));
  expect(total, {700 * 699 / 2.0});
}

void run_swap_middle_pairs() {
  std::vector<double> values = ramp(70);
  const DeviceArray data(values);
  must(launch({1, 70}, swap_middle_pairs, data.data()));
  for (double& value : values) value += 1000;
  for (unsigned t = 40; t < 48; t += 2) std::swap(values[t], values[t + 1]);
  expect(data, values);
}

#if defined(__SANITIZE_ADDRESS__)
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

TEST_CASE("correct kernels pass in both thread orders, one after another") {
  const auto all = [] {
    for (int round = 0; round < 2; ++round) {
      run_sum<Bug::none>();
      run_count_up<Bug::none>();
      run_swap_middle_pairs();
      run_reverse<Bug::none>();
    }
  };
  CHECK(complaints_of(all) == "");
}

TEST_CASE("a missing barrier is caught") {
  check_caught(run_reverse<Bug::no_barrier>, "wrong answer");
  check_caught(run_sum<Bug::no_barrier>, "wrong answer");
}

TEST_CASE("a divergent barrier is caught") { check_caught(run_reverse<Bug::two_barriers>, "different barriers"); }

TEST_CASE("a shuffle that one lane skips is caught") { check_caught(run_sum<Bug::absent_lane>, "deadlock"); }

TEST_CASE("a read of unwritten shared memory is caught") {
  check_caught(run_reverse<Bug::unwritten_shared>, "wrong answer");
}

TEST_CASE("a write past an allocation is caught") {
  check_caught(run_count_up<Bug::global_overrun>, sanitized ? "AddressSanitizer" : "outside an allocation");
}

TEST_CASE("a read past a shared array is caught" * doctest::skip(!sanitized)) {
  check_caught(run_sum<Bug::shared_overrun>, "out of bounds");
}

TEST_CASE("a read after free is caught, even with a newer allocation of that size") {
  const auto program = [] {
    const double* freed = DeviceArray({1.0}).data();
    const DeviceArray newer({1.0}), total({0.0});
    must(launch({1, threads}, sum<Bug::none>, freed, 1U, total.data()));
    expect(total, {1.0});
  };
  check_caught(program, sanitized ? "AddressSanitizer" : "wrong answer");
}

TEST_CASE("a host read of device memory is caught") {
  const auto after_launch = [] {
    const DeviceArray data({1.0});
    must(launch({1, 1}, count_up<Bug::none>, data.data(), 1U));
    if (!simt::arena.has_key()) must(cudaDeviceSynchronize());
    std::printf("%g", *data.data());
  };
  check_caught(after_launch, strsignal(SIGSEGV));
  check_caught([] { std::printf("%g", *DeviceArray({1.0}).data()); }, strsignal(SIGSEGV));
}

TEST_CASE("a host pointer in a kernel argument is caught") {
  check_caught([] { must(launch({1, 4}, count_up<Bug::none>, ramp(4).data(), 4U)); }, "host pointer");
}

}  // namespace
}  // namespace selftest
