// The address range that plays device memory. Host code that touches it gets a segmentation fault.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "hooks.hpp"

namespace simt {

// A memory protection key opens and closes the arena with one instruction. Without one (or with SIMT_NO_KEYS set) that
// takes mprotect, which costs more than a small kernel, so a launch leaves the arena open until the next other call.
class Arena {
 public:
  static constexpr std::size_t size = std::size_t{16} << 30;

  Arena() {
    if (start_ == MAP_FAILED) fail("cannot reserve address space for device memory");
    if (has_key() && pkey_mprotect(start_, size, PROT_READ | PROT_WRITE, key_) != 0) fail("pkey_mprotect failed");
  }

  bool has_key() const { return key_ >= 0; }
  bool contains(std::uintptr_t address) const { return address - reinterpret_cast<std::uintptr_t>(start_) < size; }
  bool contains(const void* pointer) const { return contains(reinterpret_cast<std::uintptr_t>(pointer)); }

  // A fresh range, or null. It leaves the arena closed.
  std::byte* grow(std::size_t bytes) {
    if (bytes > size - used_) return nullptr;
    close();
    used_ += bytes;
    return start_ + used_ - bytes;
  }

  void open() { set_open(true); }
  void close() { set_open(false); }
  void close_after_launch() {
    if (has_key()) close();
  }

 private:
  void set_open(bool open) {
    const int status = has_key()       ? pkey_set(key_, open ? 0 : PKEY_DISABLE_ACCESS)
                       : open != open_ ? mprotect(start_, used_, open ? PROT_READ | PROT_WRITE : PROT_NONE)
                                       : 0;
    if (status != 0) fail("cannot change the protection of device memory");
    open_ = open;
  }

  std::byte* start_ =
      static_cast<std::byte*>(mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  int key_ = std::getenv("SIMT_NO_KEYS") != nullptr ? -1 : pkey_alloc(0, PKEY_DISABLE_ACCESS);
  std::size_t used_ = std::size_t{64} << 20;  // so that a pointer shifted to before its allocation is still inside
  bool open_ = false;
};

inline Arena arena;

// Device memory can be touched while one exists.
struct DeviceAccess {
  DeviceAccess() { arena.open(); }
  ~DeviceAccess() { arena.close(); }
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
};

}  // namespace simt
