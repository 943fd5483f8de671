#include "heap/candidates.h"

#include "heap/card_table.h"

namespace carafe::heap {
namespace {

// Copying more gains too little.
constexpr size_t most_live = region_size / 100 * 85;

}  // namespace

bool Candidates::can_evacuate(size_t region) const {
  const OldSpace& old = spaces_.old;
  return spaces_.regions.kind(region) == RegionKind::old && old.live_size(region) <= most_live &&
         old.reaching_into(region) == 0 && old.reaching_into(region + 1) == 0;
}

void Candidates::choose(size_t wanted, size_t least) {
  const OldSpace& old = spaces_.old;
  chosen_.clear();
  next_ = 0;
  if (wanted < least) return;
  for (size_t region = Regions::first(); region < spaces_.regions.end(); region++) {
    if (can_evacuate(region)) chosen_.push_back(region);
  }
  std::sort(chosen_.begin(), chosen_.end(), [&](size_t left, size_t right) {
    return std::pair(old.live_size(left), right) < std::pair(old.live_size(right), left);
  });
  size_t count = 0;
  size_t garbage = 0;
  for (; count < chosen_.size() && garbage < wanted; count++) garbage += region_size - old.live_size(chosen_[count]);
  chosen_.resize(garbage >= least ? count : 0);
  assign_ranks();
}

// All ranks take about the same time to evacuate.
void Candidates::assign_ranks() {
  auto cost_of = [&](size_t region) { return spaces_.old.live_size(region) + (region_size / 64); };
  size_t total = 0;
  for (size_t region : chosen_) total += cost_of(region);
  size_t cost_of_rank = (total / (last_rank - young_rank)) + 1;
  size_t before = 0;
  for (size_t region : chosen_) {
    spaces_.regions.set_rank(region, young_rank + 1 + (before / cost_of_rank));
    before += cost_of(region);
  }
}

void Candidates::remember_slots_in(size_t region) const {
  const Regions& regions = spaces_.regions;
  // What is evacuated first finds the ranks of its slots then.
  Rank own = regions.rank(region) == no_rank ? condemned_old_rank : regions.rank(region);
  CardRun whole{.from = first_word_of(region), .words = region_words};
  with_stored_type([&]<typename Stored>(Stored) {
    scan_cards<Stored>(spaces_.old, whole, spaces_.references.layout.referent, [&](const Stored* slot) {
      Rank rank = regions.rank_at(__atomic_load_n(slot, __ATOMIC_RELAXED));
      if (rank > young_rank && rank < own) remember(slot, rank);
    });
  });
}

Candidates::Batch Candidates::take(size_t live_size, size_t garbage, size_t room) {
  Batch batch;
  for (; !is_empty(); next_++) {
    Rank rank = spaces_.regions.rank(chosen_[next_]);
    size_t live = spaces_.old.live_size(chosen_[next_]);
    bool has_enough = batch.live_size >= live_size && (batch.regions * region_size) - batch.live_size >= garbage;
    if (rank != batch.rank && batch.regions > 0 && (has_enough || batch.live_size + live > room)) break;
    batch = {.rank = rank, .regions = batch.regions + 1, .live_size = batch.live_size + live};
  }
  return batch;
}

void Candidates::abandon() {
  for (; !is_empty(); next_++) spaces_.regions.set_rank(chosen_[next_], no_rank);
}

}  // namespace carafe::heap
