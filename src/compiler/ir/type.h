// What is known of a value wherever it is used.
#pragma once

#include "classfile/descriptor.h"
#include "compiler/ids.h"

namespace carafe::compiler {

// Booleans, bytes, chars and shorts are i32s, already extended. Native addresses and Class pointers are i64s. A ref is
// the encoded word of object/reference.h, and the only kind that the collector sees. A vector has `vector_size` bytes,
// which each operation divides into lanes as it sees fit. Those beyond the lanes that its maker names hold anything.
enum class Kind : uint8_t { none, i32, i64, f32, f64, ref, vector };

inline constexpr int vector_size = 32;

constexpr bool is_integer(Kind kind) { return kind == Kind::i32 || kind == Kind::i64; }
constexpr bool is_floating(Kind kind) { return kind == Kind::f32 || kind == Kind::f64; }
constexpr bool takes_two_slots(Kind kind) { return kind == Kind::i64 || kind == Kind::f64; }

constexpr Kind kind_of(BasicType type) {
  switch (type) {
    case BasicType::long_: return Kind::i64;
    case BasicType::float_: return Kind::f32;
    case BasicType::double_: return Kind::f64;
    case BasicType::reference: return Kind::ref;
    case BasicType::void_: return Kind::none;
    default: return Kind::i32;
  }
}

constexpr BasicType basic_type_of(Kind kind) {
  constexpr BasicType types[] = {BasicType::void_,  BasicType::int_,    BasicType::long_,
                                 BasicType::float_, BasicType::double_, BasicType::reference};
  return types[static_cast<int>(kind)];
}
using carafe::basic_type_of;

struct Type {
  constexpr Type(Kind kind = Kind::none) : kind(kind) {}

  static constexpr Type range(int32_t low, int32_t high) {
    Type type{Kind::i32};
    type.low = low;
    type.high = high;
    return type;
  }
  static constexpr Type instance(ClassId bound, bool is_non_null = false, bool is_exact = false) {
    Type type{Kind::ref};
    type.bound = bound;
    type.is_non_null = is_non_null;
    type.is_exact = is_exact;
    return type;
  }
  // Of a value that was loaded from memory.
  static constexpr Type stored(BasicType type) {
    switch (type) {
      case BasicType::boolean: return range(0, 1);
      case BasicType::byte: return range(INT8_MIN, INT8_MAX);
      case BasicType::char_: return range(0, UINT16_MAX);
      case BasicType::short_: return range(INT16_MIN, INT16_MAX);
      default: return kind_of(type);
    }
  }

  constexpr bool is_within(const Type& other) const { return low >= other.low && high <= other.high; }
  constexpr bool operator==(const Type&) const = default;

  Kind kind;
  // A ref is null or an instance of `bound`, if there is one. This is proved, so an interface that is merely declared
  // is never the bound.
  bool is_non_null = false;
  bool is_exact = false;
  ClassId bound = ClassId::none;
  // An i32 lies between these, inclusive.
  int32_t low = INT32_MIN;
  int32_t high = INT32_MAX;
};

}  // namespace carafe::compiler
