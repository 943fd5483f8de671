// Which generated classes earlier runs have seen. One record of bounded size holds four bytes for each, so that a flood
// of one-off classes costs the cache nothing else, and does not push out those that have recurred.
#pragma once

#include "base/digest.h"

namespace carafe {

// Once the store is open, and before the hooks of those who ask.
void start_noting_generated_classes();

// Whether an earlier run has asked this.
bool has_recurred(Digest content);

}  // namespace carafe
