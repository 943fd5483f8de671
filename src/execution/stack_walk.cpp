#include "execution/stack_walk.h"

#include "execution/compiled/compiled_frame.h"
#include "execution/generated_code.h"
#include "execution/interpreter/interpreted_frame.h"
#include "execution/parked_frames.h"

namespace carafe {
namespace {

bool is_native(const Frame& frame) {
  return frame.is(ExitKind::native_from_interpreted) || frame.is(ExitKind::native_from_compiled);
}

void visit_arguments(const Frame& frame, RootVisitor& visitor) {
  auto visit = [&](BasicType type, Value& argument) {
    if (type == BasicType::reference) visitor(reinterpret_cast<Ref<Object>&>(argument));
  };
  CallShape shape{frame.exit_method()};
  if (frame.is(ExitKind::before_compiled_entry) || frame.is(ExitKind::native_from_compiled)) {
    return for_each_compiled_argument(frame, shape, visit);
  }
  Value* first = reinterpret_cast<Value*>(frame.above_record()) + shape.slots - 1;
  shape.for_each_argument([&](BasicType type, int slot) { visit(type, first[-slot]); });
}

}  // namespace

CompiledFrame compiled_frame_of(const Frame& frame) {
  return {*InstalledCode::at(frame.pc), reinterpret_cast<uint64_t*>(frame.fp), frame.pc};
}

bool visit_activations(const Frame& frame, uint32_t& lock_top, FunctionRef<bool(const JavaFrame&)> visit) {
  if (frame.is(CodeKind::compiled)) return compiled_frame_of(frame).walk(lock_top, visit);
  if (frame.is(CodeKind::interpreter)) {
    InterpretedFrame interpreted{frame.fp};
    if (interpreted.state().may_lock) lock_top = interpreted.first_lock();
    return visit({.method = &interpreted.method(), .bci = interpreted.bci(), .first_lock = lock_top});
  }
  if (!is_native(frame)) return visit_older_activations(frame, lock_top, visit);
  if (frame.exit_method().is_synchronized()) lock_top = frame.at<uint32_t>(native_first_lock_offset);
  return visit({.method = &frame.exit_method(), .bci = 0, .first_lock = lock_top});
}

void walk_java_frames(FrameWalker walker, uint32_t lock_top, FunctionRef<bool(const JavaFrame&)> visit) {
  while (!walker.is_done() && visit_activations(walker.frame(), lock_top, visit)) walker.advance();
}

Ref<Object> find_reference_local(const ThreadContext& thread, size_t depth, uint16_t index) {
  restore_all_older_frames(thread);
  uint32_t lock_top = thread.locks.top;
  for (FrameWalker walker{thread};; walker.advance()) {
    const Frame& frame = walker.frame();
    size_t depth_in_frame = depth;
    if (visit_activations(frame, lock_top, [&](const JavaFrame&) { return depth-- != 0; })) continue;
    if (frame.is(CodeKind::compiled)) return compiled_frame_of(frame).reference_local(depth_in_frame, index);
    return InterpretedFrame{frame.fp}.slot(index).as<Ref<Object>>();
  }
}

void visit_frame_roots(const Frame& frame, RootVisitor& visitor) {
  if (frame.is(CodeKind::interpreter)) {
    InterpretedFrame{frame.fp}.visit_roots(frame.sp, visitor);
  } else if (frame.is(CodeKind::compiled)) {
    compiled_frame_of(frame).visit_roots(visitor, frame.registers ? frame.registers->general : nullptr);
  } else if (!frame.code && !frame.is(ExitKind::plain) && !frame.is(ExitKind::preserving)) {
    visit_arguments(frame, visitor);
  }
}

void visit_stack_roots(const ThreadContext& thread, RootVisitor& visitor) {
  for (FrameWalker walker{thread}; !walker.is_done(); walker.advance()) visit_frame_roots(walker.frame(), visitor);
}

}  // namespace carafe
