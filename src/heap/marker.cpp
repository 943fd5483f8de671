#include "heap/marker.h"

namespace carafe::heap {
namespace {

class Marker final : public Tracer, public RootVisitor {
 public:
  Marker(Spaces& spaces, Bitmap& live) : spaces_(spaces), live_(live) {}

  // Reads nothing of the object, whose other words are marked when it is scanned and has reached the cache.
  void mark(Word object) {
    if (object == 0 || live_.contains(object)) return;
    live_.add(object);
    __builtin_prefetch(object_at(object).address());
    spaces_.work.push(object);
  }

  bool has_reached(Word object) override { return live_.contains(object); }
  void visit(Ref<Object>& slot) override { mark(slot.bits()); }
  void trace(HeapReference* slot) override { mark(*slot); }

  void drain() override {
    WorkList& work = spaces_.work;
    for (WorkList::Task task; work.pop(task);) {
      Ref<Object> object = object_at(task.object);
      const Class& type = object->type();
      if (task.first_element == 0) live_.add_range(task.object, task.object + words_in(object_size(object)));
      work.scan(task, type, [&](HeapReference* slot) { mark(*slot); });
      if (type.kind == ClassKind::reference) [[unlikely]]
        spaces_.references.discover(object, *this);
      if (type.keeps_classes_alive) spaces_.host.visit_classes_kept_by(object, *this);
    }
  }

 private:
  Spaces& spaces_;
  Bitmap& live_;
};

}  // namespace

void mark_heap(Spaces& spaces, Bitmap& live) {
  Marker marker(spaces, live);
  for (Word pinned : spaces.pins) marker.mark(pinned);
  marker(spaces.references.pending());
  spaces.host.visit_marking_roots(marker);
  marker.drain();
  spaces.references.process(marker);
}

}  // namespace carafe::heap
