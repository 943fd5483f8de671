// What the commands on the warm cache share.
#pragma once

#include "warm/store/folder.h"

namespace carafe::command {

// An empty `folder` is the user's cache. Fails if no VM would use it.
store::CacheFolder open_cache(const std::string& folder);

}  // namespace carafe::command
