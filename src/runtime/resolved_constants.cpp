#include "runtime/resolved_constants.h"

#include "runtime/lifetime.h"

namespace carafe {
namespace {

constexpr size_t constants_per_list = 8;

// `use` is never zero and comes last, so the JDK image does not take this word for a pointer.
struct Key {
  uint32_t site;
  uint16_t index;
  uint16_t use;

  bool operator==(const Key&) const = default;
};

struct Entry {
  Entry* next;
  Key key;
  void* outcome;
};

Entry*& list_of(const Class& type, uint16_t index) {
  return reinterpret_cast<Entry*&>(type.resolved[index / constants_per_list]);
}

}  // namespace

void start_resolving(Class& type) {
  size_t list_count = (type.file.constant_count() + constants_per_list - 1) / constants_per_list;
  type.resolved = type.lifetime->make_array<void*>(list_count).data();
  outcome_of(type, type.file.this_index) = &type;
}

void*& outcome_of(Class& type, uint16_t index, Bytecode use, uint32_t site) {
  const Key key{.site = site, .index = index, .use = static_cast<uint16_t>(use)};
  std::atomic_ref list(list_of(type, index));
  for (Entry* first = list.load(std::memory_order_acquire);;) {
    for (Entry* entry = first; entry; entry = entry->next) {
      if (entry->key == key) return entry->outcome;
    }
    auto* added = type.lifetime->make<Entry>(first, key, nullptr);
    if (list.compare_exchange_strong(first, added)) return added->outcome;
  }
}

bool was_asked_for(const Class& type, uint16_t index) {
  for (const Entry* entry = load_acquire(list_of(type, index)); entry; entry = entry->next) {
    if (entry->key.index == index) return true;
  }
  return false;
}

void forget_outcomes(Class& type, uint16_t index) {
  for (Entry** link = &list_of(type, index); *link;) {
    if ((*link)->key.index == index) {
      *link = (*link)->next;
    } else {
      link = &(*link)->next;
    }
  }
}

}  // namespace carafe
