// When the interpreter's counts have earned a compilation.
//
// With tiers, a method needs more calls the longer the queue is. Without them the classic policy holds, in which calls
// and back edges are summed. The interpreter only counts each of the two down, so the policy deals out what is left to
// the threshold between them, in ever smaller shares, and thus sees the very event that reaches it.
#pragma once

#include "execution/jit/records.h"

namespace carafe::jit {

// Settles the flags that depend on each other, before any method is counted.
void configure_thresholds();
// Starts the thread that lets counts of calls decay, if the policy has one.
Result<void> start_counter_decay(Thread& thread);

bool is_policy_classic();
// What the counters are set to when there is nothing more exact to wait for.
int32_t calls_between_requests();
int32_t loops_between_requests();

// That counter of the method has run out. If it took so long that code would save less than its memory is worth, these
// wind it up for another round.
bool are_calls_lukewarm(Method& method);
bool are_loops_lukewarm(Method& method);

// The rest needs records_mutex().

// The method's `calls_left`, or `loops_left`, has run out. Each sets it anew, and says whether to compile.
bool have_calls_earned_code(MethodRecord& record);
bool has_loop_earned_code(MethodRecord& record);
// The entry's code has spent its budget once more.
bool has_earned_promotion(Entry& entry);

}  // namespace carafe::jit
