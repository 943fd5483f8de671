// The one barrier of every collector and tier: report the overwritten value while marking, store, dirty the card.
#pragma once

#include "object/object.h"
#include "object/thread_context.h"

namespace carafe::heap {

inline constexpr uint8_t dirty_card = 1;

// An emitter runs the steps in C++, or generates code for them. A Slot is its name for a reference field or element.
//   if_marking(steps)      takes the steps only if the thread's `is_marking` is set; they are cold
//   load(slot)             gives the reference in the slot
//   keep_alive(reference)  calls heap::keep_alive, and disturbs no register
//   heap_offset(slot)      gives the slot's distance from heap_base, in a scratch word
//   shift_right(word, n)
//   store_card(word, byte) stores in the card table, at that index
template <typename Emitter>
void before_store(Emitter& emit, typename Emitter::Slot slot) {
  emit.if_marking([slot](Emitter& cold) { cold.keep_alive(cold.load(slot)); });
}

template <typename Emitter>
void after_store(Emitter& emit, typename Emitter::Slot slot) {
  emit.store_card(emit.shift_right(emit.heap_offset(slot), card_shift), dirty_card);
}

// For what was read from a referent or a weak table.
template <typename Emitter, typename Reference>
void after_weak_load(Emitter& emit, Reference loaded) {
  emit.if_marking([loaded](Emitter& cold) { cold.keep_alive(loaded); });
}

// Adds the object, if any, to the marker's snapshot. Never collects.
void keep_alive(Ref<Object> object);

// What every thread's `is_marking` says.
[[gnu::visibility("hidden")]] extern bool is_marking;

struct DirectEmitter {
  using Slot = ReferenceSlot;

  template <typename Steps>
  void if_marking(Steps steps) {
    if (is_marking) [[unlikely]]
      steps(*this);
  }
  static Ref<Object> load(Slot slot) { return slot.load(); }
  static void keep_alive(Ref<Object> object) { heap::keep_alive(object); }
  static uintptr_t heap_offset(Slot slot) { return slot.as<char>() - heap_base; }
  static uintptr_t shift_right(uintptr_t word, int count) { return word >> count; }
  static void store_card(uintptr_t card, uint8_t byte) { card_table[card] = byte; }
};

inline void store_reference(Object* object, size_t offset, Ref<Object> value) {
  DirectEmitter emit;
  ReferenceSlot slot = object->slot_at(offset);
  before_store(emit, slot);
  slot.store(value);
  after_store(emit, slot);
}

inline void store_reference(Ref<Object> object, size_t offset, Ref<Object> value) {
  store_reference(object.operator->(), offset, value);
}

// Checks neither the index nor the value's type.
inline void store_element(Ref<ObjectArray> array, int32_t index, Ref<Object> value) {
  DCHECK(index >= 0 && index < array->length());
  store_reference(array, ObjectArray::offset_of(index), value);
}

// Sequentially consistent. Returns the value that was found.
Ref<Object> compare_and_exchange_reference(Ref<Object> object, size_t offset, Ref<Object> expected, Ref<Object> value);

// For reference slots that are written in bulk, which may overlap.
void move_references(char* to, const char* from, size_t count);

// Like memmove, but another thread never sees half an element. Takes no barrier.
void move_elements(void* destination, const void* source, size_t size, size_t element_size);

}  // namespace carafe::heap
