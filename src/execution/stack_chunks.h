// How frames are kept in a StackChunk: a long[] with the stack's words and an Object[] with the references among them,
// so no collector needs to know of frames. In the long[], each place of a reference holds the place of the next, so
// putting the frames back takes no stack map.
//
//   | Preamble | entries of the lock stack | the newest frame ... the oldest frame |
#pragma once

#include "execution/frame.h"
#include "runtime/continuations.h"

namespace carafe {

struct ParkedSite;

// Where the references of some frames are. That stays true across a safepoint.
class FrameSurvey final : public RootVisitor {
 public:
  // From `newest` up to the frame at `end`. False if one of them is C++'s.
  bool take(const Frame& newest, const FrameRecord* end);
  void visit(Ref<Object>& slot) override { roots.push_back(reinterpret_cast<uint64_t*>(&slot)); }

  std::vector<uint64_t*> roots;
  std::vector<const Class*> unloadable;  // What the frames must keep loaded.

 private:
  void add_compiled(const ParkedSite& site, FrameRecord* fp, SavedRegisters* registers);
  void add_other(const Frame& frame);
  void keep(const Class& type);
};

struct Preamble {
  uint32_t first_reference;  // Places are counted in half words from the Preamble. Zero ends the list.
  uint32_t end;              // The low half of where the frames ended on the stack, which their frame pointers go by.
  uint32_t first_lock;       // Of the ContinuationEntry.
  uint32_t lock_count : 24;
  uint32_t whole_parks : 8;  // How often the continuation has been parked with all its frames on the stack.
  union {
    MonitorWaiter* waiter;  // Of the newer frames, which start with an exit frame.
    const uint8_t* pc;      // Of the older frames, whose `whole_parks` is zero.
  };
};

inline const Preamble& preamble_of(Ref<StackChunk> chunk) {
  return *reinterpret_cast<Preamble*>(chunk->words()->raw_elements());
}

struct ChunkContents {
  std::span<const uint64_t> frames;
  const FrameRecord* newest;
  const FrameSurvey& survey;
  Preamble preamble;  // Its locks are the newest in the thread's lock stack.
};

// The chunk's arrays are reused if they fit. Its `room` is left to the caller.
Result<void> fill_chunk(Thread& thread, Handle<StackChunk> chunk, const ChunkContents& contents);
void empty_chunk(Ref<StackChunk> chunk);

// Copies the frames to the `count` words before `end`, where they can be walked or run with the continuation's monitors
// above `first_lock`. Returns the newest.
Frame place_frames(Ref<StackChunk> chunk, uint64_t* end, size_t count, uint32_t first_lock);
// Gives each of the frames in a chunk's `older` where it lies, with the address at which it goes on, until `visit`
// returns false. Allocates nothing, so a signal handler may call it.
void for_each_older_frame(Ref<StackChunk> older, FunctionRef<bool(const FrameRecord*, const uint8_t*)> visit);
uint64_t lock_entry_of(Ref<StackChunk> chunk, uint32_t index);

}  // namespace carafe
