// The Cuda backend: device memory, and kernels on the default stream of the current device.
#pragma once

#include <cstddef>
#include <memory>

#include "fluidpde/backend/buffer.hpp"
#include "fluidpde/backend/cuda/alarm.hpp"
#include "fluidpde/backend/cuda/runtime.hpp"

namespace fluidpde {

// Copies share one alarm, and so do the fields and equations of one grid.
class Cuda {
 public:
  static constexpr bool on_host = false;

  void* allocate(std::size_t bytes) const {
    alarm_->flag();  // now, so that no step has to
    void* start = nullptr;
    const cudaError_t status = cudaMalloc(&start, bytes);
    if (status == cudaErrorMemoryAllocation) {
      static_cast<void>(cudaGetLastError());
      detail::fail("Cuda: cannot allocate ", bytes, " bytes of device memory; use fewer cells, or float");
    }
    detail::check_cuda(status, "cudaMalloc");
    detail::check_cuda(cudaMemsetAsync(start, 0, bytes), "cudaMemsetAsync");
    return start;
  }
  void release(void* start) const noexcept { static_cast<void>(cudaFree(start)); }

  void copy(void* to, const void* from, std::size_t bytes) const {
    detail::check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice), "a copy on the device");
  }
  void upload(void* to, const void* from, std::size_t bytes) const {
    detail::check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice), "a copy to the device");
  }
  void download(void* to, const void* from, std::size_t bytes) const {
    detail::check_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "a copy from the device");
    alarm_->throw_if_raised();
  }

  // Whether kernels can read this address.
  bool reaches(const void* address) const {
    cudaPointerAttributes attributes{};
    detail::check_cuda(cudaPointerGetAttributes(&attributes, address), "cudaPointerGetAttributes");
    return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
  }

  // If *value is not finite, the next download throws `message`.
  void require_finite(const double* value, const char* message) const {
    detail::launch(detail::raise_unless_finite<double>, 1, 1, value, alarm_->flag());
    alarm_->arm(message);
  }

 private:
  std::shared_ptr<detail::Alarm> alarm_ = std::make_shared<detail::Alarm>();
};

}  // namespace fluidpde
