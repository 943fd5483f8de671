// The entries of the table of interned strings, for the JDK image.
#pragma once

#include <span>
#include <vector>

#include "object/address_space.h"

namespace carafe {

struct alignas(uint64_t) InternedString {
  static constexpr int hash_bits = 64 - reference_bits;

  uint64_t hash : hash_bits;
  uint64_t string : reference_bits;
};

// No other thread is running.
std::vector<InternedString> interned_strings();
// The table is empty.
void adopt_interned_strings(std::span<const InternedString> strings);

}  // namespace carafe
