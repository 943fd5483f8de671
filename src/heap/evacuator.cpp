#include "heap/evacuator.h"

namespace carafe::heap {
namespace {

constexpr uint32_t one_year = 1 << header::age_shift;
constexpr int forwarding_shift = 8;

uint32_t age_of(uint32_t header) { return (header & header::age_mask) >> header::age_shift; }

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

class Evacuator final : public Tracer {
 public:
  Evacuator(Spaces& spaces, const Tenuring& tenuring)
      : spaces_(spaces), regions_(spaces.regions), tenuring_(tenuring) {}

  Evacuation run() {
    condemn_young();
    spaces_.references.start_discovery(References::keep_soft);
    for (Word pinned : spaces_.pins) {
      if (regions_.kind_at(pinned) == RegionKind::condemned && !has_reached(pinned)) stay(pinned);
    }
    RootsTo roots([&](Ref<Object>& slot) {
      if (is_condemned(slot.bits())) slot = object_at(evacuate(slot.bits()));
    });
    spaces_.visit_roots(roots);
    drain();
    trace_dirty_cards();
    spaces_.references.process(*this);
    RootsTo weak_roots([&](Ref<Object>& slot) {
      if (is_condemned(slot.bits())) slot = has_reached(slot.bits()) ? object_at(evacuate(slot.bits())) : nullptr;
    });
    spaces_.host.visit_weak_roots(weak_roots, Scope::young);
    free_condemned();
    return result_;
  }

  bool has_reached(Word object) override {
    return !is_condemned(object) || (object_at(object)->header & (header::forwarded | header::stayed)) != 0;
  }

  void trace(HeapReference* slot) override { update(slot); }

  void drain() override {
    do {
      scan_copies();
    } while (update_oldest_waiting());
  }

 private:
  void scan_copies() {
    WorkList& work = spaces_.work;
    for (WorkList::Task task; work.pop(task);) {
      Ref<Object> object = object_at(task.object);
      const Class& type = object->type();
      work.scan(task, type, [&](HeapReference* slot) __attribute__((always_inline)) { update_soon(slot); });
      if (type.kind == ClassKind::reference) [[unlikely]]
        spaces_.references.discover(object, *this);
    }
  }

  bool is_condemned(Word object) const { return regions_.kind_at(object) >= RegionKind::condemned; }

  void condemn_young() {
    for (size_t region = Regions::first; region < regions_.end(); region++) {
      RegionKind kind = regions_.kind(region);
      if (kind == RegionKind::old) {
        old_regions_.push_back(region);
      } else if (kind == RegionKind::humongous) {
        regions_.set_kind(region, RegionKind::condemned_humongous);
      } else if (kind >= RegionKind::eden) {
        regions_.set_kind(region, RegionKind::condemned);
      }
    }
    spaces_.eden = spaces_.survivor = {};
  }

  // An old Reference may itself be dead, so it must not become pending: its referent counts as strong.
  void trace_dirty_cards() {
    for (size_t region : old_regions_) {
      spaces_.cards.scan(region, spaces_.references.layout().referent,
                         [&](HeapReference* slot) __attribute__((always_inline)) { update_soon(slot); });
      drain();
    }
  }

  // Most of a collection is waiting for the headers of objects, so a slot waits its turn while its object is fetched.
  [[gnu::always_inline]] void update_soon(HeapReference* slot) {
    if (!regions_.is_young(*slot)) return;
    __builtin_prefetch(object_at(*slot).address(), 1);
    waiting_[waiting_end_++ % waiting_.size()] = slot;
    if (waiting_end_ - waiting_start_ == waiting_.size()) update_oldest_waiting();
  }

  [[gnu::always_inline]] bool update_oldest_waiting() {
    if (waiting_start_ == waiting_end_) return false;
    update(waiting_[waiting_start_++ % waiting_.size()]);
    return true;
  }

  [[gnu::always_inline]] void update(HeapReference* slot) {
    Word object = *slot;
    RegionKind kind = regions_.kind_at(object);
    if (kind < RegionKind::eden) return;
    if (kind >= RegionKind::condemned) {
      object = evacuate(object);
      *slot = object;
      kind = regions_.kind_at(object);
    }
    // The card of a young slot is never read, and dirtying it costs less than asking.
    if (kind == RegionKind::survivor || kind == RegionKind::humongous) dirty_card_of(slot);
  }

  // Returns the place that a condemned object has from now on.
  [[gnu::always_inline]] Word evacuate(Word object) {
    const char* from = object_at(object).address();
    auto first_word = load_unaligned<uint64_t>(from);
    if ((first_word & header::forwarded) != 0) return first_word >> forwarding_shift;
    auto header = static_cast<uint32_t>(first_word);
    const Class& type = class_at(header >> header::class_shift);
    size_t size = object_size(header, data_size_of(type, first_word >> 32));
    if (size > humongous_size || (header & header::stayed) != 0 || grows_when_moved(header)) [[unlikely]] {
      return evacuate_unusual(object, size);
    }
    return copy(object, first_word, type, size, size);
  }

  [[gnu::noinline]] Word evacuate_unusual(Word object, size_t size) {
    Ref<Object> original = object_at(object);
    if (regions_.kind_at(object) == RegionKind::condemned_humongous) return keep_humongous(object, size);
    if ((original->header & header::stayed) != 0) return object;
    bool grows = grows_when_moved(original->header);
    auto first_word = load_unaligned<uint64_t>(original.address());
    Word place = copy(object, first_word, original->type(), size, grows ? size + object_alignment : size);
    if (grows && place != object) store_hash_after_move(regions_, object, object_at(place));
    return place;
  }

  [[gnu::always_inline]] Word copy(Word object, uint64_t first_word, const Class& type, size_t size, size_t new_size) {
    uint32_t age = age_of(first_word);
    char* to = nullptr;
    if (age < tenuring_.threshold && (spaces_.survivor.room() >= new_size || claim_survivor_region())) {
      to = spaces_.survivor.take(new_size);
      result_.bytes_by_age[age + 1] += new_size;
      first_word += one_year;
    } else if (spaces_.old.room() >= new_size || claim_old_region()) {
      to = spaces_.old.take(new_size);
      spaces_.cards.add_object(word_at(to), new_size);
    } else {
      result_.ran_out_of_room = true;
      return stay(object);
    }
    char* from = object_at(object).address();
    copy_after_first_word(to, from, size);
    store_unaligned(to, first_word);
    Word place = word_at(to);
    store_unaligned(from, (uint64_t{place} << forwarding_shift) | header::forwarded);
    if (has_references(type)) spaces_.work.push(place);
    return place;
  }

  bool claim_survivor_region() {
    return regions_.count(RegionKind::survivor) < tenuring_.survivor_regions &&
           claim(spaces_.survivor, RegionKind::survivor);
  }

  bool claim_old_region() { return claim(spaces_.old, RegionKind::old); }

  [[gnu::noinline]] bool claim(BumpSpace& space, RegionKind kind) {
    size_t region = regions_.claim(kind);
    if (region == Regions::none) return false;
    CardTable::clean(region);
    space = BumpSpace::of(region);
    return true;
  }

  [[gnu::noinline]] Word stay(Word object) {
    object_at(object)->header |= header::stayed;
    spaces_.cards.add_object(object, object_size(object_at(object)));
    spaces_.work.push(object);
    has_stayers_ = true;
    return object;
  }

  // An object with references is promoted at once: from then on only its dirty cards are scanned.
  Word keep_humongous(Word object, size_t size) {
    Ref<Object> kept = object_at(object);
    size_t head = region_of(object);
    if (!has_references(kept->type()) && age_of(kept->header) < tenuring_.max_threshold) {
      kept->header += one_year;
      regions_.set_kind(head, RegionKind::humongous);
      return object;
    }
    regions_.set_humongous_kind(head, RegionKind::old);
    for (size_t i = 0; i < regions_for(size); i++) CardTable::clean(head + i);
    spaces_.cards.add_object(object, size);
    spaces_.work.push(object);
    return object;
  }

  void free_condemned() {
    for (size_t region = Regions::first; region < regions_.end(); region++) {
      if (regions_.kind(region) == RegionKind::condemned_humongous) {
        regions_.set_humongous_kind(region, RegionKind::free);
      } else if (regions_.kind(region) == RegionKind::condemned) {
        regions_.set_kind(region, has_stayers_ && release_stayers(region) ? RegionKind::old : RegionKind::free);
      }
    }
  }

  // Returns whether the region has any.
  bool release_stayers(size_t region) const {
    bool found = false;
    spaces_.cards.for_each_object(region, [&](Word object) {
      object_at(object)->header &= ~header::stayed;
      found = true;
    });
    return found;
  }

  Spaces& spaces_;
  Regions& regions_;
  const Tenuring tenuring_;
  std::vector<uint32_t> old_regions_;  // From before this collection.
  std::array<HeapReference*, 8> waiting_{};
  size_t waiting_start_ = 0;
  size_t waiting_end_ = 0;
  Evacuation result_;
  bool has_stayers_ = false;
};

}  // namespace

Evacuation evacuate_young(Spaces& spaces, const Tenuring& tenuring) { return Evacuator(spaces, tenuring).run(); }

}  // namespace carafe::heap
