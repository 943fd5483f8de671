// The text of a thread dump, in HotSpot's layout, which dump analysers parse.
#pragma once

#include <string>

#include "runtime/thread.h"

namespace carafe {

// Every thread's state, frames and monitors, and then the deadlocks. It runs no Java code.
std::string report_threads(Thread& thread, bool with_synchronizers);

}  // namespace carafe
