#include "runtime/release.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/format.h"
#include "classfile/class_file.h"

namespace carafe {

int jdk_release = supported_releases[0];

int32_t newest_jni_version() {
  int last_change = jdk_release == 17 ? 10 : std::min(jdk_release, 24);
  return last_change << 16;
}

std::optional<std::string> choose_release(const std::string& java_home) {
  std::string path = java_home + "/release";
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (!file) return format("Cannot read {}, which says what JDK this is: {}", path, std::strerror(errno));
  char version[64] = "";
  for (char line[256]; version[0] == '\0' && std::fgets(line, sizeof line, file);) {
    std::sscanf(line, "JAVA_VERSION=\"%63[^\"\n]", version);
  }
  std::fclose(file);
  if (version[0] == '\0') return format("{} has no JAVA_VERSION", path);
  int number = std::atoi(version);
  if (std::ranges::count(supported_releases, number) == 0) {
    return format("{} is a JDK {}, and Carafe supports the releases {}", java_home, version,
                  fmt::join(supported_releases, ", "));
  }
  jdk_release = number;
  highest_supported_version = version_of_java(number);
  return std::nullopt;
}

}  // namespace carafe
