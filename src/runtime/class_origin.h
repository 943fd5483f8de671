// Where a class that is being defined came from.
#pragma once

#include "object/class.h"

namespace carafe {

// Guesses from the code source that a loader gave whether the bytes are from a file or were generated. A wrong guess
// only changes how soon the warm cache stores the class.
inline ClassOrigin origin_of_source(std::string_view source) {
  auto has = [&](std::string_view part) { return source.find(part) != std::string_view::npos; };
  bool is_file = source.starts_with("jrt:") || source.starts_with('/') || source.ends_with('/') ||
                 (has(":") && (has(".jar") || has(".war") || has(".zip") || source.ends_with(".java")));
  return is_file ? ClassOrigin::file : ClassOrigin::generated;
}

}  // namespace carafe
