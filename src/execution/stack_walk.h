// A thread's stack as Java sees it, and as the collector does.
#pragma once

#include "execution/frame.h"
#include "runtime/engine.h"

namespace carafe {

class CompiledFrame;

CompiledFrame compiled_frame_of(const Frame& frame);

// Lowers `lock_top` past the monitors that the frame holds. Returns false once `visit` has.
bool visit_activations(const Frame& frame, uint32_t& lock_top, FrameVisitor visit);
// `lock_top` is the top of the thread's lock stack.
void walk_java_frames(FrameWalker walker, uint32_t lock_top, FunctionRef<bool(const JavaFrame&)> visit);

// As Engine::reference_local.
Ref<Object> find_reference_local(const ThreadContext& thread, size_t depth, uint16_t index);

void visit_frame_roots(const Frame& frame, RootVisitor& visitor);
void visit_stack_roots(const ThreadContext& thread, RootVisitor& visitor);

}  // namespace carafe
