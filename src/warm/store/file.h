// The few operations on files and folders that the cache needs. Each may fail at any time, which only ever makes a run
// colder, so they report success and no reason.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/durations.h"

namespace carafe::store {

class File {
 public:
  // Takes the flags of open(2), and never follows a link or waits for a pipe. A new file is private to its user.
  File(const std::string& path, int open_flags);
  // For reading.
  static File following_links(const std::string& path);
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File();

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  std::optional<struct stat> status() const;
  // All of the bytes, or false.
  bool read_at(uint64_t offset, void* start, size_t size) const;
  bool write_at(uint64_t offset, const void* start, size_t size) const;

 private:
  explicit File(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

// The page cache keeps a file in pieces as large as the writes, and a run is charged for a whole piece that it touches.
inline constexpr size_t write_size = size_t{128} * 1024;

// Makes a file of the home, with writes of that size.
bool write_for_mapping(const std::string& path, std::span<const uint8_t> bytes);

// In nanoseconds since the epoch.
inline int64_t modification_time(const struct stat& status) {
  return (status.st_mtim.tv_sec * nanos_per_second) + status.st_mtim.tv_nsec;
}

// Whether only this user and root can change it.
bool is_trusted(const struct stat& status);

// The names in a folder, sorted. None if it is a link.
std::vector<std::string> list_folder(const std::string& path);

template <typename T>
std::span<const uint8_t> bytes_of(std::span<const T> items) {
  return {reinterpret_cast<const uint8_t*>(items.data()), items.size_bytes()};
}

template <typename T>
std::span<const T> items_of(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

}  // namespace carafe::store
