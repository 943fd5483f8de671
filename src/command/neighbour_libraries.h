// The libraries that a JDK loads from around its own folder, as conda-forge's does.
#pragma once

#include <set>

#include "command/commands.h"

namespace carafe::command {

// Each path ends in the name by which the library is asked for. `scratch` is a file to write and remove.
std::set<fs::path> neighbour_libraries(const fs::path& jdk, const fs::path& scratch);

}  // namespace carafe::command
