#include "execution/stack_chunks.h"

#include "execution/interpreter/interpreted_frame.h"
#include "execution/parked_sites.h"
#include "execution/stack_walk.h"
#include "runtime/allocation.h"
#include "runtime/lifetime.h"

namespace carafe {
namespace {

constexpr size_t preamble_words = sizeof(Preamble) / sizeof(uint64_t);

uint64_t* words_of(Ref<StackChunk> chunk) { return reinterpret_cast<uint64_t*>(chunk->words()->raw_elements()); }

// In words from the end of the frames, which is negative for one of them.
ptrdiff_t caller_from_end(uint64_t saved_frame_pointer, const Preamble& preamble) {
  return static_cast<int32_t>(saved_frame_pointer - preamble.end) >> 3;
}

bool fits_well(Ref<Array> array, size_t length) {
  constexpr size_t slack = 32;
  return array && std::cmp_greater_equal(array->length(), length) &&
         std::cmp_less_equal(array->length(), (2 * length) + slack);
}

Result<void> make_room(Thread& thread, Handle<StackChunk> chunk, size_t word_count, size_t reference_count) {
  if (!fits_well(chunk->words(), word_count)) {
    Ref<Array> words = TRY(allocate_primitive_array(thread, BasicType::long_, static_cast<int32_t>(word_count)));
    chunk->set_words(words.as<LongArray>());
  }
  if (!fits_well(chunk->references(), reference_count)) {
    Ref<ObjectArray> references =
        TRY(allocate_object_array(thread, JavaLangObject::java_class.get(), static_cast<int32_t>(reference_count)));
    chunk->set_references(references);
  }
  return {};
}

// Carriers park into neighbouring arrays all the time, and would fight over a line of the card table.
struct TestingEmitter : heap::DirectEmitter {
  static void store_card(uintptr_t card, uint8_t byte) {
    if (card_table[card] != byte) card_table[card] = byte;
  }
};

// The element is null, so a marker need not hear of it.
void add_reference(Ref<ObjectArray> references, int32_t index, Ref<Object> value) {
  TestingEmitter emit;
  const ReferenceSlot slot = references->slot_at(ObjectArray::offset_of(index));
  slot.store(value);
  heap::after_store(emit, slot);
}

// Frames say where their monitors start in the lock stack, and another carrier may hold more or fewer of its own.
void move_first_locks(const Frame& newest, const uint64_t* end, uint32_t distance) {
  for (FrameWalker walker{newest}; walker.frame().above_record() <= end; walker.advance()) {
    const Frame& frame = walker.frame();
    if (frame.is(CodeKind::interpreter))
      reinterpret_cast<InterpretedFrame::Fixed*>(frame.fp)[-1].first_lock += distance;
  }
}

}  // namespace

bool FrameSurvey::take(const Frame& newest, const FrameRecord* end) {
  roots.clear();
  unloadable.clear();
  for (FrameWalker walker{newest};; walker.advance()) {
    const Frame& frame = walker.frame();
    if (frame.is(CodeKind::entry)) return false;
    if (frame.is(CodeKind::compiled)) {
      add_compiled(parked_site_of(frame), frame.fp, frame.registers);
    } else if (!frame.is(ExitKind::plain)) {
      add_other(frame);
    }
    // The short cut through compiled callers.
    FrameRecord* fp = frame.fp;
    const CodeBlob* code = nullptr;
    while (const ParkedSite* site = frame.is(ExitKind::preserving) ? nullptr : recent_parked_site(fp->return_address)) {
      fp = fp->caller;
      code = site->code;
      add_compiled(*site, fp, nullptr);
    }
    if (fp->caller == end) return true;
    if (code) walker = FrameWalker{Frame{.fp = fp, .code = code}};
  }
}

inline void FrameSurvey::add_compiled(const ParkedSite& site, FrameRecord* fp, SavedRegisters* registers) {
  for (int32_t slot : site.stack_roots) roots.push_back(reinterpret_cast<uint64_t*>(fp) + slot);
  for (uint32_t rest = registers ? site.register_roots : 0; rest != 0; rest &= rest - 1) {
    roots.push_back(&registers->general[std::countr_zero(rest)]);
  }
  for (const Class* type : site.unloadable) keep(*type);
}

void FrameSurvey::add_other(const Frame& frame) {
  visit_frame_roots(frame, *this);
  if (!frame.is(CodeKind::interpreter)) return;
  const Class& holder = *InterpretedFrame{frame.fp}.method().holder;
  if (holder.lifetime != &Lifetime::permanent()) keep(holder);
}

void FrameSurvey::keep(const Class& type) {
  if (unloadable.empty() || unloadable.back()->lifetime != type.lifetime) unloadable.push_back(&type);
}

// The references are those of the locks, then those of the frames that are not null, then the mirrors.
Result<void> fill_chunk(Thread& thread, Handle<StackChunk> chunk, const ChunkContents& contents) {
  const auto& [frames, newest, survey, preamble] = contents;
  size_t start = preamble_words + preamble.lock_count;
  TRY(make_room(thread, chunk, start + frames.size(),
                preamble.lock_count + survey.roots.size() + survey.unloadable.size()));
  uint64_t* words = words_of(chunk.get());
  new (words) Preamble{preamble};
  reinterpret_cast<Preamble*>(words)->end = reinterpret_cast<uintptr_t>(frames.data() + frames.size());
  std::memcpy(words + start, frames.data(), frames.size_bytes());
  chunk->set_newest_frame(static_cast<int32_t>(start + (reinterpret_cast<const uint64_t*>(newest) - frames.data())));

  Ref<ObjectArray> references = chunk->references();
  int32_t count = 0;
  for (uint32_t i = 0; i < preamble.lock_count; i++) {
    uint64_t entry = thread.locks.entries[preamble.first_lock + 1 + i];
    words[preamble_words + i] = entry & LockStack::reentered;
    add_reference(references, count++, Ref<Object>::from_bits(entry & ~LockStack::reentered));
  }
  auto* links = reinterpret_cast<uint32_t*>(words);
  uint32_t last = 0;
  for (const uint64_t* root : survey.roots) {
    auto object = Ref<Object>::from_bits(*root);
    if (!object) continue;
    add_reference(references, count++, object);
    auto place = static_cast<uint32_t>(2 * (start + (root - frames.data())));
    links[std::exchange(last, place)] = place;
  }
  links[last] = 0;
  for (const Class* type : survey.unloadable) add_reference(references, count++, type->mirror);
  return {};
}

void empty_chunk(Ref<StackChunk> chunk) {
  chunk->set_newest_frame(0);
  Ref<ObjectArray> references = chunk->references();
  heap::DirectEmitter emit;
  for (int32_t i = 0; i < references->length() && references->get(i); i++) {
    const ReferenceSlot slot = references->slot_at(ObjectArray::offset_of(i));
    heap::before_store(emit, slot);
    slot.store(nullptr);
  }
}

// The links are read from the chunk, as a load from the fresh copy would wait for the copying.
Frame place_frames(Ref<StackChunk> chunk, uint64_t* end, size_t count, uint32_t first_lock) {
  const uint64_t* words = words_of(chunk);
  const Preamble preamble = preamble_of(chunk);
  size_t start = preamble_words + preamble.lock_count;
  std::memcpy(end - count, words + start, count * sizeof(uint64_t));

  const auto* links = reinterpret_cast<const uint32_t*>(words);
  with_stored_type([&]<typename Stored>(Stored) {
    const auto* next = reinterpret_cast<const Stored*>(chunk->references()->raw_elements()) + preamble.lock_count;
    for (uint32_t place = preamble.first_reference; place != 0; place = links[place])
      (end - count)[(place / 2) - start] = *next++;
  });

  const uint64_t* old_end = words + start + count;
  ptrdiff_t from_end = words + chunk->newest_frame() - old_end;
  Frame newest{.fp = reinterpret_cast<FrameRecord*>(end + from_end)};
  while (from_end < 0) {
    ptrdiff_t caller = caller_from_end(old_end[from_end], preamble);
    end[std::exchange(from_end, caller)] = reinterpret_cast<uint64_t>(end + caller);
  }
  if (preamble.whole_parks == 0)
    newest = {.fp = newest.fp, .sp = end - count, .pc = preamble.pc, .code = code_space::find(preamble.pc)};
  if (first_lock != preamble.first_lock) move_first_locks(newest, end, first_lock - preamble.first_lock);
  return newest;
}

void for_each_older_frame(Ref<StackChunk> older, FunctionRef<bool(const FrameRecord*, const uint8_t*)> visit) {
  const Preamble preamble = preamble_of(older);
  const uint64_t* end = words_of(older) + preamble_words + older->room();
  const uint8_t* pc = preamble.pc;
  for (const uint64_t *last = nullptr, *frame = words_of(older) + older->newest_frame(); frame > last && frame < end;
       last = std::exchange(frame, end + caller_from_end(*frame, preamble))) {
    const auto* record = reinterpret_cast<const FrameRecord*>(frame);
    if (!visit(record, std::exchange(pc, record->return_address))) return;
  }
}

uint64_t lock_entry_of(Ref<StackChunk> chunk, uint32_t index) {
  return words_of(chunk)[preamble_words + index] | chunk->references()->get(static_cast<int32_t>(index)).bits();
}

}  // namespace carafe
