// One Java frame as a debugger sees it, with its locals. Its thread is the current one, or the world is stopped, and
// nothing here reaches a safepoint.
#pragma once

#include <optional>
#include <vector>

#include "classfile/frame_map.h"
#include "execution/frame.h"
#include "machine/compiled_code.h"
#include "runtime/engine.h"

namespace carafe {

// Builds the objects that a compiled frame has not allocated, in the order of their numbers. `thread` is the current
// one, and allocates. The frame must not go on in its code. Defined in execution/compiled.
Result<void> build_objects_early(Thread& thread, const Frame& frame, FunctionRef<void(Ref<Object>)> visit);

class Activation : public JavaFrame {
 public:
  // From the newest, until `visit` returns false. The bytecode interpreter's frames are of another kind, and not shown.
  static void for_each(const ThreadContext& thread, FunctionRef<bool(const Activation&)> visit);
  // The same for a continuation that is not mounted. The frames are copies, so they can only be read.
  static void for_each_parked(Ref<StackChunk> chunk, FunctionRef<bool(const Activation&)> visit);
  static std::optional<Activation> at_depth(const ThreadContext& thread, size_t depth);

  const Frame& machine_frame() const { return frame_; }
  bool is_interpreted() const { return frame_.is(CodeKind::interpreter); }
  // Whether an invoke instruction called it, and not the VM or native code.
  bool has_java_caller() const;

  // Which locals hold references now. Not for a native method.
  std::vector<bool> reference_locals() const;
  // Null for an object that compiled code has not allocated. A native method has only its receiver.
  std::optional<Value> local(uint16_t slot) const;
  // False if compiled code has no value for it. Not for a native method.
  bool keeps_local(uint16_t slot) const { return is_interpreted() || source_of(slot).kind != ValueSource::Kind::dead; }
  // The locals, and then the operands that the present instruction leaves alone. Not for a native method.
  void for_each_slot(FunctionRef<void(Value value, bool is_reference)> visit) const;
  // The number of that object.
  size_t unbuilt_object(uint16_t slot) const { return source_of(slot).number; }
  // Only if it is interpreted.
  void set_local(uint16_t slot, Value value) const;

 private:
  Activation(const JavaFrame& java, const Frame& frame, uint32_t scope)
      : JavaFrame(java), frame_(frame), scope_(scope) {}

  static bool for_each_in(const Frame& frame, uint32_t& lock_top, FunctionRef<bool(const Activation&)> visit);
  FrameMap frame_map(Arena& arena) const;
  ValueSource source_of(uint16_t slot) const;

  Frame frame_;
  uint32_t scope_;  // Of a compiled frame.
};

}  // namespace carafe
