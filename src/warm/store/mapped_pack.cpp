#include "warm/store/mapped_pack.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "runtime/mapped_class_files.h"
#include "warm/store/stable_mapping.h"

namespace carafe::store {
namespace {

// What the kernel maps around a page that is touched.
constexpr size_t chunk_size = 64 * kib;
constexpr size_t max_resident_chunks = 20;

constinit Counter damaged{"Files", "records not reused: they are damaged"};

// Most records are read once. Unmapping their pages keeps them out of the resident set, and a later access finds them
// in the page cache again.
class ResidentChunks {
 public:
  void make_room(Bytes all_records, Bytes record) {
    std::scoped_lock lock(mutex_);
    auto start = reinterpret_cast<uintptr_t>(record.data());
    for (uintptr_t number = start / chunk_size; number <= (start + record.size() - 1) / chunk_size; number++) {
      std::span used = std::span(chunks_).first(count_);
      if (std::any_of(used.begin(), used.end(), [&](const Chunk& chunk) { return chunk.number == number; })) continue;
      if (count_ == chunks_.size()) release();
      chunks_[count_++] = {.number = number, .all_records = all_records};
    }
  }

 private:
  struct Chunk {
    uintptr_t number;
    Bytes all_records;
  };

  // Of whole packs, as compiled code goes back to its record unseen.
  void release() {
    for (auto* chunk = chunks_.begin(); chunk != chunks_.end(); ++chunk) {
      Bytes records = chunk->all_records;
      if (std::any_of(chunks_.begin(), chunk,
                      [&](const Chunk& done) { return done.all_records.data() == records.data(); }))
        continue;
      release_pages(records);
    }
    count_ = 0;
  }

  std::mutex mutex_;
  std::array<Chunk, max_resident_chunks> chunks_{};
  size_t count_ = 0;
};

constinit ResidentChunks resident_chunks;

}  // namespace

MappedPack* MappedPack::map(const File& file, const PackHeader& header) {
  const uint8_t* start = map_stably(file, header.uses_offset());
  if (!start) return nullptr;
  // Compiled code goes back to its records long after the last look-up.
  add_mapped_class_files({start, header.index_offset});
  return new MappedPack(start, header);
}

MappedPack::MappedPack(const uint8_t* start, const PackHeader& header)
    : start_(start),
      records_end_(header.index_offset),
      slots_(reinterpret_cast<const Slot*>(start + header.index_offset), header.slot_count) {}

std::optional<Bytes> MappedPack::find(Kind kind, Digest key) {
  uint64_t hash = Record::hash_of(kind, key);
  // A damaged index may have no free slot.
  constexpr int max_probes = 200;
  size_t i = Slot::first_for(hash, slots_.size());
  for (int probes = 0; probes < max_probes && slots_[i].position != 0; probes++) {
    if (slots_[i].tag == Record::tag_of(hash)) {
      if (std::optional<Bytes> bytes = read(slots_[i].offset(), kind, key)) return bytes;
    }
    if (++i == slots_.size()) i = 0;
  }
  return std::nullopt;
}

std::optional<Bytes> MappedPack::read(uint64_t offset, Kind kind, Digest key) {
  if (offset + sizeof(Record) > records_end_) return std::nullopt;
  auto record = load_unaligned<Record>(start_ + offset);
  if (record.key != key || record.kind != static_cast<uint32_t>(kind)) return std::nullopt;
  if (offset + record.extent() <= records_end_) {
    resident_chunks.make_room({start_, records_end_}, {start_ + offset, record.extent()});
    Bytes bytes{start_ + offset + sizeof(Record), record.size};
    if (record.is_intact(bytes)) return bytes;
  }
  damaged.add();
  return std::nullopt;
}

}  // namespace carafe::store
