// Copies the C++ data that a root leads to into the image, with no knowledge of its types, so a new member of Class or
// Method needs no line here.
//
// An aligned word whose value lies in a recorded block or an anchor is taken for a pointer. Those addresses are 47 bits
// wide, and the blocks that hold hashes and offsets are declared plain. A word that points to other mapped memory would
// dangle in the next run, and is an error. A table that hashes addresses must not be reachable.
#pragma once

#include <vector>

#include "base/hash_map.h"
#include "warm/image/format.h"

namespace carafe::image {

class MetadataCopier {
 public:
  enum Trait : uint8_t {
    plain = 1 << 0,       // It holds no pointer.
    packed = 1 << 1,      // It holds numbers of any kind, and pointers only to other blocks, aligned to four bytes.
    written = 1 << 2,     // Most runs write to it.
    class_file = 1 << 3,  // None does.
  };

  // Only the blocks that exist by now can be copied.
  explicit MetadataCopier(const std::array<Bytes, anchor_count>& anchors);

  // Does nothing for null.
  void describe(const void* block, uint8_t traits);
  // The word in which this member lies is no pointer, whatever it looks like.
  void describe_number(const void* member) {
    numbers_.insert(align_down(reinterpret_cast<uintptr_t>(member), sizeof(void*)));
  }
  // `redirect` is shown each pointer that is found, and returns it or one to put in its place.
  void add(const void* root, FunctionRef<const void*(const void*)> redirect);
  // After the last add(). The metadata follows the header.
  void lay_out(Header& header);
  // After lay_out(): where the place will be when the image is mapped.
  uintptr_t address_of(const void* pointer) const;
  // Appends the metadata, as it is now, and the relocations to a file that has room for the header.
  void write(Header& header, std::vector<uint8_t>& file) const;

 private:
  struct Copy {
    uint32_t offset = 0;
    uint8_t traits = 0;
    bool is_reached = false;
  };
  struct Pointer {
    uint32_t block;
    uint32_t offset;
    const void* target;
  };

  std::optional<size_t> find_anchor(const void* pointer) const;
  std::optional<size_t> find_block(const void* pointer) const;
  Section place_all(uint8_t part);
  void reach(size_t block);
  void scan(size_t block, FunctionRef<const void*(const void*)> redirect);

  std::array<Bytes, anchor_count> anchors_;
  std::span<const Bytes> blocks_;
  std::vector<Copy> copies_;    // One for each block.
  HashSet<uintptr_t> numbers_;  // By address.
  std::vector<size_t> unscanned_;
  std::vector<Pointer> pointers_;
  size_t end_ = sizeof(Header);
};

}  // namespace carafe::image
