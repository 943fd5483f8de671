#include "warm/image/metadata_copier.h"

#include <sys/mman.h>

#include "base/os.h"
#include "runtime/vm.h"
#include "warm/image/recorded_memory.h"

namespace carafe::image {
namespace {

constexpr size_t block_alignment = 8;
// Linux maps nothing lower unless it is asked to, in a position-independent program.
constexpr uintptr_t lowest_mapping = uintptr_t{1} << 40;
constexpr uintptr_t end_of_mappings = uintptr_t{1} << 47;

bool is_mapped(uintptr_t address) {
  unsigned char is_resident = 0;
  return mincore(reinterpret_cast<void*>(align_down(address, os::page_size)), 1, &is_resident) == 0;
}

// Its end too.
bool holds(Bytes range, const void* pointer) {
  return range.data() && pointer >= range.data() && pointer <= range.data() + range.size();
}

size_t distance(Bytes range, const void* pointer) { return static_cast<const uint8_t*>(pointer) - range.data(); }

}  // namespace

MetadataCopier::MetadataCopier(const std::array<Bytes, anchor_count>& anchors)
    : anchors_(anchors), blocks_(recorded_blocks()), copies_(blocks_.size()) {}

std::optional<size_t> MetadataCopier::find_anchor(const void* pointer) const {
  for (size_t i = 0; i < anchor_count; i++) {
    if (holds(anchors_[i], pointer)) return i;
  }
  return std::nullopt;
}

std::optional<size_t> MetadataCopier::find_block(const void* pointer) const {
  auto after = std::upper_bound(blocks_.begin(), blocks_.end(), pointer,
                                [](const void* wanted, Bytes block) { return wanted < block.data(); });
  if (after == blocks_.begin() || !holds(after[-1], pointer)) return std::nullopt;
  return after - blocks_.begin() - 1;
}

void MetadataCopier::describe(const void* block, uint8_t traits) {
  if (std::optional<size_t> index = find_block(block)) copies_[*index].traits |= traits;
}

void MetadataCopier::reach(size_t block) {
  if (!std::exchange(copies_[block].is_reached, true)) unscanned_.push_back(block);
}

void MetadataCopier::scan(size_t block, FunctionRef<const void*(const void*)> redirect) {
  Copy& copy = copies_[block];
  if ((copy.traits & plain) != 0) return;
  Bytes bytes = blocks_[block];
  bool is_packed = (copy.traits & packed) != 0;
  size_t step = is_packed ? sizeof(uint32_t) : sizeof(void*);
  for (size_t offset = 0; offset + sizeof(void*) <= bytes.size(); offset += step) {
    auto word = load_unaligned<uintptr_t>(&bytes[offset]);
    if (word < lowest_mapping || word >= end_of_mappings) continue;
    if (numbers_.contains(reinterpret_cast<uintptr_t>(&bytes[offset]))) continue;
    if (is_packed && !find_block(reinterpret_cast<const void*>(word))) continue;
    const void* target = redirect(reinterpret_cast<const void*>(word));
    if (find_anchor(target)) {
      copy.traits |= written;
    } else if (std::optional<size_t> found = find_block(target)) {
      reach(*found);
    } else if (is_mapped(word)) {
      fail_making(format("a block of {} bytes has a pointer at {} that it cannot keep", bytes.size(), offset));
    } else {
      continue;
    }
    pointers_.push_back({static_cast<uint32_t>(block), static_cast<uint32_t>(offset), target});
  }
}

void MetadataCopier::add(const void* root, FunctionRef<const void*(const void*)> redirect) {
  std::optional<size_t> block = find_block(root);
  CHECK(block);
  reach(*block);
  while (!unscanned_.empty()) {
    size_t next = unscanned_.back();
    unscanned_.pop_back();
    scan(next, redirect);
  }
}

// In the order in which they were made, which is much the order in which they are used.
Section MetadataCopier::place_all(uint8_t part) {
  size_t start = end_;
  for (size_t i = 0; i < copies_.size(); i++) {
    if (!copies_[i].is_reached || (copies_[i].traits & (written | class_file)) != part) continue;
    copies_[i].offset = std::exchange(end_, align_up(end_ + blocks_[i].size(), block_alignment));
  }
  return {.offset = static_cast<uint32_t>(start), .size = static_cast<uint32_t>(end_ - start)};
}

void MetadataCopier::lay_out(Header& header) {
  header.written_size = sizeof(Header) + place_all(written).size;
  place_all(0);
  header.class_files = place_all(class_file);
}

uintptr_t MetadataCopier::address_of(const void* pointer) const {
  std::optional<size_t> block = find_block(pointer);
  CHECK(block && copies_[*block].is_reached);
  return base_address + copies_[*block].offset + distance(blocks_[*block], pointer);
}

void MetadataCopier::write(Header& header, std::vector<uint8_t>& file) const {
  file.resize(end_);
  for (size_t i = 0; i < copies_.size(); i++) {
    if (copies_[i].is_reached) std::copy(blocks_[i].begin(), blocks_[i].end(), file.begin() + copies_[i].offset);
  }
  std::array<std::vector<uint32_t>, anchor_count> relocations;
  for (const Pointer& pointer : pointers_) {
    uint32_t place = copies_[pointer.block].offset + pointer.offset;
    std::optional<size_t> anchor = find_anchor(pointer.target);
    if (anchor) relocations[*anchor].push_back(place);
    store_unaligned(&file[place], anchor ? distance(anchors_[*anchor], pointer.target) : address_of(pointer.target));
  }
  for (size_t i = 0; i < anchor_count; i++) {
    std::sort(relocations[i].begin(), relocations[i].end());
    const auto* bytes = reinterpret_cast<const uint8_t*>(relocations[i].data());
    header.relocations[i] = {.offset = static_cast<uint32_t>(file.size()),
                             .size = static_cast<uint32_t>(relocations[i].size() * sizeof(uint32_t))};
    file.insert(file.end(), bytes, bytes + header.relocations[i].size);
  }
}

}  // namespace carafe::image
