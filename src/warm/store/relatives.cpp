#include "warm/store/relatives.h"

#include <fcntl.h>

namespace carafe::store {
namespace {

struct Entry {
  uint64_t program : program_id_bits;
  uint64_t tag : 64 - program_id_bits;
};

constexpr size_t entry_count = 8192;

uint64_t offset_of(Digest landmark) { return landmark.low % entry_count * sizeof(Entry); }

uint64_t tag_of(Digest landmark) { return landmark.high >> program_id_bits; }

}  // namespace

std::optional<ProgramId> find_relative(const CacheFolder& cache, Digest landmark) {
  Entry entry{};
  if (!File(cache.relatives_path(), O_RDONLY).read_at(offset_of(landmark), &entry, sizeof entry)) return std::nullopt;
  return entry.program != 0 && entry.tag == tag_of(landmark) ? std::optional(ProgramId{entry.program}) : std::nullopt;
}

void add_landmarks(const CacheFolder& cache, std::span<const Digest> landmarks, ProgramId program) {
  if (landmarks.empty()) return;
  File table(cache.relatives_path(), O_WRONLY | O_CREAT);
  for (Digest landmark : landmarks) {
    Entry entry{.program = static_cast<uint64_t>(program), .tag = tag_of(landmark)};
    table.write_at(offset_of(landmark), &entry, sizeof entry);
  }
}

}  // namespace carafe::store
