// What the `carafe` command can do. Each function prints its results, and throws what keeps it from finishing.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <vector>

#include "base/format.h"

namespace carafe::command {

namespace fs = std::filesystem;

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> pattern, Args&&... arguments) {
  throw std::runtime_error(fmt::vformat(pattern, fmt::make_format_args(arguments...)));
}

// The home whose bin/ has this program.
fs::path own_home();

struct InstallOptions {
  fs::path jdk;  // Empty for JAVA_HOME, or else the JDK under own_home().
  fs::path destination;
  bool copies = false;
  bool trains = true;
};
void install(const InstallOptions& options);

// An empty `folder` is the user's cache.
void list_cache(const std::string& folder);
void clear_cache(const std::string& folder);
// The last run of any program whose name contains `program`.
void explain_cache(const std::string& folder, const std::string& program);
void export_cache(const std::string& folder, const fs::path& file);

struct OptimizeOptions {
  std::vector<std::string> command;
  size_t runs = 4;
};
void optimize_cache(const std::string& folder, const OptimizeOptions& options);

// For the JDK under own_home().
void show_conflicts(const std::string& class_path);

}  // namespace carafe::command
