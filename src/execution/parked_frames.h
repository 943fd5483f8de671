// Moving a continuation's frames from its carrier's stack into the heap, and back onto any stack. Compiled code that
// was invalidated meanwhile deoptimises when it is returned to, as it does for any frame.
//
// A continuation that parks again and again leaves its older frames in a second chunk, the first one's `older`. Their
// place on the stack stays empty, and the oldest of the newer frames returns to a barrier that fills it. Until then a
// FrameWalker goes from that frame straight to the ContinuationEntry's.
#pragma once

#include "execution/generated_code.h"
#include "runtime/continuations.h"

namespace carafe {

// The ContinuationEntry is all of its frame, which keeps the stack aligned.
inline constexpr int32_t continuation_entry_size = align_up(sizeof(ContinuationEntry), 16);

// These three are Engine's `unmount`, `has_native_frames` and `walk_parked_frames`.
Result<Pinning> park_frames(Thread& thread);
bool has_entry_frames(const Thread& thread, const ContinuationEntry& entry);
void walk_chunk(Ref<StackChunk> chunk, ParkedMonitors& monitors, FrameVisitor visit);

// For the newest ContinuationEntry, below which the caller has left the chunk's `room`.
const Continuation* resume_parked_frames(Thread& thread);

// What the barrier calls. Gives the record that it stood for.
FrameRecord restore_older_frames(const ContinuationEntry& entry);
// Takes every barrier off the stack of the current thread. Reaches no safepoint.
void restore_all_older_frames(const ThreadContext& thread);
// As visit_activations, for the older frames if `frame` is one that a barrier returns to.
bool visit_older_activations(const Frame& frame, uint32_t& lock_top, FrameVisitor visit);

}  // namespace carafe
