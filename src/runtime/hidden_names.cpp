#include "runtime/hidden_names.h"

#include "runtime/throwables.h"

namespace carafe {
namespace {

// The verifier compares types by name, so the class file must not have guessed this one.
std::string make_name(const ClassFile& file, std::string_view given, uint64_t number) {
  static std::atomic<uint64_t> count = 0;
  std::string_view text(reinterpret_cast<const char*>(file.bytes.data()), file.bytes.size());
  for (;; number = 0) {
    std::string suffix = format("+0x{:016x}", number != 0 ? number : ++count);
    if (text.find(suffix) == std::string_view::npos) return std::string(given) + suffix;
  }
}

}  // namespace

// Only the class's own constant gets the new name. The old one, in a descriptor, means whatever the loader says, so the
// verifier must not take the two for one type.
Result<void> HiddenName::give_to(Thread& thread, ClassFile& file, std::string_view given, uint64_t number) {
  constexpr size_t longest_name = UINT16_MAX - 19;
  if (given.size() > longest_name || file.constant_count() == UINT16_MAX) {
    return thread.raise<ClassFormatError>("No room for a hidden class's name in class file {}", given);
  }
  std::string name = make_name(file, given, number);
  bytes_.assign(file.bytes.begin(), file.bytes.end());
  offsets_.assign(file.constant_offsets.begin(), file.constant_offsets.end());
  store_unaligned(&bytes_[offsets_[file.this_index] + 1], __builtin_bswap16(offsets_.size()));
  offsets_.push_back(bytes_.size());
  bytes_.insert(bytes_.end(), {static_cast<uint8_t>(ConstantTag::utf8), static_cast<uint8_t>(name.size() >> 8),
                               static_cast<uint8_t>(name.size())});
  bytes_.insert(bytes_.end(), name.begin(), name.end());
  file.bytes = bytes_;
  file.constant_offsets = offsets_;
  return {};
}

}  // namespace carafe
