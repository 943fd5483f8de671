#include "execution/jit/profile_store.h"

#include <atomic>
#include <mutex>

#include "base/hash_map.h"

namespace carafe::jit {
namespace {

using compiler::ContextId;
using compiler::Counts;
using compiler::ProfileSite;

constexpr int32_t shared_row = counter_area_offset;
std::atomic<int64_t> next_free = shared_row + static_cast<int64_t>(sizeof(Counts));

struct Call {
  ContextId caller;
  uint32_t bci;
  const Method* callee;

  bool operator==(const Call&) const = default;
};

struct CallHash {
  size_t operator()(const Call& call) const {
    return SpreadHash<uint64_t>()((static_cast<uint64_t>(call.caller) << 16) + call.bci +
                                  std::bit_cast<uintptr_t>(call.callee));
  }
};

// Never destroyed, as the compiler threads outlive the one that exits.
std::mutex mutex;
auto& contexts = *new tsl::robin_map<Call, ContextId, CallHash>;
auto& sites = *new HashMap<uint64_t, int32_t>;

uint64_t key_of(const ProfileSite& site) {
  return (static_cast<uint64_t>(site.context) << 20) | (static_cast<uint64_t>(site.what) << 16) | site.bci;
}

}  // namespace

int32_t allocate_counters(size_t count) {
  auto size = static_cast<int64_t>(count * sizeof(uint32_t));
  int64_t offset = next_free.fetch_add(size);
  return offset + size <= card_table_offset ? static_cast<int32_t>(offset) : shared_row;
}

ContextId context_of(ContextId caller, uint32_t bci, const Method& method) {
  std::scoped_lock lock(mutex);
  return contexts.try_emplace({caller, bci, &method}, static_cast<ContextId>(contexts.size() + 1)).first->second;
}

int32_t counters_of(const ProfileSite& site) {
  std::scoped_lock lock(mutex);
  int32_t& offset = sites[key_of(site)];
  if (offset == 0) offset = allocate_counters(counter_count(site.what));
  return offset;
}

Counts counts_at(const ProfileSite& site) {
  Counts counts{};
  std::scoped_lock lock(mutex);
  auto found = sites.find(key_of(site));
  if (found == sites.end() || found->second == shared_row) return counts;
  std::memcpy(counts.data(), &counter_at(found->second), counter_count(site.what) * sizeof(uint32_t));
  return counts;
}

void functions::count_class(int64_t counters, Ref<Object> object) {
  auto& counts = reinterpret_cast<Counts&>(counter_at(static_cast<int32_t>(counters)));
  for (size_t row = 1; object && row < counts.size(); row += 2) {
    if (counts[row] == 0) counts[row] = object->class_index();
    if (counts[row] != object->class_index()) continue;
    counts[row + 1]++;
    break;
  }
  counts[0]++;
}

}  // namespace carafe::jit
