#include "heap/references.h"

#include "heap/barrier.h"

namespace carafe::heap {

Discovery::List* Discovery::list_for(Ref<Object> reference, int64_t soft_deadline) {
  const ReferenceLayout& layout = references_.layout;
  switch (reference->type().strength) {
    case ReferenceStrength::strong: return nullptr;
    case ReferenceStrength::soft: return reference->at<int64_t>(layout.timestamp) < soft_deadline ? &weak_ : nullptr;
    case ReferenceStrength::weak: return &weak_;
    // One that has been pending holds its referent until the finalizer has run.
    case ReferenceStrength::final: return reference->reference_at(layout.next) ? nullptr : &final_;
    case ReferenceStrength::phantom: return &phantom_;
  }
  UNREACHABLE();
}

void Discovery::discover(Ref<Object> reference, Tracer& tracer) {
  ReferenceSlot referent = references_.referent_of(reference);
  List* list =
      soft_deadline_ && !tracer.has_reached(referent.load().bits()) ? list_for(reference, *soft_deadline_) : nullptr;
  if (!list) return tracer.trace(referent);
  std::scoped_lock lock(mutex_);
  list->push_back(reference.bits());
}

void Discovery::forget_reached(Tracer& tracer) {
  for (List* list : {&weak_, &final_, &phantom_}) {
    std::erase_if(
        *list, [&](Word entry) { return tracer.has_reached(references_.referent_of(object_at(entry)).load().bits()); });
  }
}

void Discovery::take_dead(List& list, Tracer& tracer) {
  std::erase_if(list, [&](Word entry) {
    Ref<Object> reference = object_at(entry);
    ReferenceSlot referent = references_.referent_of(reference);
    if (tracer.has_reached(referent.load().bits())) {
      tracer.trace(referent);
      return true;
    }
    store_reference(reference, references_.layout.discovered, std::exchange(references_.pending, reference));
    return false;
  });
}

void Discovery::clear_dead(List& list, Tracer& tracer) {
  take_dead(list, tracer);
  for (Word reference : std::exchange(list, {})) references_.referent_of(object_at(reference)).store(nullptr);
}

void Discovery::process(Tracer& tracer) {
  // What only a finalizable object leads to is kept whole for its finalizer.
  soft_deadline_.reset();
  clear_dead(weak_, tracer);

  // All are judged before any is revived, so objects that lead to each other are finalised together.
  take_dead(final_, tracer);
  for (Word entry : std::exchange(final_, {})) {
    Ref<Object> reference = object_at(entry);
    store_reference(reference, references_.layout.next, reference);
    tracer.trace(references_.referent_of(reference));
  }
  tracer.drain();

  clear_dead(phantom_, tracer);
}

}  // namespace carafe::heap
