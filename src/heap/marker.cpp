#include "heap/marker.h"

#include "heap/compactor.h"

namespace carafe::heap {

// One worker.
class Marking::Marker final : public Tracer, public RootVisitor {
 public:
  Marker(Marking& marking, bool has_company)
      : marking_(marking),
        spaces_(marking.spaces_),
        work_(marking.pool_),
        has_company_(has_company),
        shares_marks_(has_company || marking.options_.is_snapshot) {}
  Marker(const Marker&) = delete;
  ~Marker() { work_.flush(); }

  // Reads nothing of the object.
  [[gnu::always_inline]] void mark(Word object) {
    if (object != 0 && !marking_.is_ignored(object) && marking_.marks_.claim(object, shares_marks_)) work_.push(object);
  }

  // In a large heap, the marks are no more in the cache than the objects.
  [[gnu::always_inline]] void mark_soon(Word object) {
    if (object == 0) return;
    marking_.marks_.prefetch(object);
    unmarked_.add(object);
    if (unmarked_.is_full()) mark(unmarked_.take());
  }

  bool has_reached(Word object) override { return marking_.is_live(object); }
  void visit(Ref<Object>& slot) override { mark(slot.bits()); }
  void trace(ReferenceSlot slot) override { mark(slot.load().bits()); }
  void drain() override { run({}); }

  void run(const Interruption& interruption) {
    constexpr size_t tasks_between_checks = 256;
    auto scan_batch = [&]<typename Stored>(Stored) { return scan_some<Stored>(tasks_between_checks); };
    work_.join();
    while (with_stored_type(scan_batch) || work_.refill()) {
      if (!interruption.is_due()) continue;
      while (!unmarked_.is_empty()) mark(unmarked_.take());
      while (!waiting_.is_empty()) work_.push(waiting_.take());
      return work_.leave();
    }
  }

 private:
  // Returns false if it ran out of tasks.
  template <typename Stored>
  bool scan_some(size_t count) {
    for (; count > 0; count--) {
      if (has_company_) work_.share_if_wanted();
      for (Task task; !waiting_.is_full() && work_.pop(task);) waiting_.add(task, task.object);
      if (!waiting_.is_empty()) {
        scan<Stored>(waiting_.take());
      } else if (unmarked_.is_empty()) {
        return false;
      } else {
        while (!unmarked_.is_empty()) mark(unmarked_.take());
      }
    }
    return true;
  }

  template <typename Stored>
  [[gnu::always_inline]] void scan(Task task) {
    Ref<Object> object = object_at(task.object);
    const Class& type = object->type();
    if (task.first_slice == 0) measure(object);
    work_.scan<Stored>(task, type, [&](Stored* slot) __attribute__((always_inline)) {
      mark_soon(__atomic_load_n(slot, __ATOMIC_RELAXED));
    });
    if (type.kind == ClassKind::reference) [[unlikely]]
      marking_.discovery_.discover(object, *this);
    if (type.keeps_classes_alive) spaces_.host.visit_classes_kept_by(object, *this);
  }

  [[gnu::always_inline]] void measure(Ref<Object> object) {
    if (marking_.options_.is_snapshot) {
      spaces_.old.count_live(object.bits(), object_size(object), has_company_);
    } else if (marking_.options_.extents) {
      marking_.options_.extents->add(object, has_company_);
    }
  }

  Marking& marking_;
  Spaces& spaces_;
  WorkList work_;
  PrefetchQueue<Word> unmarked_;
  PrefetchQueue<Task> waiting_;
  const bool has_company_;
  const bool shares_marks_;
};

Marking::Marking(Spaces& spaces, const Options& options)
    : spaces_(spaces),
      marks_(spaces.old.marks()),
      options_(options),
      pool_(spaces.regions),
      discovery_(spaces.references, options.soft_deadline) {
  Marker marker(*this, false);
  for (Word pinned : spaces.pins) marker.mark(pinned);
  marker(spaces.references.pending);
  spaces.host.visit_marking_roots(marker);
}

bool Marking::trace(size_t workers, const Interruption& interruption) {
  spaces_.workers.run(workers, [&](size_t) { Marker(*this, workers > 1).run(interruption); });
  return pool_.is_empty();
}

void Marking::add(std::span<const Ref<Object>> objects) {
  std::array<Task, SnapshotBuffer::capacity> tasks;
  size_t count = 0;
  for (Ref<Object> reported : objects) {
    Word object = reported.bits();
    if (!is_ignored(object) && marks_.claim(object, true)) tasks[count++] = {.first_slice = 0, .object = object};
  }
  pool_.give({tasks.data(), count});
}

void Marking::mark_running_classes() {
  Marker marker(*this, false);
  spaces_.host.visit_running_classes(marker);
}

void Marking::forget_reached_references() {
  Marker marker(*this, false);
  discovery_.forget_reached(marker);
}

void Marking::finish() {
  Marker marker(*this, false);
  discovery_.process(marker);
}

}  // namespace carafe::heap
