// The runtime calls for devices, memory and synchronisation.
#pragma once

#include <cstddef>
#include <cstring>

#include "arena.hpp"
#include "errors.hpp"
#include "heap.hpp"
#include "hooks.hpp"

using cudaStream_t = struct CUstream_st*;
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
struct cudaPointerAttributes {
  cudaMemoryType type;
};

// Like the real call, it leaves the count unwritten when it fails.
inline cudaError_t cudaGetDeviceCount(int* count) {
  if (!simt::device_present) return simt::refuse(cudaErrorInsufficientDriver);
  *count = 1;
  return cudaSuccess;
}

inline cudaError_t cudaDeviceSynchronize() {
  if (!simt::device_present) return simt::refuse(cudaErrorInsufficientDriver);
  ++simt::waits;
  simt::arena.close();
  return cudaSuccess;
}
inline cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return cudaDeviceSynchronize(); }

template <class T>
cudaError_t cudaMalloc(T** pointer, std::size_t bytes) {
  if (!simt::device_present) return simt::refuse(cudaErrorInsufficientDriver);
  ++simt::mallocs;
  *pointer = bytes > 0 ? static_cast<T*>(simt::heap.allocate(bytes)) : nullptr;
  return *pointer != nullptr || bytes == 0 ? cudaSuccess : simt::refuse(cudaErrorMemoryAllocation);
}

inline cudaError_t cudaFree(void* pointer) {
  if (!simt::device_present) return simt::refuse(cudaErrorInsufficientDriver);
  return pointer == nullptr || simt::heap.release(pointer) ? cudaSuccess : simt::refuse(cudaErrorInvalidValue);
}

inline cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  if (!simt::device_present) return simt::refuse(cudaErrorInsufficientDriver);
  attributes->type = simt::heap.holds(pointer, 1) ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
  return cudaSuccess;
}

inline cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
  if (!simt::device_present) return simt::refuse(cudaErrorInsufficientDriver);
  if (bytes == 0) return cudaSuccess;
  if (!simt::heap.holds(to, bytes)) return simt::refuse(cudaErrorInvalidValue);
  const simt::DeviceAccess access;
  std::memset(to, value, bytes);
  return cudaSuccess;
}

inline cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (!simt::device_present) return simt::refuse(cudaErrorInsufficientDriver);
  if (bytes == 0) return cudaSuccess;
  const auto valid = [&](const void* pointer, bool on_host) {
    return on_host ? pointer != nullptr && !simt::arena.contains(pointer) : simt::heap.holds(pointer, bytes);
  };
  if (!valid(to, kind == cudaMemcpyDeviceToHost) || !valid(from, kind == cudaMemcpyHostToDevice))
    return simt::refuse(cudaErrorInvalidValue);
  if (kind == cudaMemcpyDeviceToHost) ++simt::waits;
  const simt::DeviceAccess access;
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

inline cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t /*stream*/ = nullptr) {
  return cudaMemset(to, value, bytes);
}

// A copy into pageable host memory waits for the device, even in this form.
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t /*stream*/ = nullptr) {
  return cudaMemcpy(to, from, bytes, kind);
}
