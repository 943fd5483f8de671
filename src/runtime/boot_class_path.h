// Where the bootstrap loader finds bytes: --patch-module, the JDK's image, then -Xbootclasspath/a.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "classfile/class_file.h"

namespace carafe {

struct BootClassBytes {
  Bytes bytes;
  std::vector<uint8_t> storage;  // Empty if the bytes are mapped for good.
  std::string source;            // "jrt:/java.base", or a path.
};

// Looks only where the class's package may be: in its module, or else on the appended path. Touches no Java object.
std::optional<BootClassBytes> find_boot_class(std::string_view name);

// After all others. Returns false unless the path is a folder or a jar.
bool add_to_boot_class_path(const std::string& path);

// Null unless it is a regular file that can be read.
std::optional<std::vector<uint8_t>> read_file(const std::string& path);

}  // namespace carafe
