// Whether the image fits this run. The class library does not check that what an archive gives it is right.
#pragma once

#include "warm/image/format.h"

namespace carafe::image {

struct Fit {
  Level level;
  std::string_view reason;  // Why the next level is withheld.
};

Fit fit_of_options();

// Covers the build, the JDK and the flags that decide how classes are laid out.
Digest image_identity();
// Covers the flags from which a new MethodState takes its counters.
Digest counter_settings();

}  // namespace carafe::image
