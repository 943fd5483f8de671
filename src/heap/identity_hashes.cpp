#include "heap/identity_hashes.h"

#include <algorithm>

#include "heap/regions.h"
#include "heap/workers.h"

namespace carafe::heap {
namespace {

constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;

constexpr int bits_of(int level) { return 8 + (2 * level); }

[[gnu::tls_model("initial-exec")]] thread_local uint64_t position = 0;
std::atomic<uint64_t> unseeded_threads;

constexpr uint64_t scramble(uint64_t bits) {
  constexpr uint64_t multiplier = 0xd6e8feb86659fd93;
  bits = (bits ^ (bits >> 32)) * multiplier;
  bits = (bits ^ (bits >> 32)) * multiplier;
  return bits ^ (bits >> 32);
}

}  // namespace

uint64_t next_hash_seed() {
  if (position == 0) position = scramble(~unseeded_threads++);
  return scramble(position += golden_ratio);
}

Hash next_hash() { return std::max(static_cast<Hash>(next_hash_seed() >> 33), Hash{1}); }

void seed_hashes(uint64_t seed) { position = scramble(seed + golden_ratio); }

// A hash of zero marks a free entry.
struct WaitingHashes::Entry {
  std::atomic<uint32_t> word;
  std::atomic<Hash> hash;
};

void WaitingHashes::lock() {
  for (int attempt = 0; is_locked_.exchange(true, std::memory_order_acquire); attempt++) back_off(attempt);
}

WaitingHashes::Entry& WaitingHashes::entry_for(int level, uint32_t word) const {
  Entry* table = few_[level];
  size_t slot = (word * golden_ratio) >> (64 - bits_of(level));
  while (table[slot].word != word && table[slot].hash != 0) slot = (slot + 1) % (1U << bits_of(level));
  return table[slot];
}

void WaitingHashes::put(uint32_t word, Hash hash) {
  uint32_t room = 0;
  for (int level = 0; level < level_count; level++) {
    room += (1U << bits_of(level)) / 2;
    if (count_ >= room) continue;
    if (!few_[level]) few_[level] = new Entry[1U << bits_of(level)];
    count_++;
    Entry& entry = entry_for(level, word);
    entry.word.store(word, std::memory_order_relaxed);
    entry.hash.store(hash, std::memory_order_release);
    return;
  }
  if (!many_) many_ = new Hash[region_words]();
  many_[word] = hash;
}

Hash WaitingHashes::get(uint32_t word) const {
  if (const Hash* many = many_; many && many[word] != 0) return many[word];
  for (int level = level_count - 1; level > 0; level--) {
    if (!few_[level]) continue;
    // Another thread may just have filled the free entry that was found.
    const Entry& entry = entry_for(level, word);
    if (const Hash hash = entry.hash; hash != 0 && entry.word == word) return hash;
  }
  return entry_for(0, word).hash;
}

void WaitingHashes::clear() {
  if (!few_[0]) return;
  for (std::atomic<Entry*>& table : few_) delete[] table.exchange(nullptr);
  delete[] many_.exchange(nullptr);
  count_ = 0;
}

}  // namespace carafe::heap
