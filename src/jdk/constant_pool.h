// The check of a constant-pool index that Java code supplies, or that the parser leaves unchecked.
#pragma once

#include <initializer_list>

#include "runtime/thread.h"

namespace carafe {

// Throws IllegalArgumentException unless the constant has one of the tags. With none listed, any tag will do.
Result<void> check_constant(Thread& thread, const ClassFile& file, int32_t index,
                            std::initializer_list<ConstantTag> tags);

}  // namespace carafe
