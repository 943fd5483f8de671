// A hidden class's unique name. It stands in one more constant, at the end of the class's file.
#pragma once

#include <vector>

#include "runtime/thread.h"

namespace carafe {

// Holds what a renamed file has in place of the original's bytes and offsets.
class HiddenName {
 public:
  // `number` is the name's suffix; zero takes the next one.
  Result<void> give_to(Thread& thread, ClassFile& file, std::string_view given, uint64_t number);

 private:
  std::vector<uint8_t> bytes_;
  std::vector<uint32_t> offsets_;
};

// The name that the class was defined with.
inline std::string_view given_name(const Class& type) {
  return type.is_hidden ? type.name.substr(0, type.name.rfind('+')) : type.name;
}

// The file has no name at all until it is given a hidden one again.
inline ClassFile without_hidden_name(ClassFile file) {
  file.bytes = file.bytes.first(file.constant_offsets.back());
  file.constant_offsets = file.constant_offsets.first(file.constant_count() - 1);
  return file;
}

}  // namespace carafe
