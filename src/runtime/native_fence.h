// The fence of a thread that comes back from native code: it must be seen to be running before it looks for a poll
// request. That fence is most of a call's cost. Once a program has natives of its own, whoever stops the world has the
// kernel run a fence on every thread instead, and generated code leaves its own out.
#pragma once

namespace carafe {

// Returns at once. The change comes some milliseconds later, or never if the kernel cannot do this.
void move_fence_to_stopper();

// For the holder of world_mutex(), between requesting polls and reading the threads' states.
void fence_other_threads();

// Generated code reads this. It only ever turns false.
const bool& natives_need_fence();

}  // namespace carafe
