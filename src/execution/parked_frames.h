// Moving a continuation's frames from its carrier's stack into the heap, and back onto any stack.
//
// A StackChunk has a long[] with the stack's words and an Object[] with the references among them, so no collector
// needs to know of frames. In the long[], each place of a reference holds the place of the next instead, so putting
// the frames back takes no stack map. Compiled code that was invalidated meanwhile deoptimises when it is returned to,
// as it does for any frame.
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

// For the newest ContinuationEntry, below which the caller has left room for the chunk's `word_count`.
const Continuation* resume_parked_frames(Thread& thread);

}  // namespace carafe
