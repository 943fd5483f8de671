#include "heap/card_table.h"

namespace carafe::heap {
namespace {

constexpr size_t batch = 64;
using Cards [[clang::ext_vector_type(batch)]] = Rank;
using CardBits [[clang::ext_vector_type(batch)]] = bool;

// Some ten microseconds of work.
constexpr size_t longest_run = 16 * card_words;
constexpr size_t words_in_batch = 4 * longest_run;

// Moves the last runs.
void move_batch(std::vector<CardRun>& from, std::vector<CardRun>& to) {
  auto first = from.end();
  for (size_t words = 0; first != from.begin() && words < words_in_batch;) words += (--first)->words;
  to.assign(first, from.end());
  from.erase(first, from.end());
}

}  // namespace

// Even a card that stays as it is takes the atomic instruction. A worker that is cleaning it then sees the slot's
// object, if that has just been promoted.
void remember(const void* slot, Rank rank) {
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
      if (card % longest_run != 0 && !runs.empty() && runs.back().from + runs.back().words == card) {
        runs.back().words += card_words;
      } else {
        runs.push_back({.from = card, .words = card_words});
      }
    }
  }
}

void CardBacklog::give_excess(std::vector<CardRun>& runs) {
  if (runs.size() <= words_in_batch / longest_run) return;
  std::scoped_lock lock(mutex_);
  runs_.insert(runs_.end(), runs.begin(), runs.end());
  move_batch(runs_, runs);
  is_empty_ = runs_.empty();
}

bool CardBacklog::take(std::vector<CardRun>& runs) {
  if (is_empty_) return false;
  std::scoped_lock lock(mutex_);
  move_batch(runs_, runs);
  is_empty_ = runs_.empty();
  return !runs.empty();
}

}  // namespace carafe::heap
