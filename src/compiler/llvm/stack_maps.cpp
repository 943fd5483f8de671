#include "compiler/llvm/stack_maps.h"

#include "base/bits.h"

namespace carafe::compiler {
namespace {

constexpr uint32_t known_version = 3;
constexpr uint8_t large_constant = 5;

class StackMapReader {
 public:
  explicit StackMapReader(std::string_view section) : section_(section) {}

  std::optional<StackMaps> read() {
    if (next<uint32_t>() != known_version || next<uint32_t>() != 1) return std::nullopt;
    const auto constant_count = next<uint32_t>();
    const auto map_count = next<uint32_t>();
    skip(sizeof(uint64_t));  // The function's address.
    const auto stack_size = next<uint64_t>();
    skip(sizeof(uint64_t));  // Its share of the maps.
    while (is_sound_ && constants_.size() < constant_count) constants_.push_back(next<int64_t>());
    StackMaps result{.stack_size = static_cast<uint32_t>(stack_size)};
    while (is_sound_ && result.maps.size() < map_count) result.maps.push_back(read_map());
    if (!is_sound_ || stack_size > INT32_MAX) return std::nullopt;
    return result;
  }

 private:
  template <typename T>
  T next() {
    skip(sizeof(T));
    is_sound_ &= position_ <= section_.size();
    return is_sound_ ? load_unaligned<T>(&section_[position_ - sizeof(T)]) : 0;
  }
  void skip(size_t bytes) { position_ += bytes; }
  void skip_padding() { position_ = align_up(position_, sizeof(uint64_t)); }
  // It follows two reserved bytes.
  uint16_t next_count() { return next<uint32_t>() >> 16; }

  StackMap read_map() {
    StackMap map{.id = next<uint64_t>(), .offset = next<uint32_t>()};
    map.values.resize(next_count());
    for (MappedValue& value : map.values) value = read_value();
    skip_padding();
    skip(next_count() * sizeof(uint32_t));  // The registers that are live afterwards.
    skip_padding();
    return map;
  }

  MappedValue read_value() {
    const auto kind = static_cast<uint8_t>(next<uint16_t>());
    const auto size = next<uint16_t>();
    const auto dwarf_register = static_cast<uint16_t>(next<uint32_t>());
    const auto number = next<int32_t>();
    is_sound_ &= size == sizeof(uint64_t) && kind != 0 && kind <= large_constant;
    if (kind != large_constant) {
      return {.kind = static_cast<MappedValue::Kind>(kind), .dwarf_register = dwarf_register, .number = number};
    }
    is_sound_ &= static_cast<uint32_t>(number) < constants_.size();
    return {.kind = MappedValue::Kind::constant, .number = is_sound_ ? constants_[number] : 0};
  }

  std::string_view section_;
  size_t position_ = 0;
  bool is_sound_ = true;
  std::vector<int64_t> constants_;
};

}  // namespace

std::optional<StackMaps> StackMaps::read(std::string_view section) { return StackMapReader(section).read(); }

}  // namespace carafe::compiler
