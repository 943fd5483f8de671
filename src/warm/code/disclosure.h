// Which constants stored code may contain. A static final may hold a secret, so a number is folded only if class files
// determine it. A reference is never a number: it is bound anew in each run.
#pragma once

#include "object/class.h"

namespace carafe::warm {

// How much of a constant object may be written down.
enum class Openness : uint8_t {
  closed,
  sized,    // An array's length.
  literal,  // Everything: it is a string from a class file, or that string's bytes.
};

// Of the value of a final or stable field, in an object that is so open. A number may be stored unless it is `closed`.
Openness openness_of(const Field& field, Openness holder);

}  // namespace carafe::warm
