#include "warm/store/pack.h"

#include <fcntl.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdio>

#include "base/os.h"

namespace carafe::store {
namespace {

uint64_t checksum_of(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

uint64_t checksum_of(const PackHeader& header) {
  return checksum_of(bytes_of<PackHeader>({&header, 1}).first(offsetof(PackHeader, checksum)));
}

}  // namespace

uint32_t seconds_now() { return os::epoch_nanos() / nanos_per_second; }

Record Record::of(Kind kind, Digest key, Bytes bytes) {
  Record record{.key = key, .size = static_cast<uint32_t>(bytes.size()), .kind = static_cast<uint32_t>(kind)};
  record.checksum = checksum_of(bytes) + record.hash() + key.high;
  record.last_used = seconds_now();
  return record;
}

bool Record::is_intact(Bytes bytes) const { return checksum == checksum_of(bytes) + hash() + key.high; }

std::optional<PackHeader> read_pack_header(const File& file, const struct stat& status) {
  PackHeader header{};
  bool is_whole = file.read_at(0, &header, sizeof header) && header.checksum == checksum_of(header) &&
                  std::cmp_equal(header.file_size(), status.st_size);
  return is_whole ? std::optional(header) : std::nullopt;
}

PackWriter::PackWriter(std::string draft_path, Digest maker)
    : draft_path_(std::move(draft_path)), maker_(maker), buffer_(sizeof(PackHeader)) {}

PackWriter::~PackWriter() {
  if (written_ != 0 && !is_finished_) unlink(draft_path_.c_str());
}

void PackWriter::append(Bytes bytes) { buffer_.insert(buffer_.end(), bytes.begin(), bytes.end()); }

void PackWriter::add(const Record& record, Bytes bytes) {
  entries_.push_back({.hash = record.hash(), .position = static_cast<uint32_t>(size() / alignof(Record))});
  append(bytes_of<Record>({&record, 1}));
  append(bytes);
  buffer_.resize(align_up(buffer_.size(), alignof(Record)));
  if (buffer_.size() >= write_size) flush();
}

File PackWriter::flush() {
  File file(draft_path_, O_WRONLY | (written_ == 0 ? O_CREAT | O_EXCL : 0));
  has_failed_ = has_failed_ || !file.write_at(written_, buffer_.data(), buffer_.size());
  written_ += buffer_.size();
  buffer_.clear();
  return file;
}

// Half full, since most look-ups miss, and a miss ends at a free slot.
std::vector<Slot> PackWriter::build_index(uint32_t& record_count) const {
  std::vector<Slot> slots((entries_.size() * 2) + 1);
  std::vector<uint32_t> low_halves(slots.size());
  for (const Entry& entry : entries_) {
    Slot wanted{.tag = Record::tag_of(entry.hash), .position = entry.position};
    auto low_half = static_cast<uint32_t>(entry.hash);
    size_t i = Slot::first_for(entry.hash, slots.size());
    while (slots[i].position != 0 && (slots[i].tag != wanted.tag || low_halves[i] != low_half)) {
      i = (i + 1) % slots.size();
    }
    if (slots[i].position == 0) record_count++;
    slots[i] = wanted;
    low_halves[i] = low_half;
  }
  return slots;
}

bool PackWriter::finish(std::span<const uint32_t> uses, uint32_t time, const std::string& path) {
  PackHeader header{
      .maker = maker_, .index_offset = size(), .use_count = static_cast<uint32_t>(uses.size()), .time = time};
  std::vector<Slot> slots = build_index(header.record_count);
  header.slot_count = slots.size();
  header.checksum = checksum_of(header);
  append(bytes_of<Slot>(slots));
  append(bytes_of(uses));
  if (!flush().write_at(0, &header, sizeof header) || has_failed_) return false;
  is_finished_ = std::rename(draft_path_.c_str(), path.c_str()) == 0;
  return is_finished_;
}

}  // namespace carafe::store
