#pragma once

#include "object/contended_classes.h"
#include "runtime/safepoint.h"

namespace carafe {

// Must come before a thread sets `parked` on an object that it does not own, or a plain unlock could overwrite that
// bit. It may be a safepoint: no thread is in the middle of an unlock while the world is stopped.
inline void expect_contention(Thread& thread, Ref<Object> object) {
  bool& is_contended = is_contended_class(object->class_index());
  if (is_contended) return;
  if (const StoppedWorld world(thread, [&] { return !is_contended; }); world) is_contended = true;
}

}  // namespace carafe
