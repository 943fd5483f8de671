#include "heap/verifier.h"

#include "heap/card_table.h"
#include "heap/work_list.h"

namespace carafe::heap {
namespace {

class Verifier {
 public:
  Verifier(Spaces& spaces, Rank remembered, const char* moment)
      : spaces_(spaces),
        regions_(spaces.regions),
        remembered_(remembered),
        moment_(moment),
        seen_(regions_.limit_word()) {}

  void run() {
    RootsTo roots([&](Ref<Object>& slot) {
      if (const char* fault = reach(slot.bits())) {
        fatal("heap verification {}: the root at {} holds {:#x}, which {}", moment_, static_cast<void*>(&slot),
              slot.bits(), fault);
      }
    });
    spaces_.visit_roots(roots);
    spaces_.host.visit_weak_roots(roots, Scope::full);
    work_.join();
    for (Task task; work_.pop(task) || (work_.refill() && work_.pop(task));) {
      Ref<Object> holder = object_at(task.object);
      const Class& type = holder->type();
      with_stored_type([&]<typename Stored>(Stored) {
        work_.scan<Stored>(task, type, [&](Stored* slot) { check_slot(holder, ReferenceSlot(slot)); });
      });
      if (type.kind == ClassKind::reference) check_slot(holder, spaces_.references.referent_of(holder));
    }
  }

 private:
  void check_slot(Ref<Object> holder, ReferenceSlot slot) {
    const char* fault = reach(slot.load().bits());
    if (!fault) fault = check_card(regions_.rank_at(holder.bits()), slot);
    if (!fault) return;
    fatal("heap verification {}: offset {} of the {} at {:#x} holds {:#x}, which {}", moment_,
          slot.as<char>() - holder.address(), holder->type().name, holder.bits(), slot.load().bits(), fault);
  }

  // Each of these returns what is wrong, if anything.
  const char* reach(Word object) {
    if (object == 0) return nullptr;
    if (object >= regions_.limit_word()) return "lies outside the heap";
    if (seen_.contains(object)) return nullptr;
    if (const char* fault = check_object(object)) return fault;
    seen_.add(object);
    work_.push(object);
    return nullptr;
  }

  const char* check_card(Rank own, ReferenceSlot slot) const {
    Rank rank = regions_.rank_at(slot.load().bits());
    if (rank == no_rank || rank > remembered_ || (own != no_rank && own <= rank)) return nullptr;
    Rank card = card_of(word_at(slot.as<char>()));
    if (card != no_rank && card <= rank) return nullptr;
    return rank == young_rank ? "is young, though the slot is old and its card is clean"
                              : "will be evacuated before the slot's card is due";
  }

  const char* check_object(Word object) const {
    RegionKind kind = regions_.kind_at(object);
    if (kind == RegionKind::free) return "lies in a free region";
    if (kind == RegionKind::humongous_tail || (kind == RegionKind::humongous && object % region_words != 0)) {
      return "lies inside a humongous object";
    }
    if ((kind == RegionKind::old) != spaces_.old.starts().contains(object)) return "is not the start of an object";
    Ref<Object> reached = object_at(object);
    if ((reached->header & (header::forwarded | header::stayed)) != 0) return "has moved, or is not an object";
    if (!class_table()[reached->class_index()]) return "has no class";
    Word last = object + words_in(object_size(reached)) - 1;
    if (last >= regions_.limit_word() || regions_.kind_at(last) == RegionKind::free) return "ends in free memory";
    return nullptr;
  }

  Spaces& spaces_;
  const Regions& regions_;
  Rank remembered_;
  const char* moment_;
  Bitmap seen_;
  WorkPool pool_{regions_};
  WorkList work_{pool_};
};

}  // namespace

void verify_heap(Spaces& spaces, Rank remembered, const char* moment) { Verifier(spaces, remembered, moment).run(); }

}  // namespace carafe::heap
