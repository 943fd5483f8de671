// Cuts a vector loop's rounds into strips with a poll between them, so that a safepoint never waits for a whole pass
// over a large array. A loop that fits in one strip pays a comparison.
//
//   if (left <= strip) vector_loop left ...
//   else do { count = min(left, strip); vector_loop count ...; left -= count; if (left > 0) poll } while (left > 0)
#pragma once

#include "compiler/passes/loops.h"

namespace carafe::compiler {

// False if the state of the loop's poll cannot be told from the counter and the values that its phis take next.
bool can_poll_between_strips(const Graph& graph, const Loop& loop, const Counter& counter);

// Emits `count` rounds from these values of the header's phis, and changes them to those afterwards.
using EmitRounds = FunctionRef<void(Emitter& emit, Node* count, std::span<Node*> values)>;

// Runs that many of the loop's rounds before it. The graph's blocks must be ordered again afterwards.
void run_in_strips(Graph& graph, const Loop& loop, const Counter& counter, Node* rounds, EmitRounds emit_rounds);

}  // namespace carafe::compiler
