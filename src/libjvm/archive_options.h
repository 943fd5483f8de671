// HotSpot's options for its class data archive and AOT cache. Carafe needs neither, but a build script that makes one
// goes on to check, copy or name the file, so each gets a small file that says so.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace carafe {

struct ArchiveRequest {
  std::vector<std::string> files;
  bool is_whole_job = false;  // As with -Xshare:dump: no program runs.

  bool operator==(const ArchiveRequest&) const = default;
};

ArchiveRequest read_archive_options(std::span<const std::string> options);

// Writes the files when the VM stops, or else at once, and then exits.
void honor(ArchiveRequest request);

}  // namespace carafe
