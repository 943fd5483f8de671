// The VM's operator new and operator delete. They are the usual ones, but for two things: while the image is made they
// keep a list of blocks, so that metadata can be copied without a description of each type; and a block that was mapped
// from the image can be deleted like any other, as a container does when it grows.
#pragma once

#include <span>

#include "classfile/class_file.h"

namespace carafe::image {

// From now on new blocks are zeroed, listed and never reused, and an Arena makes a block for each allocation. No other
// thread runs yet. Returns false in a build whose sanitizer has its own operators.
[[nodiscard]] bool record_allocations();

// In the order of their addresses, with a gap after each, so that a pointer to a block's end is not one to the next.
std::span<const Bytes> recorded_blocks();

}  // namespace carafe::image
