#include "heap/identity_hashes.h"

#include <algorithm>

#include "heap/regions.h"
#include "heap/workers.h"

namespace carafe::heap {
namespace {

constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
constexpr int few_bits = 11;
constexpr uint32_t few_slots = 1 << few_bits;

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

WaitingHashes::Entry& WaitingHashes::entry_for(uint32_t word) const {
  size_t slot = (word * golden_ratio) >> (64 - few_bits);
  while (few_[slot].word != word && few_[slot].hash != 0) slot = (slot + 1) % few_slots;
  return few_[slot];
}

void WaitingHashes::put(uint32_t word, Hash hash) {
  if (!few_) few_ = new Entry[few_slots];
  if (count_ < few_slots / 2) {
    count_++;
    Entry& entry = entry_for(word);
    entry.word.store(word, std::memory_order_relaxed);
    entry.hash.store(hash, std::memory_order_release);
    return;
  }
  if (!many_) many_ = new Hash[region_words]();
  many_[word] = hash;
}

Hash WaitingHashes::get(uint32_t word) const {
  const Hash* many = many_;
  return many && many[word] != 0 ? many[word] : entry_for(word).hash.load();
}

void WaitingHashes::clear() {
  if (!few_) return;
  delete[] std::exchange(few_, nullptr);
  delete[] many_.exchange(nullptr);
  count_ = 0;
}

}  // namespace carafe::heap
