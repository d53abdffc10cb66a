// An owned, zeroed run of values in a backend's memory.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "fluidpde/core/vec.hpp"

namespace fluidpde {

// What every backend offers for memory. `allocate` zeroes. Of the three copies (host to backend, backend to host,
// within the backend) only `download` waits for a device.
template <class B>
concept Backend = std::copyable<B> && requires(const B backend, void* p, std::size_t bytes) {
  { B::on_host } -> std::convertible_to<bool>;
  { backend.allocate(bytes) } -> std::same_as<void*>;
  backend.release(p);
  backend.upload(p, p, bytes);
  backend.download(p, p, bytes);
  backend.copy(p, p, bytes);
};

namespace detail {

template <class T, Backend B>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(B backend, Index size)
      : backend_(std::move(backend)),
        size_(size),
        data_(static_cast<T*>(size > 0 ? backend_.allocate(bytes()) : nullptr)) {}
  Buffer(const Buffer& other) : Buffer(other.backend_, other.size_) {
    if (size_ > 0) backend_.copy(data_, other.data_, bytes());
  }
  Buffer(Buffer&& other) noexcept
      : backend_(other.backend_), size_(std::exchange(other.size_, 0)), data_(std::exchange(other.data_, nullptr)) {}
  // In place if the sizes agree, so that pointers into a field outlive an assignment to it.
  Buffer& operator=(const Buffer& other) {
    if (this == &other) return *this;
    if (size_ != other.size_) return *this = Buffer(other);
    backend_ = other.backend_;
    if (size_ > 0) backend_.copy(data_, other.data_, bytes());
    return *this;
  }
  Buffer& operator=(Buffer&& other) noexcept {
    backend_ = other.backend_;
    trade_memory(other);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) backend_.release(data_);
  }

  // Each keeps its own backend.
  void trade_memory(Buffer& other) noexcept {
    std::swap(size_, other.size_);
    std::swap(data_, other.data_);
  }

  const B& backend() const { return backend_; }
  T* data() const { return data_; }
  Index size() const { return size_; }
  std::size_t bytes() const { return static_cast<std::size_t>(size_) * sizeof(T); }

  void upload(const T* host) { backend_.upload(data_, host, bytes()); }
  void download(T* host) const { backend_.download(host, data_, bytes()); }

 private:
  B backend_{};
  Index size_ = 0;
  T* data_ = nullptr;
};

}  // namespace detail
}  // namespace fluidpde
