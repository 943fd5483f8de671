#include "heap/evacuator.h"

#include <numeric>

#include "heap/card_table.h"
#include "heap/work_list.h"

namespace carafe::heap {
namespace {

constexpr uint32_t one_year = 1 << header::age_shift;
constexpr int forwarding_shift = 8;
constexpr size_t copy_prefetch_distance = 256;

uint32_t age_of(uint32_t header) { return (header & header::age_mask) >> header::age_shift; }

uint64_t* first_word_at(Word object) { return reinterpret_cast<uint64_t*>(object_at(object).address()); }

// Most objects are a few words, for which a call to memcpy costs more than the copy.
[[gnu::always_inline]] inline void copy_after_first_word(char* to, const char* from, size_t size) {
  constexpr size_t word = sizeof(uint64_t);
  if (size > 12 * word) {
    std::memcpy(to, from, size);
    return;
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t done = word; done < size; done += word) store_unaligned(to + done, load_unaligned<uint64_t>(from + done));
}

// What the workers of one evacuation share.
struct Job {
  Job(Spaces& spaces, const EvacuationPlan& plan) : spaces(spaces), plan(plan) {}

  Scope scope() const { return plan.rank == young_rank ? Scope::young : Scope::full; }

  Spaces& spaces;
  const EvacuationPlan plan;
  WorkPool pool{spaces.regions};
  Discovery discovery{spaces.references, keep_soft};
  std::vector<uint32_t> old_regions;  // Those that stay, from before this collection.
  Shares old_region_shares;
  CardBacklog card_backlog;
};

// One worker.
template <typename Stored>
class alignas(64) Evacuator final : public Tracer {
 public:
  Evacuator(Job& job, size_t worker)
      : job_(job),
        old_(job.spaces.old),
        ranks_(job.spaces.regions.ranks()),
        buffer_(old_.buffer(worker)),
        work_(job.pool),
        threshold_(job.plan.tenuring.threshold),
        is_shared_(job.plan.workers > 1) {}

  // Before any other worker starts.
  void keep_pinned() {
    for (Word pinned : job_.spaces.pins) {
      bool is_humongous = job_.spaces.regions.kind_at(pinned) == RegionKind::condemned_humongous;
      if (!is_humongous && !has_reached(pinned)) stay(pinned, *first_word_at(pinned));
    }
  }

  void run(bool has_roots) {
    work_.join();
    RootsTo roots([&](Ref<Object>& slot) { slot = object_at(place_of(slot.bits())); });
    if (has_roots) job_.spaces.visit_roots(roots, job_.scope());
    trace_cards();
    finish();
  }

  void update_weak_roots() {
    RootsTo roots([&](Ref<Object>& slot) { slot = object_at(has_reached(slot.bits()) ? place_of(slot.bits()) : 0); });
    job_.spaces.host.visit_weak_roots(roots, job_.scope());
  }

  // After all workers have finished.
  void hand_in(Evacuation& total) {
    old_.hand_in(tally_);
    for (Word object : stayers_) {
      object_at(object)->header &= ~header::stayed;
      old_.add_object(object, object_size(object_at(object)));
      job_.spaces.regions.set_kind(region_of(object), RegionKind::old);
    }
    job_.spaces.regions.note_filling(survivor_);
    for (size_t age = 0; age <= header::max_age; age++) total.bytes_by_age[age] += result_.bytes_by_age[age];
    total.promoted_size += result_.promoted_size;
    total.lasting_size += result_.lasting_size;
    total.workers += result_.promoted_size != 0 || survivor_.top ? 1 : 0;
    total.ran_out_of_room |= result_.ran_out_of_room;
  }

  bool has_reached(Word object) override {
    return rank_at(object) < condemned_old_rank ||
           (object_at(object)->header & (header::forwarded | header::stayed)) != 0;
  }

  void trace(ReferenceSlot slot) override { update(slot.as<Stored>()); }

  void drain() override {
    work_.join();
    finish();
  }

 private:
  Rank rank_at(Word object) const { return __atomic_load_n(&ranks_[region_of(object)], __ATOMIC_RELAXED); }

  Word place_of(Word object) {
    Rank rank = rank_at(object);
    return rank >= condemned_old_rank ? evacuate(object, rank) : object;
  }

  void finish() {
    do {
      scan_copies();
    } while (work_.refill());
  }

  void scan_copies() {
    for (Task task;;) {
      if (!work_.pop(task)) {
        if (waiting_.is_empty()) return;
        update(waiting_.take());
        continue;
      }
      if (is_shared_) work_.share_if_wanted();
      Ref<Object> object = object_at(task.object);
      const Class& type = object->type();
      work_.scan<Stored>(task, type, [&](Stored* slot) __attribute__((always_inline)) { update_soon(slot); });
      if (type.kind == ClassKind::reference) [[unlikely]]
        job_.discovery.discover(object, *this);
    }
  }

  // An old Reference may itself be dead, so it must not become pending: its referent counts as strong.
  void trace_cards() {
    constexpr size_t prefetch_distance = 4;
    uint32_t referent = job_.spaces.references.layout.referent;
    for (std::vector<CardRun> runs; find_cards(runs); runs.clear()) {
      for (size_t i = 0, fetched = 0; i < runs.size(); i++) {
        for (; fetched < std::min(i + prefetch_distance + 1, runs.size()); fetched++) prefetch(old_, runs[fetched]);
        scan_cards<Stored>(old_, runs[i], referent, [&](Stored* slot) __attribute__((always_inline)) {
          if (rank_at(*slot) != no_rank) [[unlikely]]
            update_from_card(slot);
        });
      }
      scan_copies();
    }
  }

  // Returns false once all are taken.
  bool find_cards(std::vector<CardRun>& runs) {
    constexpr size_t regions_at_once = 16;
    if (job_.card_backlog.take(runs)) return true;
    Shares::Range share = job_.old_region_shares.take(regions_at_once, job_.old_regions.size());
    for (size_t i = share.from; i < share.to; i++) take_cards(job_.old_regions[i], job_.plan.rank, runs);
    // If another worker has marked one of these cards for an object that it promoted, the scan finds that object.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (is_shared_) job_.card_backlog.give_excess(runs);
    return static_cast<bool>(share);
  }

  [[gnu::noinline]] void update_from_card(Stored* slot) { update_soon(slot); }

  [[gnu::always_inline]] void update_soon(Stored* slot) {
    if (rank_at(*slot) == no_rank) return;
    waiting_.add(slot, *slot);
    if (waiting_.is_full()) update(waiting_.take());
  }

  // Two workers may update one slot, as a card can show an object that has just been promoted. They agree.
  [[gnu::always_inline]] void update(Stored* slot) {
    Word object = __atomic_load_n(slot, __ATOMIC_RELAXED);
    Rank rank = rank_at(object);
    if (rank >= condemned_old_rank) {
      object = evacuate(object, rank);
      *slot = object;
      rank = rank_at(object);
    }
    if (rank == young_rank) {
      // The card of a young slot is never read, and dirtying it costs less than asking.
      dirty_card_of(slot);
    } else if (rank != no_rank && rank <= last_rank) [[unlikely]] {
      remember(slot, rank);
    }
  }

  // Returns the place that a condemned object has from now on.
  [[gnu::always_inline]] Word evacuate(Word object, Rank rank) {
    uint64_t first_word = __atomic_load_n(first_word_at(object), __ATOMIC_ACQUIRE);
    if ((first_word & header::forwarded) != 0) return first_word >> forwarding_shift;
    auto header = static_cast<uint32_t>(first_word);
    const Class& type = class_at(header >> header::class_shift);
    size_t size = object_size(header, data_size_of(type, first_word >> 32));
    bool stays_young = rank == condemned_young_rank && age_of(header) < threshold_;
    if (size > humongous_size || (header & header::stayed) != 0 || grows_when_moved(header)) [[unlikely]] {
      return evacuate_unusual(object, first_word, size, stays_young);
    }
    return copy(object, first_word, type, size, false, stays_young);
  }

  [[gnu::noinline]] Word evacuate_unusual(Word object, uint64_t first_word, size_t size, bool stays_young) {
    auto header = static_cast<uint32_t>(first_word);
    RegionKind kind = job_.spaces.regions.kind_at(object);
    if (kind != RegionKind::condemned && kind != RegionKind::condemned_old) return keep_humongous(object, size);
    if ((header & header::stayed) != 0) return object;
    const Class& type = class_at(header >> header::class_shift);
    return copy(object, first_word, type, size, grows_when_moved(header), stays_young);
  }

  [[gnu::always_inline]] Word copy(Word object, uint64_t first_word, const Class& type, size_t size, bool grows,
                                   bool stays_young) {
    bool is_survivor = age_of(first_word) != 0 && rank_at(object) == condemned_young_rank;
    size_t new_size = grows ? size + object_alignment : size;
    stays_young = stays_young && (survivor_.room() >= new_size || claim_survivor_region());
    BumpSpace* space = stays_young ? &survivor_ : buffer_.with_room(old_, new_size);
    if (!space) [[unlikely]] {
      result_.ran_out_of_room = true;
      return stay(object, first_word);
    }
    char* to = space->top;
    Word place = word_at(to);
    copy_after_first_word(to, object_at(object).address(), size);
    store_unaligned(to, stays_young ? first_word + one_year : first_word);
    if (grows) store_hash_after_move(job_.spaces.regions, object, object_at(place));
    if (!replace_first_word(object, first_word, (uint64_t{place} << forwarding_shift) | header::forwarded)) {
      return place_given_by_other(object);
    }
    space->top = to + new_size;
    // The next exchange has to wait for the stores before it.
    __builtin_prefetch(to + new_size + copy_prefetch_distance, 1);
    result_.lasting_size += is_survivor ? new_size : 0;
    if (stays_young) {
      result_.bytes_by_age[age_of(first_word) + 1] += new_size;
    } else {
      result_.promoted_size += new_size;
      old_.add_promoted(place, new_size, tally_);
    }
    if (has_references(type)) work_.push(place);
    return place;
  }

  // Returns false if another worker was first.
  [[gnu::always_inline]] bool replace_first_word(Word object, uint64_t seen, uint64_t word) const {
    if (is_shared_) return std::atomic_ref(*first_word_at(object)).compare_exchange_strong(seen, word);
    *first_word_at(object) = word;
    return true;
  }

  static Word place_given_by_other(Word object) {
    uint64_t first_word = *first_word_at(object);
    return (first_word & header::forwarded) != 0 ? first_word >> forwarding_shift : object;
  }

  [[gnu::noinline]] bool claim_survivor_region() {
    BumpSpace fresh = old_.claim_region(RegionKind::survivor, job_.plan.tenuring.survivor_regions);
    if (fresh.room() == 0) {
      threshold_ = 0;
      return false;
    }
    job_.spaces.regions.note_filling(std::exchange(survivor_, fresh));
    return true;
  }

  [[gnu::noinline]] Word stay(Word object, uint64_t first_word) {
    if (!replace_first_word(object, first_word, first_word | header::stayed)) return place_given_by_other(object);
    stayers_.push_back(object);
    work_.push(object);
    return object;
  }

  // An object with references is promoted at once: from then on only its dirty cards are scanned.
  Word keep_humongous(Word object, size_t size) {
    Regions& regions = job_.spaces.regions;
    size_t head = region_of(object);
    std::scoped_lock lock(old_.mutex());
    if (regions.kind(head) != RegionKind::condemned_humongous) return object;
    Ref<Object> kept = object_at(object);
    if (!has_references(kept->type()) && age_of(kept->header) < job_.plan.tenuring.max_threshold) {
      kept->header += one_year;
      regions.set_kind(head, RegionKind::humongous);
      return object;
    }
    regions.set_humongous_kind(head, RegionKind::old);
    for (size_t i = 0; i < regions_for(size); i++) clean_cards(head + i);
    old_.add_object(object, size);
    work_.push(object);
    return object;
  }

  Job& job_;
  OldSpace& old_;
  const Rank* const ranks_;
  OldBuffer& buffer_;
  WorkList work_;
  uint32_t threshold_;  // Zero once the survivor space is full.
  const bool is_shared_;
  BumpSpace survivor_;
  OldSpace::Tally tally_;
  PrefetchQueue<Stored*> waiting_;
  std::vector<Word> stayers_;
  Evacuation result_;
};

void condemn(Job& job) {
  Regions& regions = job.spaces.regions;
  for (size_t region = Regions::first(); region < regions.end(); region++) {
    RegionKind kind = regions.kind(region);
    Rank rank = regions.rank(region);
    if (rank == young_rank) {
      regions.set_kind(region, kind == RegionKind::humongous ? RegionKind::condemned_humongous : RegionKind::condemned);
    } else if (rank != no_rank && rank <= job.plan.rank) {
      job.spaces.old.forget_objects_in(region);
      regions.set_kind(region, RegionKind::condemned_old);
    } else if (kind == RegionKind::old) {
      job.old_regions.push_back(region);
    }
  }
  job.spaces.eden = {};
}

void free_condemned(Regions& regions) {
  for (size_t region = Regions::first(); region < regions.end(); region++) {
    if (regions.kind(region) == RegionKind::condemned_humongous) {
      regions.set_humongous_kind(region, RegionKind::free);
    } else if (regions.rank(region) >= condemned_old_rank) {
      regions.set_kind(region, RegionKind::free);
    }
  }
}

template <typename Stored>
Evacuation run_evacuators(Job& job) {
  Spaces& spaces = job.spaces;
  const EvacuationPlan& plan = job.plan;
  std::vector<Evacuator<Stored>> evacuators;
  evacuators.reserve(plan.workers);
  for (size_t worker = 0; worker < plan.workers; worker++) evacuators.emplace_back(job, worker);

  evacuators[0].keep_pinned();
  spaces.workers.run(plan.workers, [&](size_t worker) { evacuators[worker].run(worker == 0); });
  job.discovery.process(evacuators[0]);
  evacuators[0].update_weak_roots();

  Evacuation result;
  for (Evacuator<Stored>& evacuator : evacuators) evacuator.hand_in(result);
  return result;
}

}  // namespace

Evacuation evacuate(Spaces& spaces, const EvacuationPlan& plan) {
  Job job(spaces, plan);
  condemn(job);
  Evacuation result = with_stored_type([&]<typename Stored>(Stored) { return run_evacuators<Stored>(job); });
  spaces.survivor_size = std::accumulate(result.bytes_by_age.begin(), result.bytes_by_age.end(), size_t{0});
  free_condemned(spaces.regions);
  return result;
}

}  // namespace carafe::heap
