// How wide a reference is in a field or an array element. That is chosen once, before any class is laid out or any code
// is generated. Everywhere else a reference is a word.
#pragma once

#include <cstdint>

namespace carafe {

using NarrowReference = uint32_t;
using WideReference = uint64_t;

[[gnu::visibility("hidden")]] inline uint32_t reference_size = sizeof(NarrowReference);

inline bool are_references_wide() { return reference_size != sizeof(NarrowReference); }

// Calls `work` with a zero of the type in use, so that a loop over many references asks only once.
template <typename Work>
[[gnu::always_inline]] inline decltype(auto) with_stored_type(Work&& work) {
  if (are_references_wide()) [[unlikely]]
    return work(WideReference{});
  return work(NarrowReference{});
}

}  // namespace carafe
