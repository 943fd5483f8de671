// What a JDK was built for, as one of its native libraries shows.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace carafe::command {

// Names the system, processor or C library for which a library with these bytes was built, unless Carafe runs there.
std::optional<std::string> foreign_platform(std::string_view library);

}  // namespace carafe::command
