#include "classfile/verification/stack_map.h"

#include "classfile/bytecodes.h"

namespace carafe::verification {
namespace {

// The first frame type of each range.
enum FrameType : uint8_t {

  same_with_one_operand = 64,
  reserved = 128,
  same_with_one_operand_extended = 247,
  same_extended = 251,  // Below it locals are chopped, and above it appended.
  full = 255,
};

}  // namespace

Result<std::span<const Frame>> StackMapReader::read(const Frame& initial) {
  rest_ = file_.find_attribute(code_.attributes(), "StackMapTable").value_or(Bytes{});
  if (rest_.empty()) return std::span<const Frame>{};
  size_t count = TRY(read_number(2));
  std::span<Frame> frames = arena_.make_array<Frame>(std::min(count, rest_.size()));
  Frame frame = initial;
  for (size_t i = 0; i < count; i++) {
    frame.stack = {};
    frame.bci += TRY(read_frame(frame)) + (i == 0 ? 0 : 1);
    frames[i] = frame;
    if (!is_instruction(frame.bci)) return frames.first(i + 1);
  }
  if (!rest_.empty()) return refuse("wrong attribute size");
  return frames;
}

// Turns the previous frame into the next, and returns its offset delta.
Result<uint16_t> StackMapReader::read_frame(Frame& frame) {
  uint16_t type = TRY(read_number(1));
  if (type < same_with_one_operand) return type;
  uint16_t delta = type < reserved ? type - same_with_one_operand : TRY(read_number(2));
  if (type < reserved || type == same_with_one_operand_extended) {
    frame.stack = TRY(read_types({}, 1, code_.max_stack()));
    return delta;
  }
  if (type < same_with_one_operand_extended) return refuse("reserved frame type");
  if (type == same_extended) return delta;

  if (type < same_extended) {
    TRY(chop(frame, same_extended - type));
  } else if (type < full) {
    frame.locals = TRY(read_types(frame.locals, type - same_extended, code_.max_locals()));
  } else {
    size_t local_count = TRY(read_number(2));
    frame.locals = TRY(read_types({}, local_count, code_.max_locals()));
    size_t operand_count = TRY(read_number(2));
    frame.stack = TRY(read_types({}, operand_count, code_.max_stack()));
  }
  frame.this_uninitialized =
      std::find(frame.locals.begin(), frame.locals.end(), Type::uninitialized_this) != frame.locals.end();
  return delta;
}

Result<void> StackMapReader::chop(Frame& frame, int count) {
  for (; count > 0; count--) {
    if (frame.locals.empty()) return refuse_frame("bad type array size");
    frame.locals = frame.locals.first(frame.locals.size() - (frame.locals.back().is_second_half() ? 2 : 1));
  }
  return {};
}

Result<std::span<const Type>> StackMapReader::read_types(std::span<const Type> kept, size_t count, size_t max_slots) {
  std::span<Type> slots = arena_.make_array<Type>(kept.size() + (2 * count));
  std::copy(kept.begin(), kept.end(), slots.begin());
  size_t size = kept.size();
  for (; count > 0; count--) {
    Type type = slots[size++] = TRY(read_type());
    if (type.is_first_half()) slots[size++] = type.second_half();
  }
  if (size > max_slots) return refuse_frame("bad type array size");
  return slots.first(size);
}

Result<Type> StackMapReader::read_type() {
  constexpr Type::Kind kinds_by_tag[] = {
      Type::top,    Type::int_,         Type::float_, Type::double_, Type::long_, Type::null, Type::uninitialized_this,
      Type::object, Type::uninitialized};
  uint16_t tag = TRY(read_number(1));
  if (tag >= std::size(kinds_by_tag)) return refuse("bad verification type");
  Type::Kind kind = kinds_by_tag[tag];
  if (kind == Type::object) {
    uint16_t index = TRY(read_number(2));
    if (file_.tag(index) != ConstantTag::class_) return refuse("bad class index");
    return types_.of_class_constant(index);
  }
  if (kind != Type::uninitialized) return kind;
  uint16_t bci = TRY(read_number(2));
  if (!is_instruction(bci) || Bytecode{code_.instructions()[bci]} != Bytecode::new_) {
    return refuse_frame("bad offset for Uninitialized");
  }
  return Type(kind, bci);
}

Result<uint16_t> StackMapReader::read_number(size_t size) {
  if (rest_.size() < size) return refuse("access beyond the end of attribute");
  uint16_t value = size == 1 ? rest_[0] : read_u2(rest_.data());
  rest_ = rest_.subspan(size);
  return value;
}

Thrown StackMapReader::refuse(std::string_view cause) {
  error_.has_malformed_stack_map = true;
  return refuse_frame(cause);
}

Thrown StackMapReader::refuse_frame(std::string_view cause) {
  return error_.raise(ClassFileError::Kind::class_format, format("StackMapTable format error: {}", cause));
}

}  // namespace carafe::verification
