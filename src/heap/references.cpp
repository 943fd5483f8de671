#include "heap/references.h"

#include "heap/barrier.h"

namespace carafe::heap {

void References::start_discovery(int64_t soft_deadline) {
  soft_deadline_ = soft_deadline;
  is_discovering_ = true;
}

References::List* References::list_for(Ref<Object> reference) {
  switch (reference->type().strength) {
    case ReferenceStrength::strong: return nullptr;
    case ReferenceStrength::soft: return reference->at<int64_t>(layout_.timestamp) < soft_deadline_ ? &weak_ : nullptr;
    case ReferenceStrength::weak: return &weak_;
    // One that has been pending holds its referent until the finalizer has run.
    case ReferenceStrength::final: return reference->reference_at(layout_.next) ? nullptr : &final_;
    case ReferenceStrength::phantom: return &phantom_;
  }
  UNREACHABLE();
}

void References::discover(Ref<Object> reference, Tracer& tracer) {
  HeapReference* referent = referent_of(reference);
  if (*referent == 0) return;
  List* list = is_discovering_ && !tracer.has_reached(*referent) ? list_for(reference) : nullptr;
  if (list) {
    list->push_back(reference.bits());
  } else {
    tracer.trace(referent);
  }
}

void References::take_dead(List& list, Tracer& tracer) {
  std::erase_if(list, [&](HeapReference entry) {
    Ref<Object> reference = object_at(entry);
    HeapReference* referent = referent_of(reference);
    if (tracer.has_reached(*referent)) {
      tracer.trace(referent);
      return true;
    }
    store_reference(reference, layout_.discovered, std::exchange(pending_, reference));
    return false;
  });
}

void References::clear_dead(List& list, Tracer& tracer) {
  take_dead(list, tracer);
  for (HeapReference reference : std::exchange(list, {})) *referent_of(object_at(reference)) = 0;
}

void References::process(Tracer& tracer) {
  // What only a finalizable object leads to is kept whole for its finalizer.
  is_discovering_ = false;
  clear_dead(weak_, tracer);

  // All are judged before any is revived, so objects that lead to each other are finalised together.
  take_dead(final_, tracer);
  for (HeapReference entry : std::exchange(final_, {})) {
    Ref<Object> reference = object_at(entry);
    store_reference(reference, layout_.next, reference);
    tracer.trace(referent_of(reference));
  }
  tracer.drain();

  clear_dead(phantom_, tracer);
}

}  // namespace carafe::heap
