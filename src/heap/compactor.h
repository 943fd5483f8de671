// Slides all live objects to the bottom of the heap, in order. All become old.
//
// An object's new place is computed, not stored in it: a side table has the new place of each card's first live word,
// and a bit for each live word says how many come before the object on its card. So the plan reads no object, and each
// region is then updated and moved in one go, by any worker, once the regions that it moves into have been vacated.
//
// The hard case is a hashed object, which grows by a word when it moves. The table notes those too. There is always
// room for that word, since an object that moves at all moves down by at least one.
#pragma once

#include "heap/card_table.h"
#include "heap/spaces.h"

namespace carafe::heap {

// The words that live objects cover, as a marker finds them.
class Extents {
 public:
  explicit Extents(const Regions& regions)
      : cards_((first_word_of(regions.end()) / card_words) + 1), growing_(first_word_of(regions.end())) {}

  void add(Ref<Object> object, bool is_shared) {
    Word from = object.bits();
    Word last = end_of(from) - 1;
    uint64_t bits = ~Bitmap::bits_below(from);
    for (size_t card = from / card_words; card < last / card_words; card++) {
      set_bits(cards_[card].words, std::exchange(bits, ~uint64_t{0}), is_shared);
    }
    set_bits(cards_[last / card_words].words, bits & (Bitmap::bits_below(last) | Bitmap::bit_of(last)), is_shared);
    if (grows_when_moved(object->header)) growing_.claim(from, is_shared);
  }

 private:
  friend class Compactor;

  struct Card {
    uint64_t words;
    // The plan for the objects that start on the card.
    Word base : 48;
    bool has_growth;
    bool is_pinned;
  };

  SideTable<Card> cards_;
  Bitmap growing_;
};

// The old space's marks have every live object, and are empty afterwards. Weak roots to other objects are cleared.
void compact_heap(Spaces& spaces, Extents& extents, size_t workers);

}  // namespace carafe::heap
