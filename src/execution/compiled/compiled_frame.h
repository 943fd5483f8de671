// A frame of compiled code, for those who walk and unwind stacks.
//
//   | stack arguments | return address | saved rbp | spill slots | outgoing stack arguments |
//                                                  ^ frame pointer                          ^ stack pointer
//
// A frame's stack map covers the stack arguments that it took, and not those that it passes.
#pragma once

#include "execution/compiled/code_cache.h"
#include "machine/frame_layout.h"

namespace carafe {

class CompiledFrame {
 public:
  // `pc` is the return address into the frame, and must be a site of `code`.
  CompiledFrame(InstalledCode& code, uint64_t* frame_pointer, const void* pc);

  // From the innermost activation; returns false once `visit` has. `lock_top` is the callee's `first_lock`, or the top
  // of the lock stack, and becomes the `first_lock` of the outermost activation.
  bool walk(uint32_t& lock_top, FunctionRef<bool(const JavaFrame&)> visit) const;

  // `registers` are the general registers, by number, if the frame called a stub that saved them all.
  void visit_roots(RootVisitor& visitor, uint64_t* registers) const;

  // Not for a virtual object. `registers` may be null at a call, where no value is in one.
  Value read(ValueSource source, const SavedRegisters* registers) const;
  // Of a frame that is in a call. `depth` counts activations from the innermost. A dead local is null.
  Ref<Object> reference_local(size_t depth, uint16_t index) const;

  // For an exception out of a call that keeps no register.
  enum class Catch : uint8_t {
    no,           // The frame has no handler here and holds no monitor: just drop it.
    landing_pad,  // Jump there, with the exception in the result register and no longer pending.
    deoptimize,   // Push the pc and jump to the deoptimisation stub, with the exception pending.
  };
  Catch catches() const;
  const void* landing_pad() const { return code_.entry() + site_.landing_pad; }
  uint64_t* stack_pointer() const { return frame_pointer_ - (code_.frame_size() / sizeof(uint64_t)); }

  InstalledCode& code() const { return code_; }
  const Site& site() const { return site_; }
  uint64_t* frame_pointer() const { return frame_pointer_; }

 private:
  InstalledCode& code_;
  uint64_t* frame_pointer_;
  const SiteTable::Entry& entry_;
  Site site_;
};

// For a signal handler. If the instruction at `pc` is one that compiled code lets fault (an implicit null check or an
// unsafe access), gives the address to push before going on at the deoptimisation stub; or else null.
const void* fault_return_address(const void* pc);
// The same for a fault after which the code itself goes on, and gives where. Such a site `resumes_after` the fault, at
// its landing pad.
const void* detour_after_fault(const void* pc);

}  // namespace carafe
