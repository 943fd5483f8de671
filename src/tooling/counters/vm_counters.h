// The VM's own counters, under the names that jps and jstat know.
//
// A thread copies them after a change, and then rests for a moment, so that changes in quick succession cost one copy.
// In an idle VM it sleeps. Nobody else writes them, so a slow disk under the file never lengthens a pause.
#pragma once

#include "runtime/thread.h"

namespace carafe::counters {

inline constexpr std::string_view clock_counter = "sun.os.hrt.ticks";
// What CLOCK_REALTIME read when that clock was zero, in nanoseconds. Only Carafe has it.
inline constexpr std::string_view clock_origin_counter = "carafe.rt.startTime";

// A program that has ended by then never has a file. By os::monotonic_nanos().
int64_t publication_time();
// Starts the thread, unless the flags hide the counters. It makes the file once that time has come.
void publish(Thread& thread);
// For a reader in this process: fills in the counters now, and has them kept up to date.
void keep_up_to_date(Thread& thread);
// If the flags ask for that.
void save_at_exit(Thread& thread);

// Any thread may call these, whatever locks it holds.
void note_change();
void note_concurrent_pause(int64_t nanos);

}  // namespace carafe::counters
