// What the flags ask of start-up itself.
#pragma once

namespace carafe {

// Before there is a heap or a thread.
void obey_early_flags();
// On the main thread, once the class library is up.
void obey_late_flags();

}  // namespace carafe
