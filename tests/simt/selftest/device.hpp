// An array in device memory and a launch, as short as the emulator's own tests need them.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <vector>

namespace selftest {

inline void must(cudaError_t status) {
  if (status != cudaSuccess) simt::fail(cudaGetErrorString(status));
}

class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<double>& host) : size_(host.size()) {
    must(cudaMalloc(&data_, size_ * sizeof(double)));
    must(cudaMemcpy(data_, host.data(), size_ * sizeof(double), cudaMemcpyHostToDevice));
  }
  ~DeviceArray() { must(cudaFree(data_)); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  double* data() const { return data_; }
  std::vector<double> to_vector() const {
    std::vector<double> host(size_);
    must(cudaMemcpy(host.data(), data_, size_ * sizeof(double), cudaMemcpyDeviceToHost));
    return host;
  }

 private:
  std::size_t size_;
  double* data_ = nullptr;
};

template <class Kernel, class... Arguments>
cudaError_t launch(const cudaLaunchConfig_t& config, Kernel kernel, const Arguments&... arguments) {
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

}  // namespace selftest
