// Where the bootstrap loader finds bytes: --patch-module, the JDK's image, then -Xbootclasspath/a.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "classfile/class_file.h"

namespace carafe {

class Loader;
struct ClassDefinition;

struct BootClassBytes {
  Bytes bytes;
  std::vector<uint8_t> storage;  // Empty if the bytes are mapped for good.
  std::string source;            // "jrt:/java.base", or a path.
};

// Looks only where the class's package may be: in its module, or else on the appended path. Touches no Java object.
std::optional<BootClassBytes> find_boot_class(std::string_view name);

// After all others. Returns false unless the path is a folder or a jar.
bool add_to_boot_class_path(const std::string& path);

// The class in lib/modules, if its package is in a module of that built-in loader and it is not compressed.
std::optional<Bytes> find_jdk_class(Loader& loader, std::string_view name);
// The platform and application loaders read lib/modules themselves. If that is where their bytes are from, the result
// names those that are mapped for good, which need no copy and no checks.
ClassDefinition with_jdk_bytes(Loader& loader, const ClassDefinition& definition);
// Set if there is a JDK image. It gives what parsing those bytes of lib/modules would, if it has that.
inline std::optional<ClassFile> (*find_parsed_class)(Bytes bytes, bool is_privileged) = nullptr;

// The contents of lib/modules.
Bytes jdk_modules_file();

// Null unless it is a regular file that can be read.
std::optional<std::vector<uint8_t>> read_file(const std::string& path);

}  // namespace carafe
