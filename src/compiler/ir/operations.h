// Every operation of the IR: its inputs, its payload, its effects and its meaning.
#pragma once

#include <string_view>

#include "compiler/ir/type.h"

namespace carafe::compiler {

// clang-format off
// name, number of inputs (-1 if it varies), payload, effects
#define CARAFE_OPERATIONS(X)                                                                                           \
  /* Constants are in no block, and are made wherever they are used. */                                                \
  X(constant,        0, bits,      pure)  /* A number: an i32 is sign-extended, an f32 is its bits zero-extended. */   \
  X(object,          0, object,    pure)  /* A constant ref, or null. */                                               \
  X(class_pointer,   0, class_id,  pure)  /* The Class*, as an i64. */                                                 \
                                                                                                                       \
  /* These open a block. */                                                                                            \
  X(parameter,       0, index,     pinned)  /* The index-th argument; the receiver is the first, a long counts once. */\
  X(osr_local,       0, index,     pinned)  /* The interpreted frame's local at that index of FrameState::locals(). */ \
  X(phi,            -1, none,      pinned)  /* One input for each predecessor, in their order. */                      \
  X(caught,          0, none,      pinned | writes)  /* The exception in flight, which is no longer pending. */        \
                                                                                                                       \
  /* Its input, with a type that holds from here on. It is in no block, and only the graph builder sees one. */       \
  X(refine,          1, none,      pinned)                                                                             \
  X(thread,          0, none,      pure)  /* The ThreadContext*, as an i64. */                                         \
  X(heap_base,       0, none,      pure)  /* As an i64. */                                                             \
                                                                                                                       \
  /* Java's arithmetic. Inputs have the node's kind, and a commutative operation has a constant on the right. */       \
  X(add,             2, none,      pure | commutes)                                                                    \
  X(subtract,        2, none,      pure)                                                                               \
  X(multiply,        2, none,      pure | commutes)                                                                    \
  X(divide,          2, none,      pinned)  /* An integer divisor is not zero; MIN / -1 is MIN. */                     \
  X(remainder,       2, none,      pinned)  /* Integers only; the divisor is not zero; MIN % -1 is 0. */               \
  X(negate,          1, none,      pure)                                                                               \
  X(multiply_high,   2, none,      pure | commutes)  /* The upper half of the signed product of two i64s. */           \
  X(bit_and,         2, none,      pure | commutes)                                                                    \
  X(bit_or,          2, none,      pure | commutes)                                                                    \
  X(bit_xor,         2, none,      pure | commutes)                                                                    \
  /* The count is an i32, taken modulo the width. */                                                                   \
  X(shift_left,      2, none,      pure)                                                                               \
  X(shift_right,     2, none,      pure)                                                                               \
  X(shift_right_unsigned, 2, none, pure)                                                                               \
  X(rotate_left,     2, none,      pure)                                                                               \
  /* These three take an i32 or an i64 and give an i32. Zero has as many zeros as it has bits. */                      \
  X(leading_zeros,   1, none,      pure)                                                                               \
  X(trailing_zeros,  1, none,      pure)                                                                               \
  X(bit_count,       1, none,      pure)                                                                               \
  X(reverse_bytes,   1, none,      pure)                                                                               \
  /* Floating point only. `round_down`, `round_up` and `round_even` keep the kind. */                                  \
  X(absolute,        1, none,      pure)                                                                               \
  X(square_root,     1, none,      pure)                                                                               \
  X(minimum,         2, none,      pure)  /* As Math.min and Math.max. */                                              \
  X(maximum,         2, none,      pure)                                                                               \
  X(multiply_add,    3, none,      pure)  /* a * b + c, rounded once. */                                               \
  X(round_down,      1, none,      pure)                                                                               \
  X(round_up,        1, none,      pure)                                                                               \
  X(round_even,      1, none,      pure)                                                                               \
  /* From the input's kind to the node's. */                                                                           \
  X(convert,         1, none,      pure)  /* As Java's casts: i2l, l2i, i2d, d2i (saturating, NaN is 0), d2f... */     \
  X(reinterpret,     1, none,      pure)  /* The same bits: i32 and f32, or i64 and f64. */                \
  X(narrow,          1, narrowed,  pure)  /* i2b, i2c or i2s. */                                                       \
                                                                                                                       \
  /* The first two inputs are those of the Condition, here and in `guard` and `branch`. */                             \
  X(compare,         2, none,      pinned | conditional)  /* 1 if it holds, or else 0. */                              \
  X(select,          4, none,      pinned | conditional)  /* The third input if it holds, or else the fourth. Only */  \
                                                          /* integers and refs, and no test of a class. */             \
                                                                                                                       \
  /* Memory. The first two inputs are the base and the index of the Access. */                                         \
  X(load,            2, access,    pinned | reads)                                                                     \
  X(store,           3, access,    pinned | writes)  /* Stores the low bits of the third input. */                     \
  /* These three are atomic and full fences, and give the value that they found. Only i32s, i64s and refs. */          \
  X(compare_exchange, 4, access,   pinned | writes | orders)  /* Then the expected value and the new one. */           \
  X(exchange,        3, access,    pinned | writes | orders)                                                           \
  X(fetch_add,       3, access,    pinned | writes | orders)                                                           \
  /* As System.arraycopy of at most few_bytes of primitives, with arguments that have been checked. */                 \
  X(copy_few,        5, narrowed,  pinned | reads | writes)                                                            \
  X(fence,           0, none,      pinned | writes | orders)  /* No load after it passes a store before it. */         \
  X(compiler_fence,  0, none,      pinned | writes | orders)  /* All the weaker fences, which x86 gives for free. */   \
  X(class_of,        1, none,      pinned)  /* The Class* of a ref that is not null, as an i64. */                     \
  X(keep_alive,     -1, none,      pinned | writes)  /* No code, but the inputs are live up to here. */                \
  X(spin_hint,       0, none,      pinned | writes | orders)                                                           \
                                                                                                                       \
  /* Each deoptimises to its state, for its Reason, unless all is well. */                                             \
  X(null_check,      1, none,      pinned | traps)  /* May be left to a fault of the next access through the input. */ \
  X(guard,           2, none,      pinned | traps | conditional)  /* The condition must hold. */                       \
  X(spend,           0, index,     pinned | traps)  /* Takes so much from the code's budget, which must last. */       \
  /* The answers in Graph::gates[index] must have been confirmed when the code was installed. Until then, whatever */  \
  /* the gate dominates may rely on falsehoods and name null for a constant, so no access may be moved before it. */   \
  X(gate,            0, index,     pinned | traps)                                                                     \
                                                                                                                       \
  /* The object is zeroed. The class is one that may be instantiated. */                                               \
  X(new_instance,    0, class_id,  pinned | safepoint | throws)                                                        \
  X(new_array,       1, class_id,  pinned | safepoint | throws)  /* The array's class; the length is not negative. */  \
  /* As Integer.valueOf or Long.valueOf. The value is followed by two constants: the class's cache, which starts at */ \
  /* first_cached_box, and the offset of the class's field. */                                                         \
  X(box,             3, class_id,  pinned | safepoint | throws)                                                        \
  /* Only states use this: an object that deoptimisation is to build. The inputs are an array's length or zero, and */ \
  /* then the offset, the BasicType and the value of each field that is not zero. These may refer to each other. */    \
  /* For a `box`, the value is followed by a field at offset zero, which is the cache. */                              \
  /* An array may have just one field, whose value is a vector. Its type is void, or for a mask minus a lane's size. */\
  X(virtual_object, -1, class_id,  pinned)                                                                             \
  /* An array in the frame, which is zeroed here. It is only the base of loads and stores, and in states. The */       \
  /* inputs are those of a `virtual_object` with one field of type void: the first word, from the frame pointer. */    \
  /* A reference takes a whole word there. */                                                                          \
  X(stack_array,     4, class_id,  pinned)                                                                             \
  /* Runs its steps for as many rounds as the first input says, a multiple of their lanes; see vector_steps.h. */      \
  X(vector_loop,    -1, steps,     pinned | reads | writes | orders)                                                   \
  X(lanewise,       -1, lanewise,  pure)  /* One operation on vectors; see vector_steps.h. */                          \
  /* As `load` and `store`, of Access::vector_bytes. A further input is a mask of lanes of 4 or 8 bytes: the others */ \
  /* are not touched, and are loaded as zeros. */                                                                      \
  X(vector_load,    -1, access,    pinned | reads)                                                                     \
  X(vector_store,   -1, access,    pinned | writes)                                                                    \
  /* An object of the Vector API that has not been allocated; see ir/vector_boxes.h. A checkpoint comes between it */  \
  /* and any use but in a state. Only the graph builder and `box_vectors` see one. */                                  \
  X(vector_box,      4, class_id,  pinned)                                                                             \
  /* Lends its state, which resumes `before`, to nodes that passes put here. The back end never sees one. */           \
  X(checkpoint,      0, none,      pinned | traps)                                                                     \
  /* The input is not null. The state is that after the monitor has been entered. */                                   \
  X(monitor_enter,   1, none,      pinned | writes | orders | safepoint)                                               \
  /* Exits the monitor on top of the lock stack. It cannot fail and reaches no safepoint. */                           \
  X(monitor_exit,    0, none,      pinned | writes | orders)                                                           \
  /* A safepoint poll, on the back edge of a loop. The stack check is the back end's own affair. */    \
  X(poll,            0, none,      pinned | writes | safepoint | throws)                                               \
                                                                                                                       \
  /* The inputs are the arguments, and a receiver is not null. See Node for calls that end their block. */             \
  X(call_direct,    -1, call,      java_call)  /* Through the method's compiled_entry. It may be a linker. */          \
  X(call_virtual,   -1, call,      java_call)  /* The receiver's dispatch_table()[dispatch_index]. */                  \
  X(call_interface, -1, call,      java_call)  /* As a LinkedCall with Dispatch::interface and the target's bound. */  \
  /* C++ functions. A runtime function takes the Thread& before the inputs, and throws by leaving an exception */      \
  /* pending. A leaf takes just the inputs. Both take and give a ref as the encoded word. */                           \
  X(call_runtime,   -1, function,  java_call)                                                                          \
  X(call_leaf,      -1, function,  pinned | reads | writes)                                                            \
  /* Runs Graph::llvm_loops[index] on the inputs, and gives the number of the exit that it took. */                    \
  X(call_llvm,      -1, index,     pinned | reads | writes | orders)                                                   \
  /* A value that the input has left on the stack: a `call_llvm` at that exit, or a `vector_loop` that may fault. */   \
  /* No other call comes between them. */                                                                              \
  X(further_result,  1, index,     pinned)                                                                             \
                                                                                                                       \
  /* These end a block. */                                                                                             \
  X(jump,            0, none,      ends)                                                                               \
  X(branch,          2, probability, ends | conditional)  /* To the first successor if it holds, else the second. */    \
  X(switch_,         1, cases,     ends)  /* On an i32. The first successor is the default. */                         \
  X(return_,        -1, none,      ends)  /* The result, if there is one. No monitor is held. */                       \
  X(unwind,          1, none,      ends)  /* Leaves the frame, which holds no monitor, and throws in the caller. */    \
  X(deoptimize,      0, none,      ends | traps)                                                                       \
  X(unreachable,     0, none,      ends)  /* Follows a call that always throws. */
// clang-format on

enum class Op : uint8_t {
#define X(name, inputs, payload, effects) name,
  CARAFE_OPERATIONS(X)
#undef X
};

constexpr bool is_allocation(Op op) { return op >= Op::new_instance && op <= Op::box; }

inline constexpr int32_t first_cached_box = -128;
inline constexpr int32_t few_bytes = 64;

// The member of Node's union that is in use.
enum class Payload : uint8_t {
  none,
  bits,
  object,
  class_id,
  index,
  narrowed,
  access,
  call,
  function,
  cases,
  steps,
  lanewise,
  probability
};

namespace effect {
inline constexpr uint16_t pure = 0;              // Depends on its inputs alone.
inline constexpr uint16_t pinned = 1 << 0;       // May rely on the guards and branches before it.
inline constexpr uint16_t reads = 1 << 1;        // Depends on memory.
inline constexpr uint16_t writes = 1 << 2;       // Changes something, so it stays even if its value is unused.
inline constexpr uint16_t orders = 1 << 3;       // No access may pass it.
inline constexpr uint16_t traps = 1 << 4;        // Has a state and a reason.
inline constexpr uint16_t safepoint = 1 << 5;    // Has a state, to which the frame may be deoptimised when it is over.
inline constexpr uint16_t throws = 1 << 6;       //
inline constexpr uint16_t conditional = 1 << 7;  // Has a condition.
inline constexpr uint16_t commutes = 1 << 8;
inline constexpr uint16_t ends = 1 << 9;
inline constexpr uint16_t java_call = pinned | reads | writes | orders | safepoint | throws;
}  // namespace effect

struct OperationFacts {
  std::string_view name;
  int8_t input_count;
  Payload payload;
  uint16_t effects;
};

namespace effect {
inline constexpr OperationFacts operation_facts[] = {
#define X(name, inputs, payload, effects) \
  {{#name, sizeof #name - (std::string_view(#name).ends_with('_') ? 2 : 1)}, inputs, Payload::payload, effects},
    CARAFE_OPERATIONS(X)
#undef X
};
}  // namespace effect

constexpr const OperationFacts& facts_of(Op op) { return effect::operation_facts[static_cast<int>(op)]; }

// A relation between two inputs, a and b. Each stands beside its opposite, except as negated() says.
//
// Both inputs have one kind, and a constant is on the right. Refs are only tested for equality. For floating point,
// `below` and its like also hold if either input is NaN, as does `not_equal`; the others then fail.
//
// In the tests of classes b is a Class*, often a `class_pointer`:
//   subtype   a is a Class*, or a ref that is not null and stands for its class; it is a subtype of b
//   instance  a is a ref that is not null, and an instance of b
//   castable  a is a ref that is null, or an instance of b
//   exact     a is a ref that is not null, and its class is b, which is a `class_pointer`
// clang-format off
#define CARAFE_CONDITIONS(X)                                                       \
  X(equal) X(not_equal)                                                            \
  X(less) X(greater_equal) X(greater) X(less_equal)                                \
  X(below) X(above_equal) X(above) X(below_equal) /* Unsigned. */                  \
  X(subtype) X(not_subtype) X(instance) X(not_instance)                            \
  X(castable) X(not_castable) X(exact) X(not_exact)

// Why compiled code gave up.
#define CARAFE_REASONS(X)                                                                       \
  X(null_check) X(bounds_check) X(class_check) X(store_check) X(zero_divisor) X(negative_size)  \
  X(unresolved) X(uninitialized)                                                                \
  X(exception)    /* One was thrown where the code has no edge for it. */                       \
  X(intrinsic)    /* The arguments are such that the method itself must run. */                 \
  X(speculation)                                                                                \
  X(loop_class)   /* A speculation on a class that was moved before its loop. */                \
  X(unreached)    /* The profile said that this path is never taken. */                         \
  X(hot)          /* The code has run enough for the next tier. */                              \
  X(stress)       /* For no reason, under -XX:DeoptimizationStressInterval. */                  \
  X(gate)         /* Stored code has reached a gate that is closed. */                          \
  X(unbalanced_monitors)
// clang-format on

#define X(name) name,
enum class Condition : uint8_t { CARAFE_CONDITIONS(X) };
enum class Reason : uint8_t { CARAFE_REASONS(X) };
#undef X

#define X(name) #name,
inline constexpr std::string_view condition_names[] = {CARAFE_CONDITIONS(X)};
inline constexpr std::string_view reason_names[] = {CARAFE_REASONS(X)};
#undef X

constexpr std::string_view name_of(Condition condition) { return condition_names[static_cast<int>(condition)]; }
constexpr std::string_view name_of(Reason reason) { return reason_names[static_cast<int>(reason)]; }

constexpr bool tests_class(Condition condition) { return condition >= Condition::subtype; }
constexpr bool tests_order(Condition condition) { return condition >= Condition::less && !tests_class(condition); }

// Holds just when `condition` does not, for inputs of that kind.
constexpr Condition negated(Condition condition, Kind kind) {
  int opposite = static_cast<int>(condition) ^ 1;
  if (is_floating(kind) && tests_order(condition)) opposite += condition < Condition::below ? 4 : -4;
  return static_cast<Condition>(opposite);
}

// The same relation with a and b exchanged. Not for tests of classes.
constexpr Condition mirrored(Condition condition) {
  if (!tests_order(condition)) return condition;
  return static_cast<Condition>(((static_cast<int>(condition) - 2) ^ 2) + 2);
}

}  // namespace carafe::compiler
