// The table is made when it is first asked, so a run that has no stored code pays nothing. It holds class indexes,
// which unloading hands on to other classes, so each is checked when it is found.

#include "warm/code/class_registry.h"

#include <vector>

#include "runtime/loader.h"
#include "warm/classes/identity.h"

namespace carafe::warm {
namespace {

struct Slot {
  uint32_t key;  // Its upper half.
  uint32_t class_index;
};

// Open addressing. Never destroyed, as other threads may outlive the one that exits.
auto& slots = *new std::vector<Slot>;
size_t used_slots = 0;

void for_each_key(Class& type, FunctionRef<void(uint64_t)> visit) {
  if (!type.is_hidden) visit(name_key_of(type));
  if (type.is_hidden || !type.loader->is_bootstrap()) visit(content_key_of(type));
}

size_t first_slot(uint64_t key) { return key & (slots.size() - 1); }
size_t next_slot(size_t slot) { return (slot + 1) & (slots.size() - 1); }

void insert(Class& type) {
  for_each_key(type, [&](uint64_t key) {
    const Slot wanted{.key = static_cast<uint32_t>(key >> 32), .class_index = type.index};
    size_t slot = first_slot(key);
    for (; slots[slot].class_index != 0; slot = next_slot(slot)) {
      if (slots[slot].key == wanted.key && slots[slot].class_index == wanted.class_index) return;
    }
    slots[slot] = wanted;
    used_slots++;
  });
}

void rebuild() {
  constexpr size_t slots_per_class = 8;
  const std::span<Class* const> classes = registered_classes();
  slots.assign(std::bit_ceil(classes.size() * slots_per_class), {});
  used_slots = 0;
  for (Class* type : classes) {
    if (is_defined(type)) insert(*type);
  }
}

}  // namespace

uint64_t content_key_of(Class& type) {
  const bool is_bootstrap = type.loader->is_bootstrap();
  return content_key(is_bootstrap, type.is_hidden, name_key_of(type),
                     is_bootstrap && !type.is_hidden ? Digest{} : fingerprint(type));
}

void for_each_class_with(uint64_t key, FunctionRef<void(Class&)> visit) {
  if (slots.empty()) rebuild();
  for (size_t slot = first_slot(key); slots[slot].class_index != 0; slot = next_slot(slot)) {
    Class* type = class_table()[slots[slot].class_index];
    if (slots[slot].key != key >> 32 || !is_defined(type)) continue;
    for_each_key(*type, [&](uint64_t own) {
      if (own == key) visit(*type);
    });
  }
}

void add_to_registry(Class& type, FunctionRef<void(uint64_t)> visit) {
  if (slots.empty() || !type.has_class_file()) return;
  if (used_slots * 3 > slots.size() * 2) rebuild();
  insert(type);
  for_each_key(type, visit);
}

}  // namespace carafe::warm
