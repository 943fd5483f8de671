#include "execution/parked_frames.h"

#include "base/thread_owned.h"
#include "execution/compiled/code_cache.h"
#include "execution/interpreter/debugger.h"
#include "execution/reserved_stack.h"
#include "execution/stack_chunks.h"
#include "execution/stack_walk.h"
#include "execution/unwinder.h"
#include "runtime/allocation.h"
#include "runtime/monitor_queues.h"
#include "runtime/monitors.h"
#include "runtime/monitors_unmounted.h"

namespace carafe {
namespace {

// From this whole park on, older frames stay behind: at first all but the newest. Each time that the barrier has been
// reached twice as many move, until none are left.
constexpr uint32_t first_split = 3;
constexpr uint32_t never_split = 16;
constexpr ptrdiff_t fewest_older_words = 16;

uint64_t* top_of(const ContinuationEntry& entry) {
  return reinterpret_cast<uint64_t*>(const_cast<ContinuationEntry*>(&entry));
}
FrameRecord* frame_of(const ContinuationEntry& entry) {
  return reinterpret_cast<FrameRecord*>(top_of(entry) + (continuation_entry_size / sizeof(uint64_t)));
}
Ref<StackChunk> chunk_of(const ContinuationEntry& entry) { return entry.object.as<ContinuationObject>()->chunk(); }
int32_t older_room(Ref<StackChunk> chunk) { return chunk->older() ? chunk->older()->room() : 0; }

uint64_t* lowest_word_of(const Frame& exit) {
  return &exit.at<uint64_t>(exit.is(ExitKind::plain) ? exit_kind_offset : saved_registers_offset);
}

// Each thread reuses one, so that a switch allocates nothing.
FrameSurvey& own_survey() { return thread_owned<FrameSurvey>(); }

Result<Ref<StackChunk>> allocate_chunk(Thread& thread) {
  return TRY(allocate_instance(thread, StackChunk::java_class.get())).as<StackChunk>();
}

// Compiled code may have arguments, or a loop's locals, in its caller's frame.
bool can_part_from(const Frame& callee, const Frame& caller) {
  constexpr int always_in_registers = 6;
  if (!callee.is(CodeKind::compiled)) return callee.code != nullptr;
  return !caller.is(CodeKind::osr_adapter) &&
         InstalledCode::at(callee.pc)->method().argument_slots <= always_in_registers;
}

// Moves all but some `kept` frames to the chunk's `older`. False if too few would go.
Result<bool> leave_older_frames(Thread& thread, Handle<StackChunk> chunk, int kept) {
  const ContinuationEntry& entry = *thread.continuation;
  FrameWalker walker{thread};
  Frame callee{};
  do {
    callee = walker.frame();
    walker.advance();
    if (top_of(entry) - walker.frame().sp < fewest_older_words) return false;
  } while (kept-- > 0 || !can_part_from(callee, walker.frame()));

  const Frame& newest = walker.frame();
  FrameSurvey survey;
  survey.take(newest, frame_of(entry));
  Rooted older{thread, TRY(allocate_chunk(thread))};
  std::span frames{newest.sp, top_of(entry)};
  TRY(fill_chunk(thread, older,
                 {.frames = frames,
                  .newest = newest.fp,
                  .survey = survey,
                  .preamble = {.first_lock = entry.first_lock, .pc = newest.pc}}));
  older->set_room(static_cast<int32_t>(frames.size()));
  chunk->set_older(older.get());
  *callee.fp = {.caller = frame_of(entry), .return_address = routines.return_barrier};
  return true;
}

// Gives the chunk's new `whole_parks`. The survey is of the frames that are left on the stack afterwards.
Result<uint32_t> count_whole_park(Thread& thread, Handle<StackChunk> chunk, FrameSurvey& survey) {
  uint32_t earlier = chunk->words() ? preamble_of(chunk.get()).whole_parks : 0;
  if (chunk->older() || earlier == never_split) return std::max(earlier, 1U);
  // A debugger reads and changes frames in place.
  if (earlier + 1 < first_split || debugger) return std::min(earlier + 1, first_split);
  if (!TRY(leave_older_frames(thread, chunk, 1 << (earlier + 1 - first_split)))) return never_split;
  survey.take(FrameWalker{thread}.frame(), frame_of(*thread.continuation));
  return earlier + 1;
}

// Goes on as if the stub that made the exit frame had returned zero.
const Continuation* return_from_exit_frame(Thread& thread, bool was_called_by_template) {
  if (thread.pending_exception) {
    restore_all_older_frames(thread);
    return unwind(thread, FrameWalker{thread});
  }
  const Frame exit{.fp = static_cast<FrameRecord*>(thread.exit_frame)};
  if (exit.is(ExitKind::preserving))
    return continue_at({.fp = exit.fp, .sp = lowest_word_of(exit), .pc = routines.return_preserving});
  if (was_called_by_template)
    return continue_at({.fp = exit.fp, .sp = lowest_word_of(exit), .pc = routines.return_into_interpreter});
  if (exit.is(ExitKind::plain))
    return continue_at({.fp = exit.fp->caller, .sp = exit.above_record(), .pc = exit.fp->return_address});
  Frame caller = caller_of_runtime(thread);
  return continue_at({.fp = caller.fp, .sp = caller.sp, .pc = caller.pc});
}

// Walks a copy, in which no reference is looked at.
bool visit_chunk_activations(Ref<StackChunk> chunk, uint32_t first_lock, uint32_t& lock_top, FrameVisitor visit) {
  std::vector<uint64_t> words(chunk->room() - older_room(chunk));
  uint64_t* end = words.data() + words.size();
  for (FrameWalker walker{place_frames(chunk, end, words.size(), first_lock)}; walker.frame().above_record() <= end;
       walker.advance()) {
    if (!visit_activations(walker.frame(), lock_top, visit)) return false;
  }
  return true;
}

}  // namespace

Result<Pinning> park_frames(Thread& thread) {
  ContinuationEntry& entry = *thread.continuation;
  if (Pinning reason = pinning_of(thread, entry); reason != Pinning::none) return reason;
  if (has_borrowed_stack()) return Pinning::critical_section;
  const Frame exit{.fp = static_cast<FrameRecord*>(thread.exit_frame)};
  FrameSurvey& survey = own_survey();
  if (!survey.take(exit, frame_of(entry))) return Pinning::native_frame;

  Rooted chunk{thread, chunk_of(entry)};
  if (!chunk) {
    chunk = TRY(allocate_chunk(thread));
    entry.object.as<ContinuationObject>()->set_chunk(chunk.get());
  }
  Preamble preamble{.first_lock = entry.first_lock,
                    .lock_count = thread.locks.top - entry.first_lock,
                    .whole_parks = TRY(count_whole_park(thread, chunk, survey)),
                    .waiter = thread.waiter};
  std::span frames{lowest_word_of(exit), top_of(entry) - older_room(chunk.get())};
  TRY(fill_chunk(thread, chunk, {.frames = frames, .newest = exit.fp, .survey = survey, .preamble = preamble}));
  chunk->set_room(static_cast<int32_t>(top_of(entry) - frames.data()));

  // This cuts the frames out of the stack, both for a walk and for the stub's return.
  *exit.fp = {.caller = frame_of(entry), .return_address = routines.after_continuation};
  thread.locks.top = entry.first_lock;
  thread.waiter = nullptr;
  return Pinning::none;
}

const Continuation* resume_parked_frames(Thread& thread) {
  ContinuationEntry& entry = *thread.continuation;
  Ref<StackChunk> chunk = chunk_of(entry);
  int32_t gap = older_room(chunk);
  FrameRecord* exit = place_frames(chunk, top_of(entry) - gap, chunk->room() - gap, entry.first_lock).fp;
  thread.exit_frame = exit;
  thread.waiter = preamble_of(chunk).waiter;
  for (uint32_t i = 0; i < preamble_of(chunk).lock_count; i++) push_lock_entry(thread, lock_entry_of(chunk, i));
  empty_chunk(chunk);
  if (!thread.waiter) return return_from_exit_frame(thread, false);

  bool is_entering = !thread.waiter->is_in_wait;
  // An exception stays pending.
  (void)resume_at_monitor(thread);
  return return_from_exit_frame(thread, is_entering && exit->caller != frame_of(entry));
}

FrameRecord restore_older_frames(const ContinuationEntry& entry) {
  Ref<StackChunk> older = chunk_of(entry)->older();
  Frame newest = place_frames(older, top_of(entry), older->room(), entry.first_lock);
  chunk_of(entry)->set_older(nullptr);
  return {.caller = newest.fp, .return_address = newest.pc};
}

void restore_all_older_frames(const ThreadContext& thread) {
  for (const ContinuationEntry* entry = thread.continuation; entry; entry = entry->older) {
    if (!chunk_of(*entry) || !chunk_of(*entry)->older()) continue;
    FrameWalker walker{thread};
    while (walker.frame().fp->caller != frame_of(*entry)) walker.advance();
    FrameRecord& record = *walker.frame().fp;
    if (record.return_address == routines.return_barrier) record = restore_older_frames(*entry);
  }
}

bool visit_older_activations(const Frame& frame, uint32_t& lock_top, FrameVisitor visit) {
  if (!frame.code || frame.pc != routines.return_barrier) return true;
  const auto& entry = frame.at<ContinuationEntry>(-continuation_entry_size);
  return visit_chunk_activations(chunk_of(entry)->older(), entry.first_lock, lock_top, visit);
}

bool has_entry_frames(const Thread& thread, const ContinuationEntry& entry) {
  for (FrameWalker walker{thread}; walker.frame().fp != frame_of(entry); walker.advance()) {
    if (walker.frame().is(CodeKind::entry)) return true;
  }
  return false;
}

void walk_chunk(Ref<StackChunk> chunk, ParkedMonitors& monitors, FrameVisitor visit) {
  if (!chunk || chunk->newest_frame() == 0) return;
  if (MonitorWaiter* waiter = preamble_of(chunk).waiter) monitors.blocker = waiter->monitor.get();
  uint32_t lock_top = preamble_of(chunk).lock_count;
  for (uint32_t i = 0; i < lock_top; i++) monitors.locks.push_back(lock_entry_of(chunk, i));
  while (chunk && visit_chunk_activations(chunk, 0, lock_top, visit)) chunk = chunk->older();
}

}  // namespace carafe
