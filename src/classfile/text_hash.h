// A hash of names and descriptors that is quicker than std::hash at their usual lengths.
#pragma once

#include <string_view>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace carafe {

struct TextHash {
  size_t operator()(std::string_view text) const { return XXH3_64bits(text.data(), text.size()); }
};

}  // namespace carafe
