// Lets a step report non-finite values without waiting for the device.
#pragma once

#include <atomic>
#include <mutex>

#include "fluidpde/backend/cuda/runtime.hpp"

namespace fluidpde::detail {

// A flag on the device that stands in for an exception until the host next waits.
class Alarm {
 public:
  Alarm() = default;
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm() {
    if (flag_ != nullptr) static_cast<void>(cudaFree(flag_));
  }

  int* flag() {
    std::call_once(made_, [&] {
      check_cuda(cudaMalloc(reinterpret_cast<void**>(&flag_), sizeof(int)), "cudaMalloc");
      check_cuda(cudaMemsetAsync(flag_, 0, sizeof(int)), "cudaMemsetAsync");
    });
    return flag_;
  }

  void arm(const char* message) { message_ = message; }

  void throw_if_raised() {
    const char* message = message_.exchange(nullptr);
    if (message == nullptr) return;
    int raised = 0;
    check_cuda(cudaMemcpy(&raised, flag_, sizeof raised, cudaMemcpyDeviceToHost), "a copy from the device");
    if (raised == 0) return;
    check_cuda(cudaMemsetAsync(flag_, 0, sizeof(int)), "cudaMemsetAsync");
    fail(message, " (found by an earlier call, which did not wait for the device)");
  }

 private:
  std::once_flag made_;
  int* flag_ = nullptr;
  std::atomic<const char*> message_ = nullptr;
};

template <Precision T>
__global__ void raise_unless_finite(const T* value, int* flag) {
  if (!is_finite(*value)) *flag = 1;
}

}  // namespace fluidpde::detail
