#include "heap/card_table.h"

namespace carafe::heap {
namespace {

constexpr size_t batch = 64;
using Cards [[clang::ext_vector_type(batch)]] = Rank;
using CardBits [[clang::ext_vector_type(batch)]] = bool;

}  // namespace

// Even a card that stays as it is takes the atomic instruction. A worker that is cleaning it then sees the slot's
// object, if that has just been promoted.
void remember(const HeapReference* slot, Rank rank) {
  std::atomic_ref card(card_of(word_at(slot)));
  Rank seen = card.load(std::memory_order_relaxed);
  while (!card.compare_exchange_weak(seen, seen == no_rank ? rank : std::min(seen, rank))) {
  }
}

void clean_all_cards(const Regions& regions) {
  os::discard(&card_of(0), align_up(first_word_of(regions.end()) / card_words, os::page_size));
}

// Only the cards that were seen to be due are written, as other workers may be promoting into the region.
void take_cards(size_t region, Rank rank, std::vector<CardRun>& runs) {
  for (Word first = first_word_of(region); first < first_word_of(region + 1); first += batch * card_words) {
    Cards cards;
    std::memcpy(&cards, &card_of(first), sizeof cards);
    auto due = std::bit_cast<uint64_t>(__builtin_convertvector(cards - Rank{1} < rank, CardBits));
    for (; due != 0; due &= due - 1) {
      Word card = first + (std::countr_zero(due) * card_words);
      card_of(card) = no_rank;
      if (card != first_word_of(region) && !runs.empty() && runs.back().from + runs.back().words == card) {
        runs.back().words += card_words;
      } else {
        runs.push_back({.from = static_cast<HeapReference>(card), .words = card_words});
      }
    }
  }
}

}  // namespace carafe::heap
