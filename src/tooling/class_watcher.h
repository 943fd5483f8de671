// -XX:+WatchClasses: redefines the classes whose files change in the folders of the class path.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// The class library is up. Does nothing without the flag.
void start_watching_classes(Thread& thread);

}  // namespace carafe
