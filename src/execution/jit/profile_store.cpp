#include "execution/jit/profile_store.h"

#include <mutex>
#include <ratio>

#include "base/hash_map.h"
#include "object/contended_classes.h"

namespace carafe::jit {
namespace {

using compiler::ContextId;
using compiler::Counts;
using compiler::ProfileSite;

constexpr int32_t shared_row = counter_area_offset;
int64_t next_free = shared_row + static_cast<int64_t>(sizeof(Counts));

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

// In halves, so that a row of the table takes 16 bytes and not 24.
struct SiteKey {
  ContextId context;
  uint32_t what_and_bci;

  bool operator==(const SiteKey&) const = default;
};

struct SiteHash {
  size_t operator()(SiteKey key) const {
    return SpreadHash<uint64_t>()((static_cast<uint64_t>(key.context) << 20) | key.what_and_bci);
  }
};

// Only compilers search these tables, and they last for good, so they are kept full and grow in small steps.
template <typename Key, typename Value, typename Hash>
auto& make_dense_map() {
  auto* table = new tsl::robin_map<Key, Value, Hash, std::equal_to<>, std::allocator<std::pair<Key, Value>>, false,
                                   tsl::rh::mod_growth_policy<std::ratio<5, 4>>>;
  table->max_load_factor(0.85F);
  return *table;
}

// Never destroyed, as the compiler threads outlive the one that exits.
std::mutex mutex;
auto& contexts = make_dense_map<Call, ContextId, CallHash>();
auto& sites = make_dense_map<SiteKey, int32_t, SiteHash>();
auto& freed_by_count = *new HashMap<size_t, std::vector<int32_t>>;
uint32_t context_count = 0;

SiteKey key_of(const ProfileSite& site) { return {site.context, (static_cast<uint32_t>(site.what) << 16) | site.bci}; }

ProfileSite site_of(SiteKey key) {
  return {key.context, static_cast<uint16_t>(key.what_and_bci), static_cast<compiler::Counted>(key.what_and_bci >> 16)};
}

// These two need the mutex.
int32_t take_counters(size_t count) {
  if (std::vector<int32_t>& freed = freed_by_count[count]; !freed.empty()) {
    const int32_t offset = freed.back();
    freed.pop_back();
    std::fill_n(&counter_at(offset), count, 0);
    return offset;
  }
  const int64_t end = next_free + static_cast<int64_t>(count * sizeof(uint32_t));
  return end <= contended_classes_offset ? static_cast<int32_t>(std::exchange(next_free, end)) : shared_row;
}

void give_back_counters(int32_t offset, size_t count) {
  if (offset != shared_row) freed_by_count[count].push_back(offset);
}

void drop_unloaded_classes(Counts& counts) {
  size_t kept = 1;
  uint32_t of_the_kept = 0;
  bool has_dropped = false;
  for (size_t row = 1; row < counts.size(); row += 2) {
    const uint32_t index = std::exchange(counts[row], 0);
    const uint32_t count = std::exchange(counts[row + 1], 0);
    if (index == 0) continue;
    if (class_at(index).is_unloaded) {
      has_dropped = true;
      continue;
    }
    of_the_kept += count;
    counts[kept++] = index;
    counts[kept++] = count;
  }
  // The objects for which there was no row may be of unloaded classes too.
  if (has_dropped) counts[0] = of_the_kept;
}

}  // namespace

int32_t allocate_counters(size_t count) {
  std::scoped_lock lock(mutex);
  return take_counters(count);
}

void free_counters(int32_t offset, size_t count) {
  std::scoped_lock lock(mutex);
  give_back_counters(offset, count);
}

ContextId context_of(ContextId caller, uint32_t bci, const Method& method) {
  std::scoped_lock lock(mutex);
  auto [context, is_new] = contexts.try_emplace({caller, bci, &method}, static_cast<ContextId>(context_count + 1));
  context_count += is_new ? 1 : 0;
  return context->second;
}

int32_t counters_of(const ProfileSite& site) {
  std::scoped_lock lock(mutex);
  int32_t& offset = sites[key_of(site)];
  if (offset == 0) offset = take_counters(counter_count(site.what));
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

std::vector<CountedContext> contexts_under(FunctionRef<bool(const Method& root)> is_wanted) {
  std::scoped_lock lock(mutex);
  std::vector<const Call*> calls(context_count + 1);
  for (const auto& [call, id] : contexts) calls[static_cast<size_t>(id)] = &call;
  std::vector<CountedContext> found;
  std::vector<uint32_t> places(calls.size());  // In `found`, from one.
  for (uint32_t id = 1; id < calls.size(); id++) {
    const Call* call = calls[id];
    if (!call) continue;
    const uint32_t above = places[static_cast<size_t>(call->caller)];
    if (call->caller == ContextId::none ? !is_wanted(*call->callee) : above == 0) continue;
    const Method* root = above == 0 ? call->callee : found[above - 1].root;
    found.push_back({ContextId{id}, call->caller, call->bci, call->callee, root, {}});
    places[id] = found.size();
  }
  if (found.empty()) return found;
  for (const auto& [key, offset] : sites) {
    const ProfileSite site = site_of(key);
    if (const uint32_t place = places[static_cast<size_t>(site.context)]) found[place - 1].sites.push_back(site);
  }
  return found;
}

void forget_profiles(FunctionRef<bool(const Method& method, bool is_root)> is_gone) {
  std::scoped_lock lock(mutex);
  HashSet<ContextId> gone;
  for (size_t known = SIZE_MAX; std::exchange(known, gone.size()) != gone.size();) {
    for (auto each = contexts.begin(); each != contexts.end();) {
      const Call& call = each->first;
      const bool goes = gone.contains(call.caller) || is_gone(*call.callee, call.caller == ContextId::none);
      if (goes) gone.insert(each->second);
      each = goes ? contexts.erase(each) : std::next(each);
    }
  }
  for (auto each = sites.begin(); !gone.empty() && each != sites.end();) {
    const ProfileSite site = site_of(each->first);
    if (gone.contains(site.context)) give_back_counters(each->second, counter_count(site.what));
    each = gone.contains(site.context) ? sites.erase(each) : std::next(each);
  }
}

void forget_counts_of_unloaded_classes() {
  std::scoped_lock lock(mutex);
  for (auto [key, offset] : sites) {
    if (site_of(key).what == compiler::Counted::classes && offset != shared_row) {
      drop_unloaded_classes(reinterpret_cast<Counts&>(counter_at(offset)));
    }
  }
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
