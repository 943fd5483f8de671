// How wide this processor's vectors are, as far as the back end uses them.
#pragma once

namespace carafe::compiler {

// In bytes; zero if there are no vectors.
int widest_vector();
// The same for the Vector API, whose vectors are values. There is code for every `lanewise` node that ir/lanes.h makes.
int widest_vector_value();

}  // namespace carafe::compiler
