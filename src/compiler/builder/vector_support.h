// A call of jdk.internal.vm.vector.VectorSupport, in terms that are the same for all releases of the JDK.
#pragma once

#include "compiler/builder/intrinsics.h"
#include "compiler/ir/vector_boxes.h"

namespace carafe::compiler {

// The operators that have vector code, by the class library's numbers.
enum class VectorOperator : uint8_t {
  absolute = 0,
  negate = 1,
  square_root = 2,
  bit_count = 3,
  add = 4,
  subtract = 5,
  multiply = 6,
  divide = 7,
  minimum = 8,
  maximum = 9,
  bit_and = 10,
  bit_or = 11,
  bit_xor = 12,
  multiply_add = 13,
  shift_left = 14,
  shift_right = 15,
  shift_right_unsigned = 16,
  cast = 17,
  unsigned_cast = 18,
  reinterpret = 19,
  true_count = 20,
  first_true = 21,
  last_true = 22,
  to_long = 23,
  rotate_left = 24,
  rotate_right = 25,
  unsigned_minimum = 123,
  unsigned_maximum = 124,
};

enum class VectorMethod : uint8_t {
  from_bits,
  lanewise,
  reduce,
  reduce_mask,
  test_mask,
  compare,
  blend,
  convert,
  extract,
  insert,
  add_indexes,
  mask_up_to,
  count_off,
  rearrange,
  select_from,
  load,
  store,
};

// What the method does not take is null or zero.
struct VectorCall {
  // Nothing unless the method is known, its operator and classes are constants, and those have vector code.
  static std::optional<VectorCall> read(const IntrinsicCall& call);

  VectorOperator op() const { return static_cast<VectorOperator>(number); }

  VectorMethod method;
  int32_t number;       // An operator, a condition or a mode.
  VectorClass subject;  // Of the operands, and mostly of the result.
  VectorClass other;    // Of a conversion's result, or of a shuffle.
  VectorClass mask_class;
  std::array<Node*, 3> operands;
  Node* mask;
  Node* x;  // Numbers.
  Node* y;
  Node* base;  // As for Unsafe.
  Node* offset;
};

}  // namespace carafe::compiler
