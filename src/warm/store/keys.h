// What a whole set of records belongs to. No key holds a path, so a cache stays warm wherever it is moved.
#pragma once

#include <string>

#include "base/digest.h"

namespace carafe::store {

// From the linker's hash of the running VM.
Digest build_identity();

// From the size, time and first page of the home's lib/modules, which copies, archives and packages all keep.
Digest jdk_identity(const std::string& java_home);

// A hint at which records a run will want. Unrelated programs that share one only share a folder.
struct ProgramName {
  std::string label;  // The main class or the jar, never an argument.
  Digest digest;      // Also of the jars' names, without the numbers, which are mostly versions.
};

// From the launcher's sun.java.command and java.class.path.
ProgramName name_program(std::string_view command, std::string_view class_path);

std::string without_digits(std::string_view text);

}  // namespace carafe::store
