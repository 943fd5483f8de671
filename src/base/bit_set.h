// A set of small integers whose size is fixed when it is made.
#pragma once

#include "base/arena.h"
#include "base/check.h"

namespace carafe {

// A view of words that an arena owns: copying a BitSet shares them, and assign() copies the bits.
class BitSet {
 public:
  BitSet() = default;
  BitSet(Arena& arena, size_t size) : words_(arena.make_array<uint64_t>((size + 63) / 64)) {}

  bool contains(size_t index) const { return (words_[index / 64] >> (index % 64)) & 1; }
  void add(size_t index) { words_[index / 64] |= uint64_t{1} << (index % 64); }
  void remove(size_t index) { words_[index / 64] &= ~(uint64_t{1} << (index % 64)); }
  void clear() { std::fill(words_.begin(), words_.end(), 0); }
  void assign(const BitSet& other) { std::copy(other.words_.begin(), other.words_.end(), words_.begin()); }

  // Returns whether this set grew.
  bool add_all(const BitSet& other) {
    uint64_t added = 0;
    for (size_t i = 0; i < words_.size(); i++) {
      added |= other.words_[i] & ~words_[i];
      words_[i] |= other.words_[i];
    }
    return added != 0;
  }

  void remove_all(const BitSet& other) {
    for (size_t i = 0; i < words_.size(); i++) words_[i] &= ~other.words_[i];
  }

  template <typename Visit>
  void for_each(Visit&& visit) const {
    for (size_t i = 0; i < words_.size(); i++) {
      for (uint64_t word = words_[i]; word != 0; word &= word - 1) visit((i * 64) + std::countr_zero(word));
    }
  }

  std::span<uint64_t> words() const { return words_; }

 private:
  std::span<uint64_t> words_;
};

}  // namespace carafe
