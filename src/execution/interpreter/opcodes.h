// The template interpreter's instruction set. A bytecode that needs no resolution keeps its number and its row of the
// bytecode table, unless another does the same to the machine. The numbers that are left over go to quick forms, to
// field accesses and to superinstructions.
#pragma once

#include <array>
#include <span>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "object/address_space.h"

namespace carafe {

using Opcode = uint8_t;

// What the top of the operand stack is, if it is in a register.
enum class Top : uint8_t { in_memory, word, pair, float_, double_ };

inline constexpr int top_count = 5;
inline constexpr int opcode_count = 256;

constexpr Top top_of(BasicType type) {
  switch (type) {
    case BasicType::void_: return Top::in_memory;
    case BasicType::long_: return Top::pair;
    case BasicType::float_: return Top::float_;
    case BasicType::double_: return Top::double_;
    default: return Top::word;
  }
}

// The bytecode whose template serves this one too. Narrow references share all the templates of ints.
constexpr Bytecode canonical(Bytecode code) {
  using enum Bytecode;
  constexpr Bytecode loads[] = {iload, lload, fload, dload, iload};
  constexpr Bytecode stores[] = {istore, lstore, fstore, dstore, istore};
  auto from = [code](Bytecode first) { return static_cast<int>(code) - static_cast<int>(first); };
  if (code >= iload_0 && code <= aload_3) return loads[from(iload_0) / 4];
  if (code >= istore_0 && code <= astore_3) return stores[from(istore_0) / 4];
  if ((code >= aconst_null && code <= iconst_5) || code == bipush) return sipush;
  switch (code) {
    case aload: return iload;
    case astore: return istore;
    case aaload: return iaload;
    case castore: return sastore;
    case areturn: return ireturn;
    case if_acmpeq: return if_icmpeq;
    case if_acmpne: return if_icmpne;
    case ifnull: return ifeq;
    case ifnonnull: return ifne;
    case goto_w: return goto_;
    case jsr_w: return jsr;
    case ldc_w: return ldc;
    case anewarray: return newarray;
    default: return code;
  }
}

// These get templates of their own where references are wide.
constexpr bool depends_on_width(Bytecode code) {
  using enum Bytecode;
  return code == aaload || code == if_acmpeq || code == if_acmpne || code == ifnull || code == ifnonnull;
}

constexpr bool is_field_access(Bytecode code) { return code >= Bytecode::getstatic && code <= Bytecode::putfield; }
constexpr bool has_own_opcode(Bytecode code) {
  return (canonical(code) == code || depends_on_width(code)) && !is_field_access(code) && code != Bytecode::wide;
}

//  name, the bytecode that it is as long as
#define CARAFE_QUICK_FORMS(X)                                                                                \
  X(unresolved, nop)            /* Any instruction with a symbolic reference, until it has run. */           \
  X(unresolved_test, checkcast) /* The same for checkcast and instanceof, which resolve nothing for null. */ \
  X(guarded, nop)               /* One that needs a class which this thread is still initialising. */        \
  X(guarded_call, invokestatic) /* The same for a static call. */                                            \
  X(unusual_field, getfield)    /* An access that is too rare to have a template. */                         \
  X(get_referent, getfield)     /* Keeps what it reads alive. */                                             \
  X(ldc_object, ldc)                                                                                         \
  X(iinc_wide, jsr)                                                                                          \
  X(goto_back, goto_)                                                                                        \
  X(invoke_checked, invokespecial)   /* With a receiver_bound, and not through an interface. */              \
  X(invoke_handle, invokevirtual)    /* With a receiver and an appendix. */                                  \
  X(construct_object, invokespecial) /* A call of Object's constructor. */                                   \
  X(return_boolean, ireturn)                                                                                 \
  X(return_narrow, ireturn) /* Any other integer that is narrower than a reference. */                       \
  X(return_locked, return_) /* Any return of a method that may hold monitors. */

enum class Quick : uint8_t {
#define X(name, like) name,
  CARAFE_QUICK_FORMS(X)
#undef X
};

struct QuickFacts {
  std::string_view name;
  Bytecode like;
};

inline constexpr QuickFacts quick_facts[] = {
#define X(name, like) {#name, Bytecode::like},
    CARAFE_QUICK_FORMS(X)
#undef X
};

struct FieldAccess {
  Bytecode code;
  BasicType type;
  bool is_volatile = false;  // Only an instance field's store has templates for that.

  constexpr bool operator==(const FieldAccess&) const = default;
};

namespace opcode_detail {

using enum Bytecode;
using enum BasicType;

// clang-format off
inline constexpr FieldAccess field_accesses[] = {
    {getfield, byte}, {getfield, char_}, {getfield, short_}, {getfield, int_}, {getfield, long_},
    {getfield, float_}, {getfield, double_}, {getfield, reference},
    {getstatic, byte}, {getstatic, char_}, {getstatic, short_}, {getstatic, int_}, {getstatic, long_},
    {getstatic, reference},
    {putfield, boolean}, {putfield, byte}, {putfield, short_}, {putfield, int_}, {putfield, long_},
    {putfield, double_}, {putfield, reference},
    {putfield, boolean, true}, {putfield, int_, true}, {putfield, long_, true}, {putfield, reference, true},
    {putstatic, boolean}, {putstatic, byte}, {putstatic, short_}, {putstatic, int_}, {putstatic, long_},
    {putstatic, reference},
};
// clang-format on

struct SpareNumbers {
  std::array<Opcode, opcode_count> numbers{};
  size_t count = 0;
};

inline constexpr SpareNumbers spare = [] {
  SpareNumbers result;
  for (int number = 0; number < opcode_count; number++) {
    if (number >= bytecode_count || !has_own_opcode(Bytecode(number))) result.numbers[result.count++] = number;
  }
  return result;
}();

}  // namespace opcode_detail

using opcode_detail::field_accesses;

constexpr Opcode opcode_of(Bytecode code) { return static_cast<Opcode>(canonical(code)); }
constexpr Opcode opcode_of(Quick quick) { return opcode_detail::spare.numbers[static_cast<size_t>(quick)]; }

// The access must have a template, or else this gives `unusual_field`.
constexpr Opcode opcode_of(FieldAccess access) {
  for (size_t i = 0; i < std::size(field_accesses); i++) {
    if (field_accesses[i] == access) return opcode_detail::spare.numbers[std::size(quick_facts) + i];
  }
  return opcode_of(Quick::unusual_field);
}

constexpr Opcode superinstruction_opcode(size_t index) {
  return opcode_detail::spare.numbers[std::size(quick_facts) + std::size(field_accesses) + index];
}
inline constexpr size_t max_superinstructions =
    opcode_detail::spare.count - std::size(quick_facts) - std::size(field_accesses);

}  // namespace carafe
