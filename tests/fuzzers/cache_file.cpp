// Any damage to a pack, through look-ups and a merge: a record is found whole or not at all.
#include <fcntl.h>
#include <fuzzer/FuzzedDataProvider.h>
#include <unistd.h>

#include "base/check.h"
#include "warm/store/mapped_pack.h"
#include "warm/store/merge.h"

namespace carafe::store {
namespace {

constexpr uint32_t record_count = 40;

std::vector<uint8_t> content_of(uint32_t number) { return std::vector<uint8_t>(number * 7, number); }

void write_pack(const std::string& path) {
  PackWriter writer(path + ".draft", combine("maker"));
  std::vector<uint32_t> uses;
  for (uint32_t number = 0; number < record_count; number++) {
    const Record record = Record::of(Kind::code, combine(number), content_of(number));
    writer.add(record, content_of(number));
    uses.push_back(Record::tag_of(record.hash()));
  }
  CHECK(writer.finish(uses, 0, path));
}

void check_records(const std::string& path) {
  const File file(path, O_RDONLY);
  const std::optional<PackHeader> header = file ? read_pack_header(file, *file.status()) : std::nullopt;
  if (!header) return;
  // It ends where the sanitizer watches, and never goes away, as a mapping.
  alignas(Record) static uint8_t memory[16 * kib];
  const std::span<uint8_t> copy = std::span(memory).last(header->uses_offset());
  CHECK(file.read_at(0, copy.data(), copy.size()));
  MappedPack pack(copy.data(), *header);
  for (uint32_t number = 0; number < record_count; number++) {
    const std::optional<Bytes> found = pack.find(Kind::code, combine(number));
    CHECK(!found || std::ranges::equal(*found, content_of(number)));
  }
}

}  // namespace
}  // namespace carafe::store

// The input is a list of changes, since no fuzzer would find the checksums of a whole file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace carafe::store;
  const std::string packs[] = {"damaged.pack"};
  write_pack(packs[0]);
  const File file(packs[0], O_WRONLY);
  const auto length = static_cast<uint32_t>(file.status()->st_size);
  for (FuzzedDataProvider input(data, size); input.remaining_bytes() > 0;) {
    const uint32_t offset = input.ConsumeIntegralInRange<uint32_t>(0, length);
    const std::string bytes = input.ConsumeRandomLengthString(64);
    CHECK(bytes.empty() ? ftruncate(file.descriptor(), offset) == 0
                        : file.write_at(offset, bytes.data(), bytes.size()));
  }
  check_records(packs[0]);
  if (merge_packs(packs, "merged.draft", "merged.pack", {})) check_records("merged.pack");
  return 0;
}
