// Strip mining alone, for a loop that another compiler will unroll.
#pragma once

#include "compiler/passes/loops.h"

namespace carafe::compiler {

// As unroll_loops does, with one round for each test and strips of that length. The preheader then leads to the loop
// over the strips. Gives false if the loop is not one that can be unrolled.
bool mine_strips(Graph& graph, const Loop& loop, int64_t strip_length);

}  // namespace carafe::compiler
