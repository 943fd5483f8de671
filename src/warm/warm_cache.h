// Putting the warm cache to work.
#pragma once

namespace carafe {

// After the options are read, and before the first class is linked. With -XX:-WarmCache it only keeps the home in
// step with its JDK.
void start_warm_cache();

}  // namespace carafe
