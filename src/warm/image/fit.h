// Whether the image fits this run. The class library does not check that what an archive gives it is right.
#pragma once

#include "warm/image/format.h"

namespace carafe::image {

// Each gives the option that is in the way, or nothing. The first withholds all but the parsed classes, and the second
// the boot layer and the other archived objects; see module_options.h for the rest of those.
std::string_view find_option_against_classes();
std::string_view find_option_against_objects();
// One that would notice if some of the library's code did not run.
std::string_view find_option_against_skipping();

// The first key that starts so, or nothing.
std::string_view find_property(std::string_view prefix);

// Covers the build, the JDK and the flags that decide how classes are laid out.
Digest image_identity();
// Covers the flags from which a new MethodState takes its counters.
Digest counter_settings();

}  // namespace carafe::image
