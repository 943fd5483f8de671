// The registers of the code that a signal interrupted.
#pragma once

#include <ucontext.h>

#include "machine/frame_layout.h"

namespace carafe {

class SignalContext {
 public:
  explicit SignalContext(void* context) : registers_(static_cast<ucontext_t*>(context)->uc_mcontext.gregs) {}

  const uint8_t* pc() const { return reinterpret_cast<const uint8_t*>(registers_[REG_RIP]); }
  const uint64_t* sp() const { return reinterpret_cast<const uint64_t*>(registers_[REG_RSP]); }
  FrameRecord* fp() const { return reinterpret_cast<FrameRecord*>(registers_[REG_RBP]); }

  // These take effect when the handler returns.
  void jump(const void* target) { registers_[REG_RIP] = reinterpret_cast<greg_t>(target); }
  void call(const void* target, const void* return_address) {
    registers_[REG_RSP] -= sizeof return_address;
    *reinterpret_cast<const void**>(registers_[REG_RSP]) = return_address;
    jump(target);
  }

  template <typename Visit>
  void for_each_register(Visit visit) const {
    // In the kernel's order.
    constexpr const char* names[] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                     "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};
    for (int i = REG_R8; i <= REG_RSP; i++) visit(names[i], static_cast<uint64_t>(registers_[i]));
  }

 private:
  greg_t* registers_;
};

}  // namespace carafe
