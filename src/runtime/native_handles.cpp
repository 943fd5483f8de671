// References of all three kinds are slots in a list of aligned chunks, handed out in order. The three words of a
// LocalHandles are the whole state of such a list: the chunk in use is found from `top`, which always points into it.
//
// A slot holds a reference, or else a tagged address: a deleted slot links to the next one of its frame, and a pushed
// frame starts with two slots that hold the `base` and the `free` of the frame below.
#include "runtime/native_handles.h"

#include <memory>
#include <mutex>

#include "base/hash_map.h"
#include "runtime/engine.h"

namespace carafe {
namespace {

using Slot = Ref<Object>;

constexpr uintptr_t link_tag = uintptr_t{1} << 63;
constexpr uintptr_t frame_tag = link_tag | (uintptr_t{1} << 62);

Slot tagged(Slot* address, uintptr_t tag) { return Slot::from_bits(reinterpret_cast<uintptr_t>(address) | tag); }
Slot* untagged(Slot slot) { return reinterpret_cast<Slot*>(slot.bits() & ~frame_tag); }
bool has_tag(Slot slot, uintptr_t tag) { return (slot.bits() & tag) == tag; }

constexpr size_t chunk_size = 4 * kib;

struct alignas(chunk_size) Chunk {
  static Chunk* of(const Slot* slot) {
    return reinterpret_cast<Chunk*>(align_down(reinterpret_cast<uintptr_t>(slot), chunk_size));
  }

  void add_next() {
    if (!places) places = std::make_shared<Places>(Places{{this, 0}});
    next = new Chunk;
    next->places = places;
    places->emplace(next, places->size());
  }
  void delete_later() {
    while (Chunk* later = next) {
      next = later->next;
      places->erase(later);
      delete later;
    }
  }

  using Places = HashMap<const Chunk*, size_t>;

  Chunk* next = nullptr;
  std::shared_ptr<Places> places;  // Of all chunks of the list, once it has had several.
  Slot slots[(chunk_size - sizeof(void*) - sizeof(places)) / sizeof(Slot)];
};
static_assert(sizeof(Chunk) == chunk_size);

Slot* slot_after(Slot* slot) {
  Chunk* chunk = Chunk::of(slot);
  if (slot + 1 != std::end(chunk->slots)) [[likely]]
    return slot + 1;
  if (!chunk->next) chunk->add_next();
  return chunk->next->slots;
}

Slot* append(LocalHandles& state, Slot value) {
  *state.top = value;
  return std::exchange(state.top, slot_after(state.top));
}

Slot* add(LocalHandles& state, Slot value) {
  if (!state.free) return append(state, value);
  Slot* slot = std::exchange(state.free, untagged(*state.free));
  *slot = value;
  return slot;
}

void remove(LocalHandles& state, Slot* slot) {
  if (!has_tag(*slot, link_tag)) *slot = tagged(std::exchange(state.free, slot), link_tag);
}

// Whether `slot` lies from `start` up to the top.
bool is_in_use(const LocalHandles& state, const Slot* start, const Slot* slot) {
  Chunk* wanted = Chunk::of(slot);
  Chunk* last = Chunk::of(state.top);
  if ((wanted == Chunk::of(start) && slot < start) || (wanted == last && slot >= state.top)) return false;
  if (wanted == last) return true;
  if (Chunk::of(start) == last) return false;
  const Chunk::Places& places = *last->places;
  const auto found = places.find(wanted);
  return found != places.end() && found->second >= places.at(Chunk::of(start)) && found->second < places.at(last);
}

void visit_slots(const LocalHandles& state, Slot* start, RootVisitor& visitor) {
  for (Slot* slot = start; slot != state.top; slot = slot_after(slot)) {
    if (!has_tag(*slot, link_tag)) visitor(*slot);
  }
}

// A native method's arguments lie in the stack, except that a static one gets the slot of its class's mirror.
bool is_native_argument(Thread& thread, jobject handle) {
  auto address = reinterpret_cast<uintptr_t>(handle);
  bool found = address >= thread.stack.low && address < thread.stack.high;
  if (found || !thread.exit_frame) return found;
  engine->walk_frames(thread, [&](const JavaFrame& frame) {
    found |= address == reinterpret_cast<uintptr_t>(&frame.method->holder->mirror);
    return !found;
  });
  return found;
}

Slot* first_local(Thread& thread) { return static_cast<Chunk*>(thread.local_handle_chunks)->slots; }

class SharedHandles {
 public:
  constexpr explicit SharedHandles(uintptr_t tag) : tag_(tag) {}

  jobject make(Ref<Object> object) {
    if (!object) return nullptr;
    std::lock_guard lock{mutex_};
    if (!state_.base) state_.base = state_.top = (new Chunk)->slots;
    return reinterpret_cast<jobject>(reinterpret_cast<uintptr_t>(add(state_, object)) | tag_);
  }

  void destroy(jobject handle) {
    if (!handle) return;
    std::lock_guard lock{mutex_};
    remove(state_, slot_of(handle));
  }

  bool has(jobject handle) {
    std::lock_guard lock{mutex_};
    Slot* slot = slot_of(handle);
    return state_.base && is_in_use(state_, state_.base, slot) && !has_tag(*slot, link_tag);
  }

  void visit(RootVisitor& visitor) { visit_slots(state_, state_.base, visitor); }

 private:
  static Slot* slot_of(jobject handle) {
    return reinterpret_cast<Slot*>(reinterpret_cast<uintptr_t>(handle) & ~weak_handle_tag);
  }

  uintptr_t tag_;
  std::mutex mutex_;
  LocalHandles state_;
};

constinit SharedHandles global_handles{0};
constinit SharedHandles weak_handles{weak_handle_tag};

}  // namespace

jobject make_local_handle(Thread& thread, Ref<Object> object) {
  return object ? reinterpret_cast<jobject>(add(thread.local_handles, object)) : nullptr;
}

jobject make_global_handle(Ref<Object> object) { return global_handles.make(object); }
jobject make_weak_handle(Ref<Object> object) { return weak_handles.make(object); }

void delete_local_handle(Thread& thread, jobject handle) {
  if (!handle) return;
  LocalHandles& state = thread.local_handles;
  Slot* slot = reinterpret_cast<Slot*>(handle);
  if (is_in_use(state, state.base, slot)) {
    remove(state, slot);
  } else if (is_in_use(state, first_local(thread), slot) && !has_tag(*slot, link_tag)) {
    // The list of an outer frame is out of reach, so the slot only lets go of its object.
    *slot = nullptr;
  }
}

void delete_global_handle(jobject handle) { global_handles.destroy(handle); }
void delete_weak_handle(jobject handle) { weak_handles.destroy(handle); }

jobjectRefType kind_of_handle(Thread& thread, jobject handle) {
  if (weak_handles.has(handle)) return JNIWeakGlobalRefType;
  if (global_handles.has(handle)) return JNIGlobalRefType;
  if (is_in_use(thread.local_handles, first_local(thread), reinterpret_cast<Slot*>(handle)) ||
      is_native_argument(thread, handle)) {
    return JNILocalRefType;
  }
  return JNIInvalidRefType;
}

bool is_live_handle(Thread& thread, jobject handle) {
  jobjectRefType kind = kind_of_handle(thread, handle);
  return kind == JNILocalRefType ? !has_tag(*reinterpret_cast<Slot*>(handle), link_tag) : kind != JNIInvalidRefType;
}

void push_local_frame(Thread& thread) {
  LocalHandles& state = thread.local_handles;
  state.base = append(state, tagged(state.base, frame_tag));
  append(state, tagged(std::exchange(state.free, nullptr), link_tag));
}

void pop_local_frame(Thread& thread) {
  LocalHandles& state = thread.local_handles;
  if (state.base == state.top || !has_tag(*state.base, frame_tag)) return;
  state = {.top = state.base, .base = untagged(*state.base), .free = untagged(*slot_after(state.base))};
}

void create_local_handles(Thread& thread) {
  thread.local_handle_chunks = new Chunk;
  thread.local_handles = {.top = first_local(thread), .base = first_local(thread)};
}

void destroy_local_handles(Thread& thread) {
  const std::unique_ptr<Chunk> first(static_cast<Chunk*>(std::exchange(thread.local_handle_chunks, nullptr)));
  if (first) first->delete_later();
  thread.local_handles = {};
}

void visit_local_handles(Thread& thread, RootVisitor& visitor) {
  if (!thread.local_handle_chunks) return;
  visit_slots(thread.local_handles, first_local(thread), visitor);
  // A collection is the time to give back what a burst of references left behind.
  Chunk::of(thread.local_handles.top)->delete_later();
}

void visit_global_handles(RootVisitor& visitor) { global_handles.visit(visitor); }
void visit_weak_handles(RootVisitor& visitor) { weak_handles.visit(visitor); }

}  // namespace carafe
