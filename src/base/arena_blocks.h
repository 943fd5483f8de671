// Arenas as the making of the JDK image needs them, since it copies metadata block by block.
#pragma once

namespace carafe {

// From now on each new Arena takes every allocation from operator new, which must give zeroed memory, and keeps it.
void make_arenas_allocate_separately();

}  // namespace carafe
