// The table is made when it is first asked, so a run that has no stored code pays nothing. It holds class indexes,
// which unloading hands on to other classes, so each is checked when it is found.

#include "warm/code/class_registry.h"

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/loader.h"
#include "runtime/mapped_class_files.h"
#include "warm/classes/identity.h"

namespace carafe::warm {
namespace {

struct Slot {
  uint32_t key;      // Its upper half.
  uint32_t content;  // A class index, or `has_twins` and a place in `twins`.
};
constexpr uint32_t has_twins = 1U << 31;
constexpr size_t most_twins_visited = 16;

// Open addressing. Never destroyed, as other threads may outlive the one that exits.
auto& slots = *new std::vector<Slot>;
// A program may generate one class any number of times. The newest come last.
auto& twins = *new std::vector<std::vector<uint32_t>>;
size_t entry_count = 0;

void for_each_key(Class& type, FunctionRef<void(uint64_t)> visit) {
  if (!type.is_hidden) visit(name_key_of(type));
  if (type.is_hidden || !type.loader->is_bootstrap()) visit(content_key_of(type));
}

// The key's own, or the free one that it would take.
Slot& slot_of(uint64_t key) {
  for (size_t place = key;; place++) {
    Slot& slot = slots[place & (slots.size() - 1)];
    if (slot.content == 0 || slot.key == key >> 32) return slot;
  }
}

void insert(Class& type) {
  for_each_key(type, [&](uint64_t key) {
    Slot& slot = slot_of(key);
    entry_count++;
    if (slot.content == 0 || slot.content == type.index) {
      slot = {.key = static_cast<uint32_t>(key >> 32), .content = type.index};
      return;
    }
    if ((slot.content & has_twins) == 0) twins.push_back({std::exchange(slot.content, has_twins | twins.size())});
    std::vector<uint32_t>& indexes = twins[slot.content & ~has_twins];
    if (indexes.empty() || indexes.back() != type.index) indexes.push_back(type.index);
  });
}

void rebuild() {
  constexpr size_t slots_per_class = 8;
  const std::span<Class* const> classes = registered_classes();
  const size_t count = std::ranges::count_if(classes, is_defined);
  slots.assign(std::bit_ceil(count * slots_per_class), {});
  twins.clear();
  entry_count = 0;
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
  std::array<uint32_t, most_twins_visited> visited{};
  size_t count = 0;
  // Gives false for a row that is of no use: its class has gone, or its index has been handed on to a newer twin.
  auto check = [&](uint32_t index) {
    Class* type = class_table()[index];
    if (!is_defined(type) || std::ranges::count(visited, index) != 0) return false;
    bool has_key = false;
    for_each_key(*type, [&](uint64_t own) { has_key |= own == key; });
    if (has_key) {
      visited[count++] = index;
      visit(*type);
    }
    return true;
  };
  const uint32_t content = slot_of(key).content;
  if ((content & has_twins) != 0) {
    std::vector<uint32_t>& indexes = twins[content & ~has_twins];
    auto next = indexes.rbegin();
    for (; next != indexes.rend() && count < most_twins_visited; next++) {
      if (!check(*next)) *next = 0;
    }
    indexes.erase(std::remove(next.base(), indexes.end(), 0U), indexes.end());
  } else if (content != 0) {
    check(content);
  }
}

void add_to_registry(Class& type, FunctionRef<void(uint64_t)> visit) {
  if (slots.empty() || !type.has_class_file()) return;
  if (entry_count * 3 > slots.size() * 2) {
    rebuild();
    release_all_mapped_class_files();
  }
  insert(type);
  for_each_key(type, visit);
}

}  // namespace carafe::warm
