// Decodes a StackMapTable attribute (JVMS 4.7.4), which the parser has not looked into.
#pragma once

#include "base/bit_set.h"
#include "classfile/verification/types.h"

namespace carafe::verification {

// The types at one place in the code, by slot. Locals beyond the span are `top`.
struct Frame {
  uint32_t bci;
  std::span<const Type> locals;
  std::span<const Type> stack;
  bool this_uninitialized;
};

class StackMapReader {
 public:
  // `starts` holds the bci of every instruction.
  StackMapReader(const ClassFile& file, Code code, const BitSet& starts, TypeTable& types, Arena& arena,
                 ClassFileError& error)
      : file_(file), code_(code), starts_(starts), types_(types), arena_(arena), error_(error) {}

  // The frames in ascending order, up to the first that is not at an instruction.
  Result<std::span<const Frame>> read(const Frame& initial);

 private:
  Result<uint16_t> read_number(size_t size);
  Result<Type> read_type();
  Result<std::span<const Type>> read_types(std::span<const Type> kept, size_t count, size_t max_slots);
  Result<uint16_t> read_frame(Frame& frame);
  Result<void> chop(Frame& frame, int count);
  bool is_instruction(uint32_t bci) const { return bci < code_.length() && starts_.contains(bci); }
  Thrown refuse(std::string_view cause);
  // One that can be read, but does not fit the method.
  Thrown refuse_frame(std::string_view cause);

  const ClassFile& file_;
  Code code_;
  const BitSet& starts_;
  TypeTable& types_;
  Arena& arena_;
  ClassFileError& error_;
  Bytes rest_;
};

}  // namespace carafe::verification
