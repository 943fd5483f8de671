#include "warm/code/stored_profile.h"

#include <algorithm>

#include "warm/classes/identity.h"
#include "warm/code/class_registry.h"
#include "warm/store/store.h"

namespace carafe::warm {
namespace {

using compiler::Counted;
using compiler::Counts;

// A collision would only mislead a heuristic.
uint64_t mix(uint64_t hash, uint64_t value) {
  const auto product = static_cast<unsigned __int128>(hash ^ value) * 0x9e3779b97f4a7c15ULL;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

uint32_t add_half(uint32_t count, uint32_t earlier) {
  return static_cast<uint32_t>(std::min<uint64_t>(count + ((uint64_t{earlier} + 1) / 2), INT32_MAX));
}

}  // namespace

StoredProfile::StoredProfile(Digest key) : key_(key) {
  const Bytes record = store::find(store::Kind::profile, key).value_or(Bytes{});
  earlier_ = {reinterpret_cast<const Row*>(record.data()), record.size() / sizeof(Row)};
}

void StoredProfile::name_context(compiler::ContextId context, compiler::ContextId caller, uint32_t bci,
                                 const Method& method) {
  const uint64_t call = mix(context_names_[caller], (uint64_t{bci} << 32) | method.info->code_offset);
  context_names_[context] = mix(call, content_digest(*method.holder).low);
}

Counts StoredProfile::add_earlier_runs(const compiler::ProfileSite& site, Counts live) {
  const uint64_t name = mix(context_names_[site.context], (site.bci << 8) | static_cast<uint32_t>(site.what));
  const auto rows = std::ranges::equal_range(earlier_, name, {}, &Row::site);
  if (rows.empty() && live[0] == 0 && live[1] == 0) return live;
  auto [sum, is_new] = sums_.try_emplace(name, live);
  Counts& counts = sum.value();
  if (!is_new) return counts;

  const bool counts_classes = site.what == Counted::classes;
  if (!rows.empty()) {
    counts[0] = add_half(counts[0], rows.front().counts[0]);
    if (!counts_classes) counts[1] = add_half(counts[1], rows.front().counts[1]);
  }
  consulted_.push_back({.site = name, .class_key = 0, .counts = {counts[0], counts_classes ? 0 : counts[1]}});
  if (counts_classes) add_classes(name, std::span(rows).subspan(rows.empty() ? 0 : 1), counts);
  return counts;
}

// A class that is not loaded in this run counts for nothing in it, but keeps its row for the next.
void StoredProfile::add_classes(uint64_t site, std::span<const Row> earlier, Counts& counts) {
  const size_t first = consulted_.size();
  size_t free = 1;
  for (; free < counts.size() && counts[free] != 0; free += 2) {
    consulted_.push_back({.site = site, .class_key = 0, .counts = {counts[free + 1]}});
    if (Class* type = class_table()[counts[free]]; type && type->has_class_file() && !type->is_unloaded) {
      consulted_.back().class_key = content_key_of(*type);
    }
  }
  const size_t live_count = consulted_.size() - first;
  for (const Row& row : earlier) {
    const std::span live = std::span(consulted_).subspan(first, live_count);
    if (auto same = std::ranges::find(live, row.class_key, &Row::class_key); same != live.end()) {
      counts[2 + (2 * (same - live.begin()))] = same->counts[0] = add_half(same->counts[0], row.counts[0]);
      continue;
    }
    if (consulted_.size() - first == compiler::counted_classes) continue;
    consulted_.push_back({.site = site, .class_key = row.class_key, .counts = {add_half(0, row.counts[0])}});
    for_each_class_with(row.class_key, [&](Class& type) { counts[free] = type.index; });
    if (counts[free] == 0) {
      counts[0] -= std::min(counts[0], consulted_.back().counts[0]);
      continue;
    }
    counts[free + 1] = consulted_.back().counts[0];
    free += 2;
  }
  const auto unnamed = std::ranges::remove(consulted_.begin() + static_cast<ptrdiff_t>(first), consulted_.end(),
                                           uint64_t{0}, &Row::class_key);
  consulted_.erase(unnamed.begin(), unnamed.end());
}

void StoredProfile::keep_the_rest() {
  std::ranges::copy_if(earlier_, std::back_inserter(consulted_),
                       [&](const Row& row) { return !sums_.contains(row.site); });
}

void StoredProfile::save() {
  std::ranges::sort(consulted_, {}, [](const Row& row) { return std::pair(row.site, row.class_key); });
  store::put(store::Kind::profile, key_,
             {reinterpret_cast<const uint8_t*>(consulted_.data()), consulted_.size() * sizeof(Row)});
}

}  // namespace carafe::warm
