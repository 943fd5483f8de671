#include "heap/barrier.h"

#include "heap/card_table.h"

namespace carafe::heap {

bool is_marking = false;

Ref<Object> compare_and_exchange_reference(Ref<Object> object, size_t offset, Ref<Object> expected, Ref<Object> value) {
  DirectEmitter emit;
  ReferenceSlot slot = object->slot_at(offset);
  before_store(emit, slot);
  return with_stored_type([&]<typename Stored>(Stored) {
    auto found = static_cast<Stored>(expected.bits());
    if (std::atomic_ref(*slot.as<Stored>()).compare_exchange_strong(found, value.bits())) after_store(emit, slot);
    return object_at(found);
  });
}

void move_references(char* to, const char* from, size_t count) {
  if (count == 0) return;
  size_t size = count * reference_size;
  DirectEmitter emit;
  emit.if_marking([&](DirectEmitter& cold) {
    for (char* slot = to; slot < to + size; slot += reference_size) cold.keep_alive(cold.load(ReferenceSlot(slot)));
  });
  move_elements(to, from, size, reference_size);
  dirty_cards(to, size);
}

namespace {

// A vector access never tears an aligned element, which a byte-wise `rep movsb` in memmove may.
using Block [[gnu::vector_size(16)]] = uint64_t;

template <typename Unit>
void move_unit(char* to, const char* from) {
  store_unaligned(to, load_unaligned<Unit>(from));
}

// Both ends are read first, so the ranges may overlap.
template <typename Unit>
void move_two_units(char* to, const char* from, size_t size) {
  auto last = load_unaligned<Unit>(from + size - sizeof(Unit));
  move_unit<Unit>(to, from);
  store_unaligned(to + size - sizeof(Unit), last);
}

[[clang::no_builtin("memmove", "memcpy")]] void move_blocks(char* to, const char* from, size_t size) {
  constexpr size_t step = sizeof(Block);
  auto first = load_unaligned<Block>(from);
  auto last = load_unaligned<Block>(from + size - step);
  if (static_cast<size_t>(to - from) >= size) {
    for (size_t done = step; done < size - step; done += step) move_unit<Block>(to + done, from + done);
  } else {
    for (size_t left = size - step; left > step; left -= step) move_unit<Block>(to + left - step, from + left - step);
  }
  store_unaligned(to, first);
  store_unaligned(to + size - step, last);
}

}  // namespace

void move_elements(void* destination, const void* source, size_t size, size_t element_size) {
  auto* to = static_cast<char*>(destination);
  const auto* from = static_cast<const char*>(source);
  if (element_size == 1) {
    std::memmove(to, from, size);
  } else if (size >= sizeof(Block)) {
    move_blocks(to, from, size);
  } else if (size >= sizeof(uint64_t)) {
    move_two_units<uint64_t>(to, from, size);
  } else if (size >= sizeof(uint32_t)) {
    move_two_units<uint32_t>(to, from, size);
  } else if (size > 0) {
    move_unit<uint16_t>(to, from);
  }
}

}  // namespace carafe::heap
