// When classes are collected for their metadata's sake, and what the VM does about those of dead lifetimes.
#pragma once

#include "runtime/thread.h"

namespace carafe {

struct ClassDefinition;

// Before the class is defined. Collects if metadata has grown enough since the last time, and
// throws if it would exceed MaxMetaspaceSize even so.
Result<void> make_room_for_class(Thread& thread, const Loader& loader, const ClassDefinition& definition);

// Without arrays.
int64_t unloaded_class_count();

// In the pause that has found lifetimes dead, before it frees them: takes their classes out of everything that lives
// on.
void forget_unloaded_classes();

}  // namespace carafe
