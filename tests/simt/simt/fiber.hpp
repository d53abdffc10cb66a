// Fibers for x86-64. A switch takes a few nanoseconds, where swapcontext would make a system call.
#pragma once

#include <sys/mman.h>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/common_interface_defs.h>
#endif

#include <cstddef>

#include "hooks.hpp"

namespace simt {

// A default-constructed Fiber stands for the stack that first switches away from it.
class Fiber {
 public:
  bool has_stack() const { return resume_at_ != nullptr; }

  // `entry` must call entered() first, and never return. Fibers of different `colour` use different cache sets.
  void start(void (*entry)(), std::size_t colour) {
    stack_size_ = std::size_t{256} << 10;
    void* stack = mmap(nullptr, stack_size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, 4096, PROT_NONE) != 0) fail("cannot allocate a thread's stack");
    stack_ = stack;
    // The word above the entry point is its null return address, which gives the alignment that follows a call.
    resume_at_ = static_cast<std::byte*>(stack) + stack_size_ - colour % 64 * 448 - 16;
    *static_cast<void (**)()>(resume_at_) = entry;
  }

  // Suspends this fiber, which must be the running one.
  void switch_to(Fiber& other) {
    if (&other == this) return;
    void* fake_stack = nullptr;
#if defined(__SANITIZE_ADDRESS__)
    just_left = this;
    __sanitizer_start_switch_fiber(&fake_stack, other.stack_, other.stack_size_);
#endif
    swap_stacks(&resume_at_, other.resume_at_);
    entered(fake_stack);
  }

  static void entered([[maybe_unused]] void* fake_stack = nullptr) {
#if defined(__SANITIZE_ADDRESS__)
    __sanitizer_finish_switch_fiber(fake_stack, &just_left->stack_, &just_left->stack_size_);
#endif
  }

 private:
  // The clobbers make the compiler save every register but the frame pointer. The first step skips the red zone.
  static void swap_stacks(void** save, void* resume) {
    asm volatile(
        "sub $128, %%rsp\n"
        "push %%rbp\n"
        "lea 1f(%%rip), %%rax\n"
        "push %%rax\n"
        "mov %%rsp, (%0)\n"
        "mov %1, %%rsp\n"
        "pop %%rax\n"
        "jmp *%%rax\n"
        "1: pop %%rbp\n"
        "add $128, %%rsp\n"
        : "+D"(save), "+S"(resume)
        :
        : "memory", "cc", "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
          "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
          "xmm14", "xmm15");
  }

  static inline Fiber* just_left = nullptr;  // AddressSanitizer tells a stack's bounds only after it is left

  void* resume_at_ = nullptr;
  const void* stack_ = nullptr;
  std::size_t stack_size_ = 0;
};

}  // namespace simt

#if defined(__AVX512F__)
#error "the CUDA emulator does not save AVX-512 registers; build it without -march"
#endif
