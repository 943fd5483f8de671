// Requests for compilations, and the background threads that take the most urgent one first.
#pragma once

#include "execution/jit/records.h"

namespace carafe::jit {

// The threads start at the first request. This may reach a safepoint.
void start_compiler_threads(Thread& thread);
bool have_compiler_threads_started();
int64_t compiler_thread_count();

// The rest needs records_mutex().

// Queues the entry if it is idle, and makes it that much more urgent.
void request_compilation(Entry& entry, uint32_t urgency);
// The entry's tier 4 code folds fewer constants than it could, so as to be stored. Once the compilers have been idle
// for a while, it is compiled again with `is_refining` set.
void refine_later(Entry& entry);
bool is_any_code_unrefined();
size_t queue_length();
std::span<Entry* const> queued_entries();
// Those of unloaded classes and abandoned records.
void drop_needless_requests();

}  // namespace carafe::jit
