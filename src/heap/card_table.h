// Finding the references from old objects to young ones.
//
// Outside a pause, every old slot that holds a young object lies on a dirty card. A card that is dirty for no reason is
// harmless. The objects on a card are found through a bitmap of their starts, so the gaps between old objects may hold
// anything, and nothing is ever filled in to make a region walkable.
#pragma once

#include "heap/barrier.h"
#include "heap/objects.h"

namespace carafe::heap {

inline constexpr size_t card_words = words_in(size_t{1} << card_shift);
static_assert(card_words == Bitmap::group_size);

inline uint8_t& card_of(Word word) {
  return reinterpret_cast<uint8_t*>(heap_base + card_table_offset)[word / card_words];
}

inline void dirty_card_of(HeapReference* slot) {
  DirectEmitter emit;
  after_store(emit, slot);
}

class CardTable {
 public:
  explicit CardTable(const Regions& regions)
      : starts_(regions.limit_word()), crossing_objects_(region_of(regions.limit_word())) {}

  // Every old object is added, and no other.
  void add_object(Word object, size_t size) {
    starts_.add(object);
    size_t last = region_of(object + words_in(size) - 1);
    for (size_t region = region_of(object); region < last; region++) crossing_objects_[region + 1] = object;
  }
  bool has_object(Word object) const { return starts_.contains(object); }
  // Calls `visit` with each object that starts in the region.
  template <typename Visit>
  void for_each_object(size_t region, Visit&& visit) const {
    for_each_start(first_word_of(region), first_word_of(region + 1), visit);
  }

  static void clean(size_t region) { std::memset(&card_of(first_word_of(region)), 0, region_words / card_words); }
  // Forgets all objects, and cleans all cards.
  void reset(const Regions& regions);

  // Cleans the cards of an old region, and calls `visit` with each slot on those that were dirty.
  template <typename Visit>
  void scan(size_t region, uint32_t referent_offset, Visit&& visit) {
    Word region_end = first_word_of(region + 1);
    Word searched = first_word_of(region);
    Word reaching_in = crossing_objects_[region];  // The last object that starts before `searched`.
    for (Word from = next_dirty(searched, region_end); from < region_end;) {
      Word to = from;
      for (; to < region_end && card_of(to) != 0; to += card_words) card_of(to) = 0;
      auto* low = reinterpret_cast<HeapReference*>(object_at(from).address());
      auto* high = reinterpret_cast<HeapReference*>(object_at(to).address());
      auto scan_object = [&](Word object) {
        for_each_run_and_referent(object_at(object), referent_offset, [&](HeapReference* begin, HeapReference* end) {
          for (HeapReference *slot = std::max(begin, low), *stop = std::min(end, high); slot < stop; slot++)
            visit(slot);
        });
      };
      reaching_in = std::max(reaching_in, starts_.last_in(std::exchange(searched, from), from));
      if (reaching_in != 0) scan_object(reaching_in);
      for_each_start(from, to, scan_object);
      from = next_dirty(to, region_end);
    }
  }

 private:
  // The first word of the first dirty card in [from, to), or `to`.
  static Word next_dirty(Word from, Word to);

  template <typename Visit>
  void for_each_start(Word from, Word to, Visit&& visit) const {
    for (Word object = starts_.first_in(from, to); object < to; object = starts_.first_in(object + 1, to))
      visit(object);
  }

  Bitmap starts_;
  SideTable<HeapReference> crossing_objects_;  // For each region, the object that reaches into it from below.
};

}  // namespace carafe::heap
