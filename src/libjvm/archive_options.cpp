#include "libjvm/archive_options.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/log.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

// It is also a valid, empty class list.
constexpr const char* placeholder =
    "# Carafe wrote this in place of one of HotSpot's archives. It uses its warm cache.\n";

bool write_placeholders(const std::vector<std::string>& files) {
  return std::all_of(files.begin(), files.end(), [](const std::string& path) {
    // HotSpot leaves its archives read-only, and another VM may have one mapped.
    struct stat status{};
    if (lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) unlink(path.c_str());
    std::FILE* file = std::fopen(path.c_str(), "we");
    if (file) std::fputs(placeholder, file);
    if (file && std::fclose(file) == 0) return true;
    warn(format("Cannot write {}: {}", path, std::strerror(errno)));
    return false;
  });
}

}  // namespace

ArchiveRequest read_archive_options(std::span<const std::string> options) {
  auto value_of = [&](std::string_view prefix) {
    auto last =
        std::find_if(options.rbegin(), options.rend(), [&](auto& option) { return option.starts_with(prefix); });
    return last == options.rend() ? std::string() : last->substr(prefix.size());
  };
  auto has = [&](std::string_view option) {
    return std::find(options.begin(), options.end(), option) != options.end();
  };
  ArchiveRequest request;
  auto add = [&](std::string_view prefix) {
    if (std::string path = value_of(prefix); !path.empty()) request.files.push_back(with_process_id(path));
  };

  std::string aot_mode = value_of("-XX:AOTMode=");
  bool dumps = value_of("-Xshare:") == "dump" || has("-XX:+DumpSharedSpaces");
  bool lacks_archive =
      has("-XX:+AutoCreateSharedArchive") && access(value_of("-XX:SharedArchiveFile=").c_str(), F_OK) != 0;
  if (dumps || lacks_archive) add("-XX:SharedArchiveFile=");
  if (aot_mode == "record") add("-XX:AOTConfiguration=");
  if (aot_mode == "create") add("-XX:AOTCache=");
  if (aot_mode != "off") add("-XX:AOTCacheOutput=");
  add("-XX:ArchiveClassesAtExit=");
  add("-XX:DumpLoadedClassList=");
  request.is_whole_job = dumps || aot_mode == "create" || has("-XX:+PrintSharedArchiveAndExit");
  return request;
}

void honor(ArchiveRequest request) {
  if (request.is_whole_job) std::_Exit(write_placeholders(request.files) ? 0 : 1);
  if (request.files.empty()) return;
  static const std::vector<std::string> files = std::move(request.files);
  when_vm_has_stopped([] { write_placeholders(files); });
}

}  // namespace carafe
