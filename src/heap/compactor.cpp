#include "heap/compactor.h"

#include "heap/marker.h"

namespace carafe::heap {
namespace {

class Compactor {
 public:
  Compactor(Spaces& spaces, const Bitmap& live)
      : spaces_(spaces),
        regions_(spaces.regions),
        live_(live),
        end_(first_word_of(regions_.end())),
        first_moved_(end_),
        plans_(end_ / card_words),
        contents_(regions_.end(), Content::nothing) {}

  void run() {
    plan();
    RootsTo roots([&](Ref<Object>& slot) { slot = object_at(new_place(slot.bits())); });
    spaces_.visit_roots(roots);
    RootsTo weak_roots(
        [&](Ref<Object>& slot) { slot = live_.contains(slot.bits()) ? object_at(new_place(slot.bits())) : nullptr; });
    spaces_.host.visit_weak_roots(weak_roots, Scope::full);
    spaces_.cards.reset(regions_);
    for_each_marked(live_, end_, [&](Word object, size_t size) { move(object, size); });
    reassign_regions();
  }

 private:
  // For the objects that start on one card.
  struct CardPlan {
    static constexpr uint32_t pinned = UINT32_MAX;

    HeapReference base;
    uint32_t growth;  // An index into growths_, or `pinned` if none of the objects moves.
  };

  enum class Content : uint8_t { nothing, objects, hashes_by_place };

  int live_words_before(Word object) const {
    return std::popcount(live_.group_of(object) & Bitmap::bits_below(object));
  }

  void plan() {
    for (Word pinned : spaces_.pins) plans_[pinned / card_words].growth = CardPlan::pinned;
    const CardPlan* previous = nullptr;
    for_each_marked(live_, end_, [&](Word object, size_t size) {
      CardPlan& plan = plans_[object / card_words];
      if (plan.growth == CardPlan::pinned) top_ = object;
      if (std::exchange(previous, &plan) != &plan) plan.base = top_ - live_words_before(object);
      if (top_ != object) {
        first_moved_ = std::min(first_moved_, object);
        if (grows_when_moved(object_at(object)->header)) plan_growth(plan, object);
      }
      top_ += words_in(size);
    });
  }

  void plan_growth(CardPlan& plan, Word object) {
    if (plan.growth == 0) {
      plan.growth = growths_.size();
      growths_.push_back(0);
    }
    growths_[plan.growth] |= Bitmap::bit_of(object);
    top_++;
  }

  Word new_place(Word object) const {
    if (object < first_moved_) return object;
    CardPlan plan = plans_[object / card_words];
    Word place = plan.base + live_words_before(object);
    if (plan.growth == 0) [[likely]]
      return place;
    if (plan.growth == CardPlan::pinned) return object;
    return place + std::popcount(growths_[plan.growth] & Bitmap::bits_below(object));
  }

  void move(Word object, size_t size) {
    Ref<Object> original = object_at(object);
    for_each_run_and_referent(original, spaces_.references.layout().referent,
                              [&](HeapReference* slot, HeapReference* end) {
                                for (; slot < end; slot++) *slot = new_place(*slot);
                              });
    Word place = new_place(object);
    bool is_hashed_by_place = grows_when_moved(original->header);
    if (place != object) {
      std::memmove(object_at(place).address(), original.address(), size);
      if (is_hashed_by_place) {
        store_hash_after_move(regions_, object, object_at(place));
        size += object_alignment;
      }
    } else if (is_hashed_by_place) {
      contents_[region_of(place)] = Content::hashes_by_place;
    }
    spaces_.cards.add_object(place, size);
    for (size_t region = region_of(place); region <= region_of(place + words_in(size) - 1); region++) {
      contents_[region] = std::max(contents_[region], Content::objects);
    }
  }

  void reassign_regions() {
    for (size_t region = Regions::first; region < contents_.size(); region++) {
      regions_.set_kind(region, contents_[region] == Content::nothing ? RegionKind::free : RegionKind::old);
      // Or else an object would get the hash of the one that had its place before.
      if (contents_[region] == Content::objects) regions_.renew_salt(region);
    }
    spaces_.eden = spaces_.survivor = {};
    spaces_.old = {.top = object_at(top_).address(), .end = object_at(align_up(top_, region_words)).address()};
  }

  Spaces& spaces_;
  Regions& regions_;
  const Bitmap& live_;
  const Word end_;
  Word first_moved_;
  Word top_ = first_word_of(Regions::first);  // Where the objects planned so far end.
  SideTable<CardPlan> plans_;
  std::vector<uint64_t> growths_{0};  // For a card, the starts of the objects that grow.
  std::vector<Content> contents_;     // Of each region, afterwards.
};

}  // namespace

void compact_heap(Spaces& spaces, const Bitmap& live) { Compactor(spaces, live).run(); }

}  // namespace carafe::heap
