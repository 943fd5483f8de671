// The image's last part: the parsed form of the JDK's classes that programs commonly load beyond start-up. It is only
// read, so processes share it, and such a class is still defined when it is asked for, like any other.
//
//   | slots | record | record | ...
//
// A run uses a small part, so each record has a checksum of its own, and a damaged one counts as absent.
#pragma once

#include "warm/image/format.h"

namespace carafe::image {

// For the classes that are named in the JDK's lib/classlist or in the home's list from training, and are not loaded.
Section append_parsed_classes(std::vector<uint8_t>& file, std::span<Loader* const> loaders);

// The part is mapped.
void offer_parsed_classes(Section part);

}  // namespace carafe::image
