// The operations on vectors, which serve in two ways. A `lanewise` node is one of them on values. The body of a
// `vector_loop` is a list of them on numbered registers, each of which does for several rounds at once what one node
// does for a round.
#pragma once

#include <span>

#include "classfile/descriptor.h"

namespace carafe::compiler {

// clang-format off
#define CARAFE_VECTOR_OPERATIONS(X)                                                                                   \
  /* These run before the first round, on the node's input number `input`. */                                         \
  X(broadcast)    /* It is in each lane. */                                                                           \
  X(sequence)     /* It is in the first lane, and each further one has one more. */                                   \
  X(first_lane)   /* The others are zero. */                                                                          \
  /* That input is an Access's base, and the next its index in the first round. `number` is its offset. */            \
  X(load)         /* Extends elements of type `other`. */                                                             \
  X(load_one)     /* The same element in every lane and every round. */                                               \
  X(store)        /* Cuts `a` down to that type. */                                                                   \
  /* Of floating-point numbers, `minimum` is `b` unless `a` is less. */                                               \
  X(add) X(subtract) X(multiply) X(divide) X(minimum) X(maximum) X(bit_and) X(bit_or) X(bit_xor)                      \
  X(multiply_add) /* Adds the product to what `to` has. */                                                            \
  X(shift_left_by) X(shift_right_by) X(shift_right_unsigned_by)  /* By `b`, which is less than the width. */          \
  X(equal) X(greater)  /* All bits are set where it holds. */                                                         \
  X(shift_left) X(shift_right) X(shift_right_unsigned)  /* By `number`. */                                            \
  X(square_root) X(bit_count)                                                                                         \
  X(convert)      /* From type `other`. */                                                                            \
  X(reduce)       /* After the last round: the node's value is the lanes of `a`, combined by operation `number`. */   \
  /* The rest are for `lanewise` nodes alone. */                                                                      \
  X(greater_equal)     /* Of floating-point numbers. */                                                               \
  X(multiply_halves)   /* Of longs: the whole product of their lower halves, which are unsigned. */                   \
  X(blend)             /* The bytes of `b` where those of the third input are set, and else those of `a`. */          \
  X(convert_unsigned)  /* To a wider integer. */                                                                      \
  X(truncate)          /* From floating point to int, whose least value stands for whatever does not fit. */          \
  X(pack)              /* The lanes of `a` and then of `b`, at half the size. Those of an int or short must fit. */   \
  X(permute)           /* The ints of `b` that `a` names; or the bytes of `a` that `b` names, within each 16. */      \
  X(swap_halves)       /* Of 32 bytes. */                                                                             \
  X(drop_bytes)        /* Moves the lower 16 bytes down by `number`. */                                               \
  X(first_word)        /* The lowest 8 bytes, as an i64. */                                                           \
  X(sign_bits)         /* A bit for each lane, as an i64. Not of shorts. */
// clang-format on

#define X(name) name,
enum class VectorOp : uint8_t { CARAFE_VECTOR_OPERATIONS(X) };
#undef X
#define X(name) #name,
inline constexpr std::string_view vector_operation_names[] = {CARAFE_VECTOR_OPERATIONS(X)};
#undef X

// Of a `lanewise` node, whose inputs are `a`, `b` and what `to` has. There `broadcast` and `first_lane` take a number,
// a `sequence` is the bytes from zero up, and a shift may take its count from the first word of a second input.
struct Lanewise {
  VectorOp op;
  BasicType type;
  BasicType other;
  uint8_t bytes;  // Of the wider side: 16 or more.
  int32_t number;
};

struct VectorStep {
  static constexpr uint8_t unused = UINT8_MAX;

  VectorOp op = VectorOp::broadcast;
  BasicType type = BasicType::int_;  // Of a lane.
  BasicType other = type;
  uint8_t to = unused;
  uint8_t a = unused;
  uint8_t b = unused;
  uint8_t input = 0;
  int32_t number = 0;
  uint8_t scale = 0;  // Of an access's index.

  bool runs_before() const { return op < VectorOp::load; }
  bool is_access() const { return op >= VectorOp::load && op <= VectorOp::store; }
};

struct VectorSteps {
  // What a back end must be able to hold.
  static constexpr size_t most_registers = 15;
  static constexpr size_t most_streams = 6;  // Accesses that differ in their array, index or offset.

  int lanes;
  std::span<const VectorStep> steps;
  // A fault then ends the loop, before that round has had any effect. The rounds done are its `further_result`.
  bool may_fault;
};

}  // namespace carafe::compiler
