// What was meant by an option that is not one.
#pragma once

#include <string>
#include <string_view>

namespace carafe {

// Empty if nothing is near. Flags have explain_refusal() instead.
std::string nearest_option(std::string_view typed);

}  // namespace carafe
