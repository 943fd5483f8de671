// Shows the objects of the heap to tools.
//
// Old objects are found in the bitmap of starts. A young region has objects end to end up to its filled size, apart
// from what threads left of their zeroed buffers. No dead object that is still there has lost its class: a marking
// starts with no young instances, and takes the dead old ones out of the bitmap.
#include "heap/heap.h"

namespace carafe::heap {
namespace {

using Visit = FunctionRef<void(Ref<Object>)>;

void walk_young_objects(Word from, Word to, Visit visit) {
  for (Word word = from; word < to;) {
    uint32_t header = object_at(word)->header;
    // Poison reads as forwarded.
    if (header == 0 || (header & header::forwarded) != 0) {
      word++;
    } else {
      visit(object_at(std::exchange(word, end_of(word))));
    }
  }
}

void walk_all_objects(Spaces& spaces, Visit visit) {
  spaces.regions.note_filling(spaces.eden);
  for (size_t region = Regions::first(); region < spaces.regions.end(); region++) {
    Word from = first_word_of(region);
    switch (spaces.regions.kind(region)) {
      case RegionKind::old:
        spaces.old.starts().for_each_in(from, from + region_words, [&](Word object) { visit(object_at(object)); });
        break;
      case RegionKind::eden:
      case RegionKind::survivor: walk_young_objects(from, spaces.regions.filled_to(region), visit); break;
      case RegionKind::humongous: visit(object_at(from)); break;
      default: break;
    }
  }
}

}  // namespace

void Heap::show_to_listener(Listener::Moment moment, Cause cause) {
  if (!listener_ || cause == Cause::inspection) return;
  listener_->full_collection(moment, [&](Visit visit) { walk_all_objects(spaces_, visit); });
}

// Telling the living from the dead takes the marks, so a concurrent cycle has to start again.
void Heap::for_each_object(ThreadContext& thread, Visit visit, bool with_dead) {
  in_pause(&thread, [&] {
    if (with_dead) return walk_all_objects(spaces_, visit);
    collector_.cycle().abandon();
    Marking(spaces_, {}).trace(collector_.full_workers());
    Bitmap& marks = spaces_.old.marks();
    marks.for_each_in(first_word_of(Regions::first()), first_word_of(spaces_.regions.end()),
                      [&](Word object) { visit(object_at(object)); });
    marks.clear();
  });
}

}  // namespace carafe::heap
