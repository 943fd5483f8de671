// Reads the stack maps that LLVM writes for a function, in version 3 of their format.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace carafe::compiler {

// Where a word is.
struct MappedValue {
  enum class Kind : uint8_t {
    register_ = 1,
    address,  // It is the register plus the number.
    memory,   // It lies at that address.
    constant,
  };

  Kind kind;
  uint16_t dwarf_register;
  int64_t number;

  bool operator==(const MappedValue&) const = default;
};

struct StackMap {
  uint64_t id;
  uint32_t offset;  // Of a patchpoint's start, or a statepoint's end.
  std::vector<MappedValue> values;
};

struct StackMaps {
  // Gives nothing if the section is malformed, the frame's size varies, or a value is not a whole word.
  static std::optional<StackMaps> read(std::string_view section);

  uint32_t stack_size;         // Below the return address.
  std::vector<StackMap> maps;  // In the order of the code. LLVM may have dropped a point, or copied it.
};

}  // namespace carafe::compiler
