#include "heap/compactor.h"

namespace carafe::heap {

class Compactor {
 public:
  Compactor(Spaces& spaces, Extents& extents, size_t workers)
      : spaces_(spaces),
        regions_(spaces.regions),
        live_(spaces.old.marks()),
        cards_(extents.cards_),
        growing_(extents.growing_),
        workers_(workers),
        end_region_(regions_.end()),
        end_(first_word_of(end_region_)),
        first_moved_(end_),
        progress_(end_region_) {}

  void run() {
    for (Word pinned : spaces_.pins) cards_[pinned / card_words].is_pinned = true;
    for (Word card = first_word_of(Regions::first()); card < end_; card += card_words) plan(card);

    RootsTo roots([&](Ref<Object>& slot) { slot = object_at(new_place(slot.bits())); });
    spaces_.visit_roots(roots);
    RootsTo weak_roots(
        [&](Ref<Object>& slot) { slot = live_.contains(slot.bits()) ? object_at(new_place(slot.bits())) : nullptr; });
    spaces_.host.visit_weak_roots(weak_roots, Scope::full);

    clean_all_cards(regions_);
    Shares shares;
    spaces_.workers.run(workers_, [&](size_t) {
      size_t vacated = Regions::first();
      while (Shares::Range share = shares.take(1, end_region_ - Regions::first())) {
        compact_region(Regions::first() + share.from, vacated);
      }
    });
    live_.clear();
    reassign_regions();
  }

 private:
  using Card = Extents::Card;

  // A larger object may cross the boundary of a region. That wastes no memory, but keeps both from being evacuated.
  static constexpr size_t largest_uncut_words = words_in(4 * kib);

  struct Progress {
    std::atomic<bool> is_vacated;
    // Of the region afterwards.
    std::atomic<bool> has_objects;
    bool keeps_hashes;  // Of objects that stay where they are.
  };

  static int words_before(const Card& card, Word object) {
    return std::popcount(card.words & Bitmap::bits_below(object));
  }

  void plan(Word first_word) {
    Card& card = cards_[first_word / card_words];
    uint64_t starts = live_.group_of(first_word);
    if (starts == 0) {
      top_ += std::popcount(card.words);
      return;
    }
    if (card.is_pinned) {
      top_ = first_word + std::bit_width(card.words);
      return;
    }
    Word first = first_word + std::countr_zero(starts);
    Word last = first_word + std::bit_width(starts) - 1;
    card.base = top_;
    keep_within_region(card, first, last);
    top_ = card.base + std::popcount(card.words) + plan_growth(card, first_word);
    if (card.base + words_before(card, last) != last || card.has_growth) first_moved_ = std::min(first_moved_, first);
  }

  // Moves the card's objects to the start of the next region, if a small one would cross into that.
  void keep_within_region(Card& card, Word first, Word last) const {
    Word start = card.base + words_before(card, first);
    Word boundary = align_down(start, region_words) + region_words;
    if (boundary > first || start + (2 * card_words) + largest_uncut_words < boundary) return;
    size_t last_words = end_of(last) - last;
    Word end = card.base + words_before(card, last) + last_words + std::popcount(growing_.group_of(first));
    if (end > boundary && last_words <= largest_uncut_words) card.base += boundary - start;
  }

  // Returns by how many words the card's objects grow.
  int plan_growth(Card& card, Word first_word) {
    int growth = 0;
    growing_.for_each_in(first_word, first_word + card_words, [&](Word object) {
      if (card.base + words_before(card, object) + growth == object) {
        growing_.remove(object);
      } else {
        growth++;
      }
    });
    card.has_growth = growth != 0;
    return growth;
  }

  Word new_place(Word object) const {
    if (object < first_moved_) return object;
    const Card& card = cards_[object / card_words];
    Word place = card.base + words_before(card, object);
    if (!card.has_growth && !card.is_pinned) [[likely]]
      return place;
    return card.is_pinned ? object : place + std::popcount(growing_.group_of(object) & Bitmap::bits_below(object));
  }

  // All regions below `vacated` are known to be done.
  void compact_region(size_t region, size_t& vacated) {
    Word from = first_word_of(region);
    Word to = first_word_of(region + 1);
    Word last = 0;
    with_stored_type([&]<typename Stored>(Stored) {
      live_.for_each_in(from, to, [&](Word object) { update_slots<Stored>(last = object); });
    });
    if (last != 0) {
      size_t highest_target = region_of(new_place(last) + (end_of(last) - last));
      for (; vacated < std::min(highest_target + 1, region); vacated++) {
        for (int attempt = 0; !progress_[vacated].is_vacated; attempt++) back_off(attempt);
      }
      // The objects keep their order, so only the first and the last card that they move to can have others' too.
      size_t first_card = new_place(live_.first_in(from, to)) / card_words;
      size_t last_card = new_place(last) / card_words;
      live_.for_each_in(from, to, [&](Word object) {
        Word place = new_place(object);
        move(object, place, workers_ > 1 && (place / card_words == first_card || place / card_words == last_card));
      });
    }
    progress_[region].is_vacated = true;
  }

  template <typename Stored>
  void update_slots(Word object) const {
    for_each_run_and_referent<Stored>(object_at(object), spaces_.references.layout.referent,
                                      [&](Stored* slot, Stored* end) {
                                        for (; slot < end; slot++) {
                                          if (*slot >= first_moved_) *slot = new_place(*slot);
                                        }
                                      });
  }

  void move(Word object, Word place, bool shares_card) {
    Ref<Object> original = object_at(object);
    size_t size = object_size(original);
    bool has_waiting_hash = grows_when_moved(original->header);
    if (place != object) {
      std::memmove(object_at(place).address(), original.address(), size);
      if (has_waiting_hash) {
        store_hash_after_move(regions_, object, object_at(place));
        size += object_alignment;
      }
    } else if (has_waiting_hash) {
      progress_[region_of(place)].keeps_hashes = true;
    }
    spaces_.old.add_object(place, size, shares_card);
    for (size_t region = region_of(place); region <= region_of(place + words_in(size) - 1); region++) {
      // Writing it again would take its cache line from the other workers.
      if (!progress_[region].has_objects) progress_[region].has_objects = true;
    }
  }

  void reassign_regions() {
    for (size_t region = Regions::first(); region < end_region_; region++) {
      const Progress& progress = progress_[region];
      regions_.set_kind(region, progress.has_objects ? RegionKind::old : RegionKind::free);
      if (!progress.keeps_hashes) regions_.hashes(region).clear();
    }
    spaces_.eden = {};
    spaces_.survivor_size = 0;
    spaces_.old.reset_buffers(
        {.top = object_at(top_).address(), .end = object_at(align_up(top_, region_words)).address()});
  }

  Spaces& spaces_;
  Regions& regions_;
  Bitmap& live_;
  SideTable<Card>& cards_;
  Bitmap& growing_;
  const size_t workers_;
  const size_t end_region_;
  const Word end_;
  Word first_moved_;
  Word top_ = first_word_of(Regions::first());  // Where the words planned so far end.
  SideTable<Progress> progress_;
};

void compact_heap(Spaces& spaces, Extents& extents, size_t workers) { Compactor(spaces, extents, workers).run(); }

}  // namespace carafe::heap
