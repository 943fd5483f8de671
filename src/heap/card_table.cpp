#include "heap/card_table.h"

namespace carafe::heap {

void CardTable::reset(const Regions& regions) {
  starts_.clear();
  crossing_objects_.clear();
  os::discard(&card_of(0), align_up(first_word_of(regions.end()) / card_words, os::page_size));
}

Word CardTable::next_dirty(Word from, Word to) {
  const uint8_t* cards = &card_of(from);
  const void* found = std::memchr(cards, dirty_card, (to - from) / card_words);
  return found ? from + ((static_cast<const uint8_t*>(found) - cards) * card_words) : to;
}

}  // namespace carafe::heap
