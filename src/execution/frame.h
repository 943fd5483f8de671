// The machine frames of a thread that is outside Java code, from the newest to the oldest.
#pragma once

#include "machine/code_space.h"
#include "machine/frame_layout.h"
#include "object/member.h"
#include "object/thread_context.h"

namespace carafe {

struct Frame {
  FrameRecord* fp;
  uint64_t* sp;               // The lowest word that is the frame's own, and not an argument of its callee.
  const uint8_t* pc;          // The return address into the frame. Null for an exit frame.
  const CodeBlob* code;       // Null for an exit frame.
  SavedRegisters* registers;  // Only if the callee is a preserving stub.

  bool is(CodeKind kind) const { return code && code->kind == kind; }
  bool is(ExitKind kind) const { return !code && at<ExitKind>(exit_kind_offset) == kind; }
  Method& exit_method() const { return *at<Method*>(exit_method_offset); }
  uint64_t* above_record() const { return reinterpret_cast<uint64_t*>(fp + 1); }
  template <typename T>
  T& at(int32_t offset) const {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(fp) + offset);
  }
};

class FrameWalker {
 public:
  // The thread is the current one, or is stopped.
  explicit FrameWalker(const ThreadContext& thread) { start_at_exit(thread.exit_frame); }
  // From a frame that is known otherwise.
  explicit FrameWalker(const Frame& frame) : frame_(frame) {}

  bool is_done() const { return frame_.fp == nullptr; }
  const Frame& frame() const { return frame_; }
  void advance();

 private:
  void start_at_exit(void* exit_frame) { frame_ = {.fp = static_cast<FrameRecord*>(exit_frame)}; }

  Frame frame_;
};

// The frame that called the stub that called C++.
Frame caller_of_runtime(const ThreadContext& thread);

}  // namespace carafe
