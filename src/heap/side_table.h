// Tables beside the heap. Each is sized for the largest heap, and costs memory only where it has been touched.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "base/bits.h"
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
    // A page that is read before it is written faults twice, and the second time interrupts the other processors.
    if (size_ > small_page_prefix) {
      os::prefer_huge_pages(reinterpret_cast<char*>(entries_) + small_page_prefix, size_ - small_page_prefix);
    }
  }
  SideTable(const SideTable&) = delete;
  ~SideTable() { os::release(entries_, size_); }

  T& operator[](size_t index) const { return entries_[index]; }
  // Also gives the memory back.
  void clear() { os::discard(entries_, size_); }
  void swap(SideTable& other) {
    std::swap(size_, other.size_);
    std::swap(entries_, other.entries_);
  }

 private:
  // Only a large heap gets beyond this.
  static constexpr size_t small_page_prefix = 2 * mib;

  size_t size_;
  T* entries_;
};

// Returns the bits that were set before. An atomic instruction is paid for only if other threads write the word too.
inline uint64_t set_bits(uint64_t& word, uint64_t bits, bool is_shared) {
  return is_shared ? __atomic_fetch_or(&word, bits, __ATOMIC_RELAXED) : std::exchange(word, word | bits);
}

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
  // Adds the word, and returns whether it was absent.
  bool claim(Word word, bool is_shared) {
    return !contains(word) && (set_bits(groups_[word / group_size], bit_of(word), is_shared) & bit_of(word)) == 0;
  }
  void prefetch(Word word) const { __builtin_prefetch(&groups_[word / group_size]); }

  void clear() { groups_.clear(); }
  // Both bounds are multiples of the group size.
  void clear(Word from, Word to) { std::fill(&groups_[from / group_size], &groups_[to / group_size], 0); }
  std::span<char> memory_of(Word from, Word to) const {
    return {reinterpret_cast<char*>(&groups_[from / group_size]), reinterpret_cast<char*>(&groups_[to / group_size])};
  }
  void swap(Bitmap& other) { groups_.swap(other.groups_); }

  // Calls `visit` with each member of [from, to), in order. `to` is a multiple of the group size.
  template <typename Visit>
  [[gnu::always_inline]] void for_each_in(Word from, Word to, Visit&& visit) const {
    uint64_t wanted = ~bits_below(from);
    for (Word group = align_down(from, group_size); group < to; group += group_size) {
      for (uint64_t bits = group_of(group) & std::exchange(wanted, ~uint64_t{0}); bits != 0; bits &= bits - 1) {
        visit(group + std::countr_zero(bits));
      }
    }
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
