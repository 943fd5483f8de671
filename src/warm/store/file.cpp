#include "warm/store/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace carafe::store {

File::File(const std::string& path, int open_flags)
    : descriptor_(open(path.c_str(), open_flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR)) {}

File File::following_links(const std::string& path) { return File(open(path.c_str(), O_RDONLY | O_CLOEXEC)); }

File::~File() {
  if (*this) close(descriptor_);
}

std::optional<struct stat> File::status() const {
  struct stat status{};
  return *this && fstat(descriptor_, &status) == 0 ? std::optional(status) : std::nullopt;
}

bool File::read_at(uint64_t offset, void* start, size_t size) const {
  return *this && std::cmp_equal(pread(descriptor_, start, size, static_cast<off_t>(offset)), size);
}

bool File::write_at(uint64_t offset, const void* start, size_t size) const {
  return *this && std::cmp_equal(pwrite(descriptor_, start, size, static_cast<off_t>(offset)), size);
}

bool write_for_mapping(const std::string& path, std::span<const uint8_t> bytes) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (!file) return false;
  bool is_written = true;
  for (size_t start = 0; is_written && start < bytes.size(); start += write_size) {
    is_written = std::fwrite(&bytes[start], std::min(write_size, bytes.size() - start), 1, file) == 1;
  }
  return std::fclose(file) == 0 && is_written;
}

bool is_trusted(const struct stat& status) {
  static const uid_t user = geteuid();
  return (status.st_uid == user || status.st_uid == 0) && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  File folder(path, O_RDONLY | O_DIRECTORY);
  if (!folder) return names;
  // opendir() would take two more calls and 32 KB of memory at every start.
  alignas(dirent64) char buffer[2048];
  while (ssize_t size = std::max<ssize_t>(getdents64(folder.descriptor(), buffer, sizeof buffer), 0)) {
    for (const char* next = buffer; next < buffer + size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(next);
      if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
      next += entry->d_reclen;
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace carafe::store
