// A pack is a file of records with an index. It is written under another name, and never changes once it has its own.
//
//   header | record ... | index: slot ... | uses: tag ...
//
// Nothing is synced to the disk, and nothing in a pack is believed unchecked: the header and each record have a
// checksum, and a slot only says where to look.
#pragma once

#include "warm/store/file.h"
#include "warm/store/store.h"

namespace carafe::store {

struct PackHeader {
  Digest maker;  // The build and the JDK.
  uint64_t index_offset;
  uint32_t slot_count;
  // The tags of the older records that the run found, in that order. They tell a merge what to keep close together.
  uint32_t use_count;
  uint32_t record_count;
  uint32_t time;  // In seconds since the epoch, like a record's.
  uint64_t checksum;

  uint64_t uses_offset() const;
  uint64_t file_size() const { return uses_offset() + (uint64_t{use_count} * sizeof(uint32_t)); }
};

// Its bytes follow, padded to a multiple of eight.
struct Record {
  static constexpr uint32_t max_size = (1 << 26) - 1;

  Digest key;
  uint64_t checksum;
  uint32_t size : 26;
  uint32_t kind : 6;
  uint32_t last_used;

  static Record of(Kind kind, Digest key, Bytes bytes);
  bool is_intact(Bytes bytes) const;
  uint64_t hash() const { return hash_of(static_cast<Kind>(kind), key); }
  uint64_t extent() const { return sizeof(Record) + align_up(uint64_t{size}, alignof(Record)); }

  // The low half chooses a slot.
  static uint64_t hash_of(Kind kind, Digest key) {
    return key.low + (static_cast<uint64_t>(kind) * 0x9e3779b97f4a7c15);
  }
  static uint32_t tag_of(uint64_t hash) { return hash >> 32; }
};

struct Slot {
  uint32_t tag;
  uint32_t position;  // Of the record, in units of eight bytes. Zero in a free slot.

  uint64_t offset() const { return uint64_t{position} * alignof(Record); }
  static uint32_t first_for(uint64_t hash, uint32_t count) { return ((hash & UINT32_MAX) * count) >> 32; }
};

inline uint64_t PackHeader::uses_offset() const { return index_offset + (uint64_t{slot_count} * sizeof(Slot)); }

// Nothing unless the header is intact and the file has its full length.
std::optional<PackHeader> read_pack_header(const File& file, const struct stat& status);

uint32_t seconds_now();

// Keeps no file open between calls, as the program may close any descriptor. Not for several threads at once.
class PackWriter {
 public:
  // The draft is made when there is first something to write, and removed unless it is finished.
  PackWriter(std::string draft_path, Digest maker);
  PackWriter(const PackWriter&) = delete;
  ~PackWriter();

  // Replaces an earlier record of that kind and key.
  void add(const Record& record, Bytes bytes);
  uint64_t size() const { return written_ + buffer_.size(); }
  // False if any write has failed.
  bool finish(std::span<const uint32_t> uses, uint32_t time, const std::string& path);

 private:
  struct Entry {
    uint64_t hash;
    uint32_t position;
  };

  void append(Bytes bytes);
  File flush();
  std::vector<Slot> build_index(uint32_t& record_count) const;

  std::string draft_path_;
  Digest maker_;
  std::vector<uint8_t> buffer_;
  std::vector<Entry> entries_;
  uint64_t written_ = 0;
  bool has_failed_ = false;
  bool is_finished_ = false;
};

}  // namespace carafe::store
