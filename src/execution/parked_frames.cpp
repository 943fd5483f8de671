// A chunk's words are an image of the stack below the ContinuationEntry, with two parts added at the low end:
//
//   | Preamble | lock stack's entries | exit frame | frames ... | the oldest frame's record |
#include "execution/parked_frames.h"

#include "execution/parked_sites.h"
#include "execution/stack_walk.h"
#include "execution/unwinder.h"
#include "runtime/allocation.h"
#include "runtime/lifetime.h"
#include "runtime/monitor_queues.h"
#include "runtime/monitors.h"
#include "runtime/monitors_unmounted.h"

namespace carafe {
namespace {

struct Preamble {
  uint32_t first_reference;  // Places are counted in HeapReferences from the image's start. Zero ends the list.
  uint32_t lock_count;
  uint32_t first_lock;  // Of the ContinuationEntry.
  uint32_t end;         // The low half of where the image ended on the stack, which the saved frame pointers go by.
  MonitorWaiter* waiter;
};

constexpr size_t preamble_words = sizeof(Preamble) / sizeof(uint64_t);

FrameRecord* frame_of(const ContinuationEntry& entry) {
  return reinterpret_cast<FrameRecord*>(reinterpret_cast<uintptr_t>(&entry) + continuation_entry_size);
}

uint64_t* lowest_word_of(const Frame& exit) {
  return &exit.at<uint64_t>(exit.is(ExitKind::plain) ? exit_kind_offset : saved_registers_offset);
}

// Where the references of the newest continuation's frames are. That stays true across a safepoint.
class Survey final : public RootVisitor {
 public:
  // Each thread reuses one, so that a switch allocates nothing.
  static Survey& of_current_thread() {
    [[gnu::tls_model("initial-exec")]] thread_local Survey survey;
    return survey;
  }

  // False if one of the frames is C++'s.
  bool take(const Thread& thread) {
    roots.clear();
    unloadable.clear();
    FrameRecord* end = frame_of(*thread.continuation);
    for (FrameWalker walker{thread}; walker.frame().fp != end; walker.advance()) {
      const Frame& frame = walker.frame();
      if (frame.is(CodeKind::entry)) return false;
      frame.is(CodeKind::compiled) ? add_compiled(frame) : add_other(frame);
    }
    return true;
  }

  void visit(Ref<Object>& slot) override { roots.push_back(reinterpret_cast<uint64_t*>(&slot)); }

  std::vector<uint64_t*> roots;
  std::vector<const Class*> unloadable;

 private:
  void add_compiled(const Frame& frame) {
    const ParkedSite& site = parked_site_of(frame);
    for (int32_t slot : site.stack_roots) roots.push_back(reinterpret_cast<uint64_t*>(frame.fp) + slot);
    for (uint32_t rest = site.register_roots; rest != 0; rest &= rest - 1) {
      roots.push_back(&frame.registers->general[std::countr_zero(rest)]);
    }
    for (const Class* type : site.unloadable) keep(*type);
  }

  void add_other(const Frame& frame) {
    visit_frame_roots(frame, *this);
    if (!frame.is(CodeKind::interpreter)) return;
    const Class& holder = *InterpretedFrame{frame.fp}.method().holder;
    if (holder.lifetime != &Lifetime::permanent()) keep(holder);
  }

  void keep(const Class& type) {
    if (unloadable.empty() || unloadable.back()->lifetime != type.lifetime) unloadable.push_back(&type);
  }
};

// An array is reused unless it is too small or far too large.
bool fits_well(Ref<Array> array, size_t length) {
  constexpr size_t slack = 32;
  return array && std::cmp_greater_equal(array->length(), length) &&
         std::cmp_less_equal(array->length(), (2 * length) + slack);
}

Result<Ref<StackChunk>> chunk_with_room(Thread& thread, size_t word_count, size_t reference_count) {
  auto continuation = Handle<ContinuationObject>::of_root(thread.continuation->object);
  Rooted<StackChunk> chunk{thread, continuation->chunk()};
  if (!chunk) {
    chunk = TRY(allocate_instance(thread, StackChunk::java_class.get())).as<StackChunk>();
    continuation->set_chunk(chunk.get());
  }
  if (!fits_well(chunk->words(), word_count)) {
    Ref<Array> words = TRY(allocate_primitive_array(thread, BasicType::long_, static_cast<int32_t>(word_count)));
    chunk->set_words(words.as<LongArray>());
  }
  if (!fits_well(chunk->references(), reference_count)) {
    Ref<ObjectArray> references =
        TRY(allocate_object_array(thread, JavaLangObject::java_class.get(), static_cast<int32_t>(reference_count)));
    chunk->set_references(references);
  }
  return chunk.get();
}

// Takes references out of an image, and links their places.
class ReferenceMover {
 public:
  ReferenceMover(uint64_t* image, Ref<ObjectArray> references)
      : places_(reinterpret_cast<HeapReference*>(image)), last_(places_), references_(references) {}

  void move(void* slot) {
    auto* place = static_cast<HeapReference*>(slot);
    if (*place == 0) return;
    append(Ref<Object>::from_bits(std::exchange(*place, 0)));
    *std::exchange(last_, place) = place - places_;
  }
  void append(Ref<Object> object) { heap::store_element(references_, count_++, object); }

 private:
  HeapReference* places_;
  HeapReference* last_;
  Ref<ObjectArray> references_;
  int32_t count_ = 0;
};

// A chunk's frames at a new place, where they can be walked or run.
class PlacedImage {
 public:
  PlacedImage(Ref<StackChunk> chunk, uint64_t* end) : start_(end - chunk->word_count()), end_(end) {
    std::memcpy(start_, chunk->words()->raw_elements(), (end - start_) * sizeof(uint64_t));
    newest_ = reinterpret_cast<FrameRecord*>(start_ + chunk->newest_frame());
    Ref<ObjectArray> references = chunk->references();
    auto* places = reinterpret_cast<HeapReference*>(start_);
    for (uint32_t place = preamble().first_reference, i = 0; place != 0; i++) {
      place = std::exchange(places[place], references->get(static_cast<int32_t>(i)).bits());
    }
    for (FrameRecord* fp = newest_; holds(fp); fp = fp->caller) {
      auto from_end = static_cast<int32_t>(reinterpret_cast<uintptr_t>(fp->caller) - preamble().end);
      fp->caller = reinterpret_cast<FrameRecord*>(reinterpret_cast<char*>(end) + from_end);
    }
  }

  const Preamble& preamble() const { return *reinterpret_cast<Preamble*>(start_); }
  std::span<const uint64_t> locks() const { return {start_ + preamble_words, preamble().lock_count}; }
  FrameRecord* newest() const { return newest_; }

  template <typename Visit>
  void for_each_frame(Visit visit) const {
    for (FrameWalker walker{Frame{.fp = newest_}}; holds(walker.frame().fp) && visit(walker.frame());) walker.advance();
  }

  // Frames say where their monitors start in the lock stack, and another carrier may hold more or fewer of its own.
  void count_locks_from(uint32_t first_lock) const {
    uint32_t distance = first_lock - preamble().first_lock;
    if (distance == 0) return;
    for_each_frame([&](const Frame& frame) {
      if (frame.is(CodeKind::interpreter))
        reinterpret_cast<InterpretedFrame::Fixed*>(frame.fp)[-1].first_lock += distance;
      return true;
    });
  }

 private:
  bool holds(const FrameRecord* fp) const { return reinterpret_cast<const uint64_t*>(fp) < end_; }

  uint64_t* start_;
  uint64_t* end_;
  FrameRecord* newest_;
};

void empty(Ref<StackChunk> chunk) {
  chunk->set_newest_frame(0);
  Ref<ObjectArray> references = chunk->references();
  for (int32_t i = 0; i < references->length() && references->get(i); i++) heap::store_element(references, i, nullptr);
}

// Goes on as if the stub that made the exit frame had returned zero.
const Continuation* return_from_exit_frame(Thread& thread, bool was_called_by_template) {
  FrameWalker walker{thread};
  Frame exit = walker.frame();
  if (thread.pending_exception) return unwind(thread, walker);
  if (exit.is(ExitKind::preserving))
    return continue_at({.fp = exit.fp, .sp = lowest_word_of(exit), .pc = routines.return_preserving});
  if (was_called_by_template)
    return continue_at({.fp = exit.fp, .sp = lowest_word_of(exit), .pc = routines.return_into_interpreter});
  walker.advance();
  return continue_at({.fp = walker.frame().fp, .sp = walker.frame().sp, .pc = walker.frame().pc});
}

}  // namespace

Result<Pinning> park_frames(Thread& thread) {
  ContinuationEntry& entry = *thread.continuation;
  if (Pinning reason = pinning_of(thread, entry); reason != Pinning::none) return reason;
  Survey& survey = Survey::of_current_thread();
  if (!survey.take(thread)) return Pinning::native_frame;

  Frame exit = FrameWalker{thread}.frame();
  std::span<uint64_t> frames{lowest_word_of(exit), reinterpret_cast<uint64_t*>(&entry)};
  uint32_t lock_count = thread.locks.top - entry.first_lock;
  size_t word_count = preamble_words + lock_count + frames.size();
  size_t reference_count = lock_count + survey.roots.size() + survey.unloadable.size();
  Ref<StackChunk> chunk = TRY(chunk_with_room(thread, word_count, reference_count));

  auto* image = reinterpret_cast<uint64_t*>(chunk->words()->raw_elements());
  new (image) Preamble{.lock_count = lock_count,
                       .first_lock = entry.first_lock,
                       .end = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&entry)),
                       .waiter = std::exchange(thread.waiter, nullptr)};
  uint64_t* locks = image + preamble_words;
  uint64_t* copy = std::copy_n(thread.locks.entries + entry.first_lock + 1, lock_count, locks);
  std::memcpy(copy, frames.data(), frames.size_bytes());
  ReferenceMover mover{image, chunk->references()};
  for (uint32_t i = 0; i < lock_count; i++) mover.move(locks + i);
  for (uint64_t* root : survey.roots) mover.move(copy + (root - frames.data()));
  for (const Class* type : survey.unloadable) mover.append(type->mirror);
  chunk->set_word_count(static_cast<int32_t>(word_count));
  chunk->set_newest_frame(static_cast<int32_t>(copy - image + (reinterpret_cast<uint64_t*>(exit.fp) - frames.data())));

  // This cuts the frames out of the stack, both for a walk and for the stub's return.
  *exit.fp = {.caller = frame_of(entry), .return_address = routines.after_continuation};
  thread.locks.top = entry.first_lock;
  return Pinning::none;
}

const Continuation* resume_parked_frames(Thread& thread) {
  ContinuationEntry& entry = *thread.continuation;
  Ref<StackChunk> chunk = entry.object.as<ContinuationObject>()->chunk();
  PlacedImage image{chunk, reinterpret_cast<uint64_t*>(&entry)};
  empty(chunk);
  image.count_locks_from(entry.first_lock);
  thread.exit_frame = image.newest();
  if (!image.locks().empty()) push_lock_entries(thread, image.locks());
  thread.waiter = image.preamble().waiter;
  if (!thread.waiter) return return_from_exit_frame(thread, false);

  bool is_entering = !thread.waiter->is_in_wait;
  // An exception stays pending.
  (void)resume_at_monitor(thread);
  return return_from_exit_frame(thread, is_entering && image.newest()->caller != frame_of(entry));
}

bool has_entry_frames(const Thread& thread, const ContinuationEntry& entry) {
  for (FrameWalker walker{thread}; walker.frame().fp != frame_of(entry); walker.advance()) {
    if (walker.frame().is(CodeKind::entry)) return true;
  }
  return false;
}

void walk_chunk(Ref<StackChunk> chunk, ParkedMonitors& monitors, FrameVisitor visit) {
  if (!chunk || chunk->newest_frame() == 0) return;
  std::vector<uint64_t> words(chunk->word_count());
  PlacedImage image{chunk, words.data() + words.size()};
  image.count_locks_from(0);
  if (image.preamble().waiter) monitors.blocker = image.preamble().waiter->monitor.get();
  monitors.locks.assign(image.locks().begin(), image.locks().end());
  uint32_t lock_top = image.preamble().lock_count;
  image.for_each_frame([&](const Frame& frame) { return visit_activations(frame, lock_top, visit); });
}

}  // namespace carafe
