// Putting the warm cache to work.
#pragma once

namespace carafe {

// After the options are read, and before the first class is linked. Does nothing with -XX:-WarmCache.
void start_warm_cache();

}  // namespace carafe
