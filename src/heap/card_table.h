// The remembered sets of all collectors: one byte for each card of 512 bytes.
//
// The card of an old slot holds the lowest rank among the regions that its slots refer to, or a lower one, which is
// harmless. The barrier writes the rank of young regions, the lowest of all. A collection scans the cards up to the
// rank that it evacuates, and gives each the rank that is due next.
#pragma once

#include "heap/barrier.h"
#include "heap/old_space.h"

namespace carafe::heap {

inline constexpr size_t card_words = words_in(size_t{1} << card_shift);
static_assert(card_words == Bitmap::group_size);
static_assert(dirty_card == young_rank);

inline Rank& card_of(Word word) { return card_table[word / card_words]; }

inline void dirty_card_of(void* slot) {
  DirectEmitter emit;
  after_store(emit, ReferenceSlot(slot));
}

inline void dirty_cards(const void* start, size_t size) {
  std::fill(&card_of(word_at(start)), &card_of(word_at(static_cast<const char*>(start) + size - 1)) + 1, dirty_card);
}

// The slot refers to an old region of that rank. The barrier and other workers may write the card meanwhile.
void remember(const void* slot, Rank rank);

inline void clean_cards(size_t region) { std::memset(&card_of(first_word_of(region)), 0, region_words / card_words); }
void clean_all_cards(const Regions& regions);

// Adjacent cards of one region.
struct CardRun {
  Word from;
  size_t words;
};

// Cleans the region's cards that are due at `rank`, and appends them to `runs`.
void take_cards(size_t region, Rank rank, std::vector<CardRun>& runs);

// The runs that workers have taken and not yet scanned. One array may have most of them, so any worker may scan any.
class CardBacklog {
 public:
  // Leaves only a batch in `runs`.
  void give_excess(std::vector<CardRun>& runs);
  // Moves a batch to the empty `runs`, and returns false if there is none.
  bool take(std::vector<CardRun>& runs);

 private:
  std::mutex mutex_;
  std::vector<CardRun> runs_;
  std::atomic<bool> is_empty_ = true;
};

inline void prefetch(const OldSpace& old, CardRun run) {
  constexpr size_t line_words = 8;
  old.starts().prefetch(run.from);
  for (Word word = run.from - line_words; word < run.from + card_words; word += line_words) {
    __builtin_prefetch(object_at(word).address());
  }
}

// Calls `visit` with each slot on the cards, referents included, however large the objects are.
template <typename Stored, typename Visit>
[[gnu::always_inline]] inline void scan_cards(const OldSpace& old, CardRun run, uint32_t referent_offset,
                                              Visit&& visit) {
  Word from = run.from;
  Word to = from + run.words;
  auto* low = reinterpret_cast<Stored*>(object_at(from).address());
  auto* high = reinterpret_cast<Stored*>(object_at(to).address());
  auto scan_object = [&](Word object) __attribute__((always_inline)) {
    for_each_run_and_referent<Stored>(object_at(object), referent_offset,
                                      [&](Stored* begin, Stored* end) __attribute__((always_inline)) {
                                        Stored* stop = std::min(end, high);
                                        for (Stored* slot = std::max(begin, low); slot < stop; slot++) visit(slot);
                                      });
  };
  Word before = old.reaching_into(region_of(from));
  if (before == 0 || end_of(before) <= from) before = old.starts().last_in(align_down(from, region_words), from);
  if (before != 0) scan_object(before);
  old.starts().for_each_in(from, to, scan_object);
}

}  // namespace carafe::heap
