// The entries of the table of interned strings, for the JDK image.
#pragma once

#include <span>
#include <vector>

#include "object/address_space.h"

namespace carafe {

struct InternedString {
  uint32_t hash;
  HeapReference string;
};

// No other thread is running.
std::vector<InternedString> interned_strings();
// The table is empty.
void adopt_interned_strings(std::span<const InternedString> strings);

}  // namespace carafe
