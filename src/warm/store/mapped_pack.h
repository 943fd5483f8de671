// Looking up records in a pack that is mapped for the rest of the run.
#pragma once

#include "warm/store/pack.h"

namespace carafe::store {

class MappedPack {
 public:
  // Null if there is no address space for it.
  static MappedPack* map(const File& file, const PackHeader& header);

  MappedPack(const uint8_t* start, const PackHeader& header);

  std::optional<Bytes> find(Kind kind, Digest key);

 private:
  std::optional<Bytes> read(uint64_t offset, Kind kind, Digest key);

  const uint8_t* start_;
  uint64_t records_end_;
  std::span<const Slot> slots_;
};

}  // namespace carafe::store
