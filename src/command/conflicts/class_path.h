// A class path as the launcher and the application's loader understand it.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace carafe::command {

// A jar or a folder.
struct ClassPathEntry {
  std::string path;
  // The bytes of each class file, by the name under which a loader would ask for it.
  std::map<std::string, std::vector<uint8_t>> classes;
};

// In the order of the search, with wildcards and manifests followed. A multi-release jar shows what `release` sees.
std::vector<ClassPathEntry> read_class_path(const std::string& text, int release);

}  // namespace carafe::command
