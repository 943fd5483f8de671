// The JDK image: what start-up would build anew in every run, made once with the home and mapped. It has the classes
// that every launch loads, ready to run, and the objects that are the same in every run. See docs/jdk-image.md.
#pragma once

#include "runtime/thread.h"

namespace carafe::image {

// In place of load_core_classes(): the heap and the engine exist, and nothing has been allocated. Returns false, having
// changed nothing, if the image is absent, stale, damaged or unfit for the options.
bool restore();

// Sets the static field that the image has for the class, if any. The class's initialiser asks for that.
Result<void> hand_over_archived_objects(Thread& thread, Class& type);

// After System.initPhase2, which leaves the options alone if it takes the boot layer from the image.
Result<void> apply_module_options(Thread& thread);

// For -XX:+MakeJdkImage. The first comes before the VM's first allocation. The second comes after the program has
// ended, and takes the VM apart, so that no Java code may run afterwards. Each ends the process if it fails.
void start_making();
void finish_making(Thread& thread);

}  // namespace carafe::image
