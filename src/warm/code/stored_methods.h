// Keeps compiled code and profiles in the store, and brings them back in later runs.
#pragma once

namespace carafe::warm {

// Does nothing if the store is off, or if this run's options ask for more than stored code can promise. It comes before
// any method runs.
void start_keeping_code();

}  // namespace carafe::warm
