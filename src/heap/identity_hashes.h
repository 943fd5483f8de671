// Where identity hashes come from, and where they wait until an object has room for its own.
//
// Each thread draws hashes from a sequence of its own, and a thread's sequence follows from that of the thread that
// started it. So a hash depends on neither addresses nor collections, and is the same in every run of a program whose
// threads do not race for it.
#pragma once

#include <atomic>
#include <cstdint>

namespace carafe::heap {

using Hash = uint32_t;

// Of 31 bits, and never zero.
Hash next_hash();
// For a thread that the current one is about to start.
uint64_t next_hash_seed();
// A thread that never calls this gets the next of a series of seeds.
void seed_hashes(uint64_t seed);

// The hashes of one region's objects that have no padding and have not moved since they were hashed, by the word within
// the region. Zeroed memory is an empty table. An entry may outlast its object, and is then replaced by the next one's.
class WaitingHashes {
 public:
  // Held while an object of the region gets its hash.
  void lock();
  void unlock() { is_locked_.store(false, std::memory_order_release); }

  void put(uint32_t word, Hash hash);
  // Of an object that is marked as hashed. It needs no lock.
  Hash get(uint32_t word) const;
  // No thread uses the region meanwhile.
  void clear();

 private:
  struct Entry;
  static constexpr int level_count = 3;
  Entry& entry_for(int level, uint32_t word) const;

  std::atomic<Entry*> few_[level_count];  // Hash tables of rising size, each begun when the last is full.
  std::atomic<Hash*> many_;               // After those, a slot for each word.
  uint32_t count_;
  std::atomic<bool> is_locked_;
};

}  // namespace carafe::heap
