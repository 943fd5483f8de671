#include "warm/store/merge.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "base/hash_map.h"

namespace carafe::store {
namespace {

// Packs are read and not mapped, since mapped pages would add to the program's resident set.
class Merger {
 public:
  explicit Merger(const MergeLimits& limits) : limits_(limits) {}

  // Latest first.
  void add_pack(const std::string& path) {
    File file(path, O_RDONLY);
    std::optional<struct stat> status = file.status();
    std::optional<PackHeader> header = status && is_trusted(*status) ? read_pack_header(file, *status) : std::nullopt;
    if (!header || (!files_.empty() && header->maker != maker_)) return;
    maker_ = header->maker;
    latest_time_ = std::max(latest_time_, header->time);
    files_.push_back(std::move(file));
    for (uint32_t tag : read<uint32_t>(header->uses_offset(), header->use_count)) note_use(tag, header->time);
    std::vector<Slot> slots = read<Slot>(header->index_offset, header->slot_count);
    std::sort(slots.begin(), slots.end(), [](Slot a, Slot b) { return a.position < b.position; });
    for (Slot slot : slots) {
      if (slot.position != 0 && !is_cancelled()) add_record(slot, *header);
    }
  }

  bool write(const std::string& draft_path, const std::string& path) {
    if (files_.empty()) return false;
    std::sort(chosen_.begin(), chosen_.end(), [](const Choice& a, const Choice& b) {
      return std::pair(b.use.time, a.use.rank) < std::pair(a.use.time, b.use.rank);
    });
    PackWriter writer(draft_path, maker_);
    std::vector<uint8_t> buffer;
    for (const Choice& choice : chosen_) {
      if (is_cancelled()) return false;
      if (latest_time_ - choice.use.time > limits_.idle_seconds || writer.size() + choice.extent > limits_.size) break;
      buffer.resize(choice.extent);
      if (!files_[choice.file].read_at(choice.slot.offset(), buffer.data(), buffer.size())) continue;
      auto record = load_unaligned<Record>(buffer.data());
      if (record.extent() != buffer.size()) continue;
      Bytes bytes = Bytes(buffer).subspan(sizeof(Record), record.size);
      record.last_used = choice.use.time;
      if (record.is_intact(bytes)) writer.add(record, bytes);
    }
    return !is_cancelled() && writer.finish(older_uses(), latest_time_, path);
  }

 private:
  struct Use {
    uint32_t time;
    uint32_t rank;
    bool has_record;
  };

  struct Choice {
    Slot slot;
    uint32_t file;
    uint32_t extent;
    Use use;
  };

  bool is_cancelled() const { return limits_.is_cancelled && *limits_.is_cancelled; }

  template <typename T>
  std::vector<T> read(uint64_t offset, size_t count) const {
    std::vector<T> items(count);
    if (!files_.back().read_at(offset, items.data(), count * sizeof(T))) items.clear();
    return items;
  }

  void note_use(uint32_t tag, uint32_t time) {
    if (uses_.try_emplace(tag, Use{.time = time, .rank = next_rank_++}).second) used_tags_.push_back(tag);
  }

  void add_record(Slot slot, const PackHeader& header) {
    Record record{};
    if (!files_.back().read_at(slot.offset(), &record, sizeof record)) return;
    if (slot.offset() + record.extent() > header.index_offset || !hashes_.insert(record.hash()).second) return;
    Use use{.time = std::min(record.last_used, header.time), .rank = next_rank_++};
    if (auto found = uses_.find(slot.tag); found != uses_.end()) {
      found.value().has_record = true;
      use = found->second;
    }
    chosen_.push_back({.slot = slot,
                       .file = static_cast<uint32_t>(files_.size() - 1),
                       .extent = static_cast<uint32_t>(record.extent()),
                       .use = use});
  }

  // Of records in packs that are not part of this merge, for the one that includes those.
  std::vector<uint32_t> older_uses() {
    constexpr size_t most = 1 << 16;
    std::erase_if(used_tags_, [&](uint32_t tag) { return uses_[tag].has_record; });
    used_tags_.resize(std::min(used_tags_.size(), most));
    return used_tags_;
  }

  MergeLimits limits_;
  Digest maker_{};
  uint32_t latest_time_ = 0;
  std::vector<File> files_;
  HashMap<uint32_t, Use> uses_;
  std::vector<uint32_t> used_tags_;
  HashSet<uint64_t> hashes_;
  std::vector<Choice> chosen_;
  uint32_t next_rank_ = 0;
};

}  // namespace

bool merge_packs(std::span<const std::string> packs, const std::string& draft_path, const std::string& path,
                 const MergeLimits& limits) {
  Merger merger(limits);
  std::for_each(packs.rbegin(), packs.rend(), [&](const std::string& pack) { merger.add_pack(pack); });
  return merger.write(draft_path, path);
}

bool merge_latest_packs(const ProgramFolder& program, size_t count, const MergeLimits& limits) {
  File folder(program.path(), O_RDONLY | O_DIRECTORY);
  if (!folder || (flock(folder.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) return false;
  std::vector<std::string> all = program.packs();
  std::span latest = std::span(all).last(std::min(count, all.size()));
  if (latest.size() < 2) return true;
  if (!merge_packs(latest, program.new_draft_path(), ProgramFolder::path_replacing(latest.back()), limits))
    return false;
  for (const std::string& pack : latest) unlink(pack.c_str());
  return true;
}

size_t count_worth_merging(std::span<const uint64_t> sizes, uint64_t affordable) {
  constexpr size_t tolerated = 4;
  if (sizes.size() <= tolerated) return 0;
  size_t best = 0;
  uint64_t later = 0;
  for (size_t count = 1; count <= sizes.size(); count++) {
    uint64_t size = sizes[sizes.size() - count];
    if (later + size > affordable) break;
    if (size <= later * 2) best = count;
    later += size;
  }
  return best;
}

}  // namespace carafe::store
