// The emulated runtime refuses what the real one refuses, and its hooks do what tests rely on.
#include <doctest/doctest.h>

#include <cmath>
#include <set>
#include <vector>

#include "device.hpp"

namespace selftest {
namespace {

__global__ void set_bit(unsigned* bits) { atomicOr(bits, 1U << threadIdx.x); }
__global__ void do_nothing() {}

TEST_CASE("with no driver, calls fail and the device count stays unwritten") {
  int count = -7;
  void* pointer = nullptr;
  simt::device_present = false;
  CHECK(cudaGetDeviceCount(&count) == cudaErrorInsufficientDriver);
  CHECK(cudaMalloc(&pointer, 8) == cudaErrorInsufficientDriver);
  CHECK(launch({1, 1}, do_nothing) == cudaErrorInsufficientDriver);
  simt::device_present = true;
  CHECK(count == -7);
  CHECK(cudaGetLastError() == cudaErrorInsufficientDriver);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("a launch fails once on request, and always beyond CUDA's limits") {
  simt::fail_next_launch = true;
  CHECK(launch({1, 1}, do_nothing) == cudaErrorLaunchOutOfResources);
  CHECK(launch({1, 1024}, do_nothing) == cudaSuccess);
  CHECK(launch({0, 1}, do_nothing) == cudaErrorInvalidConfiguration);
  CHECK(launch({{1, 65536}, 1}, do_nothing) == cudaErrorInvalidConfiguration);
  CHECK(launch({1, {33, 32}}, do_nothing) == cudaErrorInvalidConfiguration);
}

TEST_CASE("allocations, launches and waits are counted") {
  simt::mallocs = simt::launches = simt::waits = 0;
  unsigned *bits = nullptr, result = 0;
  must(cudaMalloc(&bits, sizeof result));
  must(cudaMemsetAsync(bits, 0, sizeof result));
  must(launch({2, 5}, set_bit, bits));
  CHECK(simt::waits == 0);
  must(cudaStreamSynchronize(nullptr));
  must(cudaMemcpyAsync(&result, bits, sizeof result, cudaMemcpyDeviceToHost));
  must(cudaFree(bits));
  CHECK(result == 0b11111);
  CHECK(simt::mallocs == 1);
  CHECK(simt::launches == 1);
  CHECK(simt::waits == 2);
}

TEST_CASE("copies check their direction and their length") {
  std::vector<double> host(3);
  const DeviceArray device({1.0, 2.0});
  CHECK(cudaMemcpy(host.data(), device.data(), 8, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  CHECK(cudaMemcpy(host.data(), device.data() + 1, 16, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
  CHECK(cudaMemcpy(host.data(), device.data() + 1, 8, cudaMemcpyDeviceToHost) == cudaSuccess);
  CHECK(host[0] == 2.0);
}

TEST_CASE("a pointer's attributes say where it points") {
  const DeviceArray device({1.0, 2.0});
  cudaPointerAttributes attributes{};
  must(cudaPointerGetAttributes(&attributes, device.data() + 1));
  CHECK(attributes.type == cudaMemoryTypeDevice);
  must(cudaPointerGetAttributes(&attributes, &attributes));
  CHECK(attributes.type == cudaMemoryTypeUnregistered);
}

TEST_CASE("freed memory is used again, and reads as NaN until it is written") {
  std::set<double*> seen;
  for (int round = 0; round < 1000; ++round) {
    double *pointer = nullptr, value = 0;
    must(cudaMalloc(&pointer, sizeof value));
    must(cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDeviceToHost));
    REQUIRE(std::isnan(value));
    must(cudaMemset(pointer, 0, sizeof value));
    must(cudaFree(pointer));
    seen.insert(pointer);
  }
  CHECK(seen.size() < 500);
  void* too_much = nullptr;
  CHECK(cudaMalloc(&too_much, ~std::size_t{0}) == cudaErrorMemoryAllocation);
}

}  // namespace
}  // namespace selftest
