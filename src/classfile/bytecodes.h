// Every fact about a bytecode (JVMS 6.5) that a table can hold.
//
// `pops` and `pushes` list operand types from the bottom of the stack up: I, J, F, D, A for any reference and R for a
// return address. "*" means that they depend on the operands or on what is on the stack.
#pragma once

#include <cstdint>
#include <string_view>

namespace carafe {

//  name, code, operands, pops, pushes, traits
// clang-format off
#define CARAFE_BYTECODES(X) \
  X(nop,             0x00, none,       "",    "",  pure) \
  X(aconst_null,     0x01, none,       "",    "A", pure) \
  X(iconst_m1,       0x02, none,       "",    "I", pure) \
  X(iconst_0,        0x03, none,       "",    "I", pure) \
  X(iconst_1,        0x04, none,       "",    "I", pure) \
  X(iconst_2,        0x05, none,       "",    "I", pure) \
  X(iconst_3,        0x06, none,       "",    "I", pure) \
  X(iconst_4,        0x07, none,       "",    "I", pure) \
  X(iconst_5,        0x08, none,       "",    "I", pure) \
  X(lconst_0,        0x09, none,       "",    "J", pure) \
  X(lconst_1,        0x0a, none,       "",    "J", pure) \
  X(fconst_0,        0x0b, none,       "",    "F", pure) \
  X(fconst_1,        0x0c, none,       "",    "F", pure) \
  X(fconst_2,        0x0d, none,       "",    "F", pure) \
  X(dconst_0,        0x0e, none,       "",    "D", pure) \
  X(dconst_1,        0x0f, none,       "",    "D", pure) \
  X(bipush,          0x10, signed8,    "",    "I", pure) \
  X(sipush,          0x11, signed16,   "",    "I", pure) \
  X(ldc,             0x12, constant8,  "",    "*", may_throw) \
  X(ldc_w,           0x13, constant16, "",    "*", may_throw) \
  X(ldc2_w,          0x14, constant16, "",    "*", may_throw) \
  X(iload,           0x15, local,      "",    "I", pure) \
  X(lload,           0x16, local,      "",    "J", pure) \
  X(fload,           0x17, local,      "",    "F", pure) \
  X(dload,           0x18, local,      "",    "D", pure) \
  X(aload,           0x19, local,      "",    "A", pure) \
  X(iload_0,         0x1a, none,       "",    "I", pure) \
  X(iload_1,         0x1b, none,       "",    "I", pure) \
  X(iload_2,         0x1c, none,       "",    "I", pure) \
  X(iload_3,         0x1d, none,       "",    "I", pure) \
  X(lload_0,         0x1e, none,       "",    "J", pure) \
  X(lload_1,         0x1f, none,       "",    "J", pure) \
  X(lload_2,         0x20, none,       "",    "J", pure) \
  X(lload_3,         0x21, none,       "",    "J", pure) \
  X(fload_0,         0x22, none,       "",    "F", pure) \
  X(fload_1,         0x23, none,       "",    "F", pure) \
  X(fload_2,         0x24, none,       "",    "F", pure) \
  X(fload_3,         0x25, none,       "",    "F", pure) \
  X(dload_0,         0x26, none,       "",    "D", pure) \
  X(dload_1,         0x27, none,       "",    "D", pure) \
  X(dload_2,         0x28, none,       "",    "D", pure) \
  X(dload_3,         0x29, none,       "",    "D", pure) \
  X(aload_0,         0x2a, none,       "",    "A", pure) \
  X(aload_1,         0x2b, none,       "",    "A", pure) \
  X(aload_2,         0x2c, none,       "",    "A", pure) \
  X(aload_3,         0x2d, none,       "",    "A", pure) \
  X(iaload,          0x2e, none,       "AI",  "I", may_throw) \
  X(laload,          0x2f, none,       "AI",  "J", may_throw) \
  X(faload,          0x30, none,       "AI",  "F", may_throw) \
  X(daload,          0x31, none,       "AI",  "D", may_throw) \
  X(aaload,          0x32, none,       "AI",  "A", may_throw) \
  X(baload,          0x33, none,       "AI",  "I", may_throw) \
  X(caload,          0x34, none,       "AI",  "I", may_throw) \
  X(saload,          0x35, none,       "AI",  "I", may_throw) \
  X(istore,          0x36, local,      "I",   "",  pure) \
  X(lstore,          0x37, local,      "J",   "",  pure) \
  X(fstore,          0x38, local,      "F",   "",  pure) \
  X(dstore,          0x39, local,      "D",   "",  pure) \
  X(astore,          0x3a, local,      "A",   "",  pure) \
  X(istore_0,        0x3b, none,       "I",   "",  pure) \
  X(istore_1,        0x3c, none,       "I",   "",  pure) \
  X(istore_2,        0x3d, none,       "I",   "",  pure) \
  X(istore_3,        0x3e, none,       "I",   "",  pure) \
  X(lstore_0,        0x3f, none,       "J",   "",  pure) \
  X(lstore_1,        0x40, none,       "J",   "",  pure) \
  X(lstore_2,        0x41, none,       "J",   "",  pure) \
  X(lstore_3,        0x42, none,       "J",   "",  pure) \
  X(fstore_0,        0x43, none,       "F",   "",  pure) \
  X(fstore_1,        0x44, none,       "F",   "",  pure) \
  X(fstore_2,        0x45, none,       "F",   "",  pure) \
  X(fstore_3,        0x46, none,       "F",   "",  pure) \
  X(dstore_0,        0x47, none,       "D",   "",  pure) \
  X(dstore_1,        0x48, none,       "D",   "",  pure) \
  X(dstore_2,        0x49, none,       "D",   "",  pure) \
  X(dstore_3,        0x4a, none,       "D",   "",  pure) \
  X(astore_0,        0x4b, none,       "A",   "",  pure) \
  X(astore_1,        0x4c, none,       "A",   "",  pure) \
  X(astore_2,        0x4d, none,       "A",   "",  pure) \
  X(astore_3,        0x4e, none,       "A",   "",  pure) \
  X(iastore,         0x4f, none,       "AII", "",  may_throw) \
  X(lastore,         0x50, none,       "AIJ", "",  may_throw) \
  X(fastore,         0x51, none,       "AIF", "",  may_throw) \
  X(dastore,         0x52, none,       "AID", "",  may_throw) \
  X(aastore,         0x53, none,       "AIA", "",  may_throw) \
  X(bastore,         0x54, none,       "AII", "",  may_throw) \
  X(castore,         0x55, none,       "AII", "",  may_throw) \
  X(sastore,         0x56, none,       "AII", "",  may_throw) \
  X(pop,             0x57, none,       "*",   "*", pure) \
  X(pop2,            0x58, none,       "*",   "*", pure) \
  X(dup,             0x59, none,       "*",   "*", pure) \
  X(dup_x1,          0x5a, none,       "*",   "*", pure) \
  X(dup_x2,          0x5b, none,       "*",   "*", pure) \
  X(dup2,            0x5c, none,       "*",   "*", pure) \
  X(dup2_x1,         0x5d, none,       "*",   "*", pure) \
  X(dup2_x2,         0x5e, none,       "*",   "*", pure) \
  X(swap,            0x5f, none,       "*",   "*", pure) \
  X(iadd,            0x60, none,       "II",  "I", pure) \
  X(ladd,            0x61, none,       "JJ",  "J", pure) \
  X(fadd,            0x62, none,       "FF",  "F", pure) \
  X(dadd,            0x63, none,       "DD",  "D", pure) \
  X(isub,            0x64, none,       "II",  "I", pure) \
  X(lsub,            0x65, none,       "JJ",  "J", pure) \
  X(fsub,            0x66, none,       "FF",  "F", pure) \
  X(dsub,            0x67, none,       "DD",  "D", pure) \
  X(imul,            0x68, none,       "II",  "I", pure) \
  X(lmul,            0x69, none,       "JJ",  "J", pure) \
  X(fmul,            0x6a, none,       "FF",  "F", pure) \
  X(dmul,            0x6b, none,       "DD",  "D", pure) \
  X(idiv,            0x6c, none,       "II",  "I", may_throw) \
  X(ldiv,            0x6d, none,       "JJ",  "J", may_throw) \
  X(fdiv,            0x6e, none,       "FF",  "F", pure) \
  X(ddiv,            0x6f, none,       "DD",  "D", pure) \
  X(irem,            0x70, none,       "II",  "I", may_throw) \
  X(lrem,            0x71, none,       "JJ",  "J", may_throw) \
  X(frem,            0x72, none,       "FF",  "F", pure) \
  X(drem,            0x73, none,       "DD",  "D", pure) \
  X(ineg,            0x74, none,       "I",   "I", pure) \
  X(lneg,            0x75, none,       "J",   "J", pure) \
  X(fneg,            0x76, none,       "F",   "F", pure) \
  X(dneg,            0x77, none,       "D",   "D", pure) \
  X(ishl,            0x78, none,       "II",  "I", pure) \
  X(lshl,            0x79, none,       "JI",  "J", pure) \
  X(ishr,            0x7a, none,       "II",  "I", pure) \
  X(lshr,            0x7b, none,       "JI",  "J", pure) \
  X(iushr,           0x7c, none,       "II",  "I", pure) \
  X(lushr,           0x7d, none,       "JI",  "J", pure) \
  X(iand,            0x7e, none,       "II",  "I", pure) \
  X(land,            0x7f, none,       "JJ",  "J", pure) \
  X(ior,             0x80, none,       "II",  "I", pure) \
  X(lor,             0x81, none,       "JJ",  "J", pure) \
  X(ixor,            0x82, none,       "II",  "I", pure) \
  X(lxor,            0x83, none,       "JJ",  "J", pure) \
  X(iinc,            0x84, increment,  "",    "",  pure) \
  X(i2l,             0x85, none,       "I",   "J", pure) \
  X(i2f,             0x86, none,       "I",   "F", pure) \
  X(i2d,             0x87, none,       "I",   "D", pure) \
  X(l2i,             0x88, none,       "J",   "I", pure) \
  X(l2f,             0x89, none,       "J",   "F", pure) \
  X(l2d,             0x8a, none,       "J",   "D", pure) \
  X(f2i,             0x8b, none,       "F",   "I", pure) \
  X(f2l,             0x8c, none,       "F",   "J", pure) \
  X(f2d,             0x8d, none,       "F",   "D", pure) \
  X(d2i,             0x8e, none,       "D",   "I", pure) \
  X(d2l,             0x8f, none,       "D",   "J", pure) \
  X(d2f,             0x90, none,       "D",   "F", pure) \
  X(i2b,             0x91, none,       "I",   "I", pure) \
  X(i2c,             0x92, none,       "I",   "I", pure) \
  X(i2s,             0x93, none,       "I",   "I", pure) \
  X(lcmp,            0x94, none,       "JJ",  "I", pure) \
  X(fcmpl,           0x95, none,       "FF",  "I", pure) \
  X(fcmpg,           0x96, none,       "FF",  "I", pure) \
  X(dcmpl,           0x97, none,       "DD",  "I", pure) \
  X(dcmpg,           0x98, none,       "DD",  "I", pure) \
  X(ifeq,            0x99, branch16,   "I",   "",  conditional) \
  X(ifne,            0x9a, branch16,   "I",   "",  conditional) \
  X(iflt,            0x9b, branch16,   "I",   "",  conditional) \
  X(ifge,            0x9c, branch16,   "I",   "",  conditional) \
  X(ifgt,            0x9d, branch16,   "I",   "",  conditional) \
  X(ifle,            0x9e, branch16,   "I",   "",  conditional) \
  X(if_icmpeq,       0x9f, branch16,   "II",  "",  conditional) \
  X(if_icmpne,       0xa0, branch16,   "II",  "",  conditional) \
  X(if_icmplt,       0xa1, branch16,   "II",  "",  conditional) \
  X(if_icmpge,       0xa2, branch16,   "II",  "",  conditional) \
  X(if_icmpgt,       0xa3, branch16,   "II",  "",  conditional) \
  X(if_icmple,       0xa4, branch16,   "II",  "",  conditional) \
  X(if_acmpeq,       0xa5, branch16,   "AA",  "",  conditional) \
  X(if_acmpne,       0xa6, branch16,   "AA",  "",  conditional) \
  X(goto_,           0xa7, branch16,   "",    "",  jumps) \
  X(jsr,             0xa8, branch16,   "",    "R", jumps) \
  X(ret,             0xa9, local,      "",    "",  jumps) \
  X(tableswitch,     0xaa, variable,   "I",   "",  jumps) \
  X(lookupswitch,    0xab, variable,   "I",   "",  jumps) \
  X(ireturn,         0xac, none,       "I",   "",  leaves) \
  X(lreturn,         0xad, none,       "J",   "",  leaves) \
  X(freturn,         0xae, none,       "F",   "",  leaves) \
  X(dreturn,         0xaf, none,       "D",   "",  leaves) \
  X(areturn,         0xb0, none,       "A",   "",  leaves) \
  X(return_,         0xb1, none,       "",    "",  leaves) \
  X(getstatic,       0xb2, constant16, "",    "*", may_throw) \
  X(putstatic,       0xb3, constant16, "*",   "",  may_throw) \
  X(getfield,        0xb4, constant16, "A",   "*", may_throw) \
  X(putfield,        0xb5, constant16, "*",   "",  may_throw) \
  X(invokevirtual,   0xb6, constant16, "*",   "*", may_throw) \
  X(invokespecial,   0xb7, constant16, "*",   "*", may_throw) \
  X(invokestatic,    0xb8, constant16, "*",   "*", may_throw) \
  X(invokeinterface, 0xb9, call,       "*",   "*", may_throw) \
  X(invokedynamic,   0xba, call,       "*",   "*", may_throw) \
  X(new_,            0xbb, constant16, "",    "A", may_throw) \
  X(newarray,        0xbc, array_type, "I",   "A", may_throw) \
  X(anewarray,       0xbd, constant16, "I",   "A", may_throw) \
  X(arraylength,     0xbe, none,       "A",   "I", may_throw) \
  X(athrow,          0xbf, none,       "A",   "",  leaves) \
  X(checkcast,       0xc0, constant16, "A",   "A", may_throw) \
  X(instanceof,      0xc1, constant16, "A",   "I", may_throw) \
  X(monitorenter,    0xc2, none,       "A",   "",  may_throw) \
  X(monitorexit,     0xc3, none,       "A",   "",  may_throw) \
  X(wide,            0xc4, variable,   "*",   "*", pure) \
  X(multianewarray,  0xc5, dimensions, "*",   "A", may_throw) \
  X(ifnull,          0xc6, branch16,   "A",   "",  conditional) \
  X(ifnonnull,       0xc7, branch16,   "A",   "",  conditional) \
  X(goto_w,          0xc8, branch32,   "",    "",  jumps) \
  X(jsr_w,           0xc9, branch32,   "",    "R", jumps)
// clang-format on

enum class Bytecode : uint8_t {
#define X(name, code, operands, pops, pushes, traits) name = (code),
  CARAFE_BYTECODES(X)
#undef X
};

constexpr bool is_between(Bytecode code, Bytecode first, Bytecode last) { return code >= first && code <= last; }

enum class Operands : uint8_t {
  none,
  signed8,     // An immediate.
  signed16,    //
  local,       // A local's index in one byte, or two after `wide`.
  increment,   // The same, and then a signed amount of that width.
  constant8,   // A constant-pool index.
  constant16,  //
  call,        // A constant-pool index and two more bytes.
  dimensions,  // A constant-pool index and a count.
  array_type,  // A BasicType.
  branch16,    // An offset from this instruction.
  branch32,    //
  variable,    // The switches and `wide`.
};

enum class Trait : uint8_t {
  pure,         // Goes on to the next instruction.
  may_throw,    // Goes on, or throws.
  conditional,  // Branches, or goes on.
  jumps,        // Goes elsewhere in the method.
  leaves,       // Returns or throws.
};

struct BytecodeFacts {
  std::string_view name;
  Operands operands;
  std::string_view pops;
  std::string_view pushes;
  Trait trait;
};

constexpr std::string_view without_trailing_underscore(std::string_view name) {
  return name.substr(0, name.size() - (name.ends_with('_') ? 1 : 0));
}

inline constexpr BytecodeFacts bytecode_facts[] = {
#define X(name, code, operands, pops, pushes, traits) \
  {without_trailing_underscore(#name), Operands::operands, pops, pushes, Trait::traits},
    CARAFE_BYTECODES(X)
#undef X
};

inline constexpr int bytecode_count = sizeof bytecode_facts / sizeof bytecode_facts[0];
static_assert(bytecode_count == static_cast<int>(Bytecode::jsr_w) + 1, "The rows are in order, without gaps.");

constexpr const BytecodeFacts& facts_of(Bytecode code) { return bytecode_facts[static_cast<int>(code)]; }

// Zero where it varies.
constexpr int fixed_length(Bytecode code) {
  switch (facts_of(code).operands) {
    case Operands::none: return 1;
    case Operands::signed8:
    case Operands::local:
    case Operands::constant8:
    case Operands::array_type: return 2;
    case Operands::signed16:
    case Operands::increment:
    case Operands::constant16:
    case Operands::branch16: return 3;
    case Operands::dimensions: return 4;
    case Operands::call:
    case Operands::branch32: return 5;
    case Operands::variable: return 0;
  }
  return 0;
}

}  // namespace carafe
