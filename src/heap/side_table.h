// Tables beside the heap. Each is sized for the largest heap, and costs memory only where it has been touched.
#pragma once

#include <algorithm>
#include <utility>

#include "base/os.h"
#include "object/reference.h"

namespace carafe::heap {

// A place in the heap, counted in eight-byte words from heap_base: the same number as a reference to it.
using Word = uintptr_t;

inline Word word_at(const void* address) { return Ref<Object>::at(address).bits(); }
inline Ref<Object> object_at(Word word) { return Ref<Object>::from_bits(word); }
constexpr size_t words_in(size_t bytes) { return bytes >> reference_shift; }

// All entries start as zero.
template <typename T>
class SideTable {
 public:
  explicit SideTable(size_t count)
      : size_(align_up(count * sizeof(T), os::page_size)),
        entries_(reinterpret_cast<T*>(os::reserve(size_, os::Access::read_write))) {
    if (!entries_) fatal("no address space for a heap table of {} bytes", size_);
  }
  SideTable(const SideTable&) = delete;
  ~SideTable() { os::release(entries_, size_); }

  T& operator[](size_t index) const { return entries_[index]; }
  // Also gives the memory back.
  void clear() { os::discard(entries_, size_); }

 private:
  size_t size_;
  T* entries_;
};

// One bit for each word of the heap, so one group of 64 bits for each card.
class Bitmap {
 public:
  static constexpr size_t group_size = 64;

  explicit Bitmap(Word end) : groups_((end / group_size) + 1) {}

  static uint64_t bit_of(Word word) { return uint64_t{1} << (word % group_size); }
  static uint64_t bits_below(Word word) { return bit_of(word) - 1; }

  uint64_t group_of(Word word) const { return groups_[word / group_size]; }
  bool contains(Word word) const { return (group_of(word) & bit_of(word)) != 0; }
  void add(Word word) { groups_[word / group_size] |= bit_of(word); }
  void remove(Word word) { groups_[word / group_size] &= ~bit_of(word); }
  void clear() { groups_.clear(); }

  void add_range(Word from, Word to) {
    uint64_t bits = ~bits_below(from);
    size_t index = from / group_size;
    for (; index < to / group_size; index++) groups_[index] |= std::exchange(bits, ~uint64_t{0});
    groups_[index] |= bits & bits_below(to);
  }

  // The first member of [from, to), or `to`.
  Word first_in(Word from, Word to) const {
    for (Word word = from; word < to; word = align_down(word, group_size) + group_size) {
      uint64_t bits = group_of(word) >> (word % group_size);
      if (bits != 0) return std::min(word + std::countr_zero(bits), to);
    }
    return to;
  }

  // The last member of [from, to), or zero. Both bounds are multiples of the group size.
  Word last_in(Word from, Word to) const {
    for (Word word = to; word > from; word -= group_size) {
      if (uint64_t bits = group_of(word - 1); bits != 0) return word - 1 - std::countl_zero(bits);
    }
    return 0;
  }

 private:
  SideTable<uint64_t> groups_;
};

}  // namespace carafe::heap
