// Running another program to its end.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace carafe {

// The first argument is looked for in PATH unless it has a slash. The child's standard input is empty, and its standard
// output is discarded. Returns what went wrong, if it could not be started or did not end with status 0.
std::optional<std::string> run_child(const std::vector<std::string>& arguments,
                                     const std::vector<std::string>& environment);

}  // namespace carafe
