#include "warm/store/mapped_pack.h"

#include <sys/mman.h>

#include <algorithm>

#include "base/os.h"
#include "warm/store/stable_mapping.h"

namespace carafe::store {
namespace {

// What the kernel maps around a page that is touched.
constexpr size_t chunk_size = 64 * kib;
constexpr size_t max_resident_chunks = 16;

constinit Counter damaged{"Files", "records not reused: they are damaged"};

}  // namespace

MappedPack* MappedPack::map(const File& file, const PackHeader& header) {
  const uint8_t* start = map_stably(file, header.uses_offset());
  return start ? new MappedPack(start, header) : nullptr;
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
    make_room_for(offset, record.extent());
    Bytes bytes{start_ + offset + sizeof(Record), record.size};
    if (record.is_intact(bytes)) return bytes;
  }
  damaged.add();
  return std::nullopt;
}

// Most records are read once. Unmapping their pages keeps them out of the resident set, and a later access finds them
// in the page cache again.
void MappedPack::make_room_for(uint64_t offset, uint64_t size) {
  std::scoped_lock lock(mutex_);
  auto chunk_of = [&](uint64_t at) {
    return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(start_ + at) / chunk_size);
  };
  if (resident_chunks_.size() >= max_resident_chunks) {
    madvise(const_cast<uint8_t*>(start_), align_down(records_end_, os::page_size), MADV_DONTNEED);
    resident_chunks_.clear();
  }
  for (uint32_t chunk = chunk_of(offset); chunk != chunk_of(offset + size - 1) + 1; chunk++) {
    if (std::find(resident_chunks_.begin(), resident_chunks_.end(), chunk) == resident_chunks_.end()) {
      resident_chunks_.push_back(chunk);
    }
  }
}

}  // namespace carafe::store
