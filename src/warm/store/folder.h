// The layout of a cache's folder, and who may use it.
//
//   3fa2c81d90e4/             one program on one build and JDK
//     <time>-<random>.pack    its records; a later pack hides an earlier
//     <time>-<random>.draft   a pack that is being written
//     last-run                what `carafe cache explain` shows; its time is the program's last use
//   carafe.relatives          which program has records of which classes
//   carafe.short-run          the report of the last run that was too short to be given a folder
//   carafe.usage              its length measures the cache's size
//
// No process waits for another. Files appear by renaming and go by unlinking, which a VM that has them mapped survives.
// Only names of these forms are ever removed, since the user may choose a folder that holds other things.
#pragma once

#include "warm/store/file.h"

namespace carafe::store {

enum class ProgramId : uint64_t {};
inline constexpr int program_id_bits = 48;

enum class FolderAccess : uint8_t { absent, untrusted, read_only, writable };

// $XDG_CACHE_HOME/carafe or ~/.cache/carafe. Empty if there is no home folder, or it is another user's and this is
// root.
std::string default_cache_path();

class ProgramFolder {
 public:
  explicit ProgramFolder(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  ProgramId id() const;
  bool is_trusted() const;
  std::string report_path() const { return path_ + "/last-run"; }
  // The paths, oldest first.
  std::vector<std::string> packs() const;
  std::string new_draft_path() const;
  // For a pack that is later than all that there are.
  std::string new_pack_path() const;
  // For one that takes that pack's place in the order.
  static std::string path_replacing(const std::string& pack);

  // Both are zero if the folder is gone.
  struct Usage {
    uint64_t bytes;
    int64_t last_used_nanos;
  };
  Usage usage() const;
  void mark_used() const;
  // Those that a killed VM left behind.
  void remove_abandoned_drafts() const;
  // False if something is left.
  bool remove() const;

 private:
  std::string path_;
};

class CacheFolder {
 public:
  explicit CacheFolder(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  std::string relatives_path() const { return path_ + "/carafe.relatives"; }
  std::string usage_path() const { return path_ + "/carafe.usage"; }
  std::string short_run_path() const { return path_ + "/carafe.short-run"; }
  FolderAccess access() const;
  ProgramFolder program(ProgramId id) const;
  std::vector<ProgramFolder> programs() const;

  // Each makes the folder and those above it, and returns whether it may be written.
  bool prepare() const;
  bool prepare(const ProgramFolder& program) const;
  // Once the cache is over `limit`, removes the programs that were least recently used.
  void note_growth(uint64_t bytes, uint64_t limit) const;
  // False if something is left.
  bool clear() const;

 private:
  uint64_t evict(uint64_t limit) const;

  std::string path_;
};

}  // namespace carafe::store
