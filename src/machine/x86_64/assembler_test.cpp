#include "machine/x86_64/assembler.h"

#include <Zydis/Zydis.h>
#include <gtest/gtest.h>

namespace carafe::x86_64 {
namespace {

// What Zydis reads, with the code at address 0x1000.
std::string disassemble(std::span<const uint8_t> code) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  for (auto padding : {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_DISP_PADDING,
                       ZYDIS_FORMATTER_PROP_IMM_PADDING}) {
    ZydisFormatterSetProperty(&formatter, padding, ZYDIS_PADDING_DISABLED);
  }
  std::string text;
  for (size_t offset = 0; offset < code.size();) {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, &code[offset], code.size() - offset, &instruction, operands))) {
      return text + "(bad)";
    }
    char line[128];
    ZydisFormatterFormatInstruction(&formatter, &instruction, operands, instruction.operand_count_visible, line,
                                    sizeof line, 0x1000 + offset, nullptr);
    text += (offset == 0 ? "" : "; ") + std::string{line};
    offset += instruction.length;
  }
  return text;
}

#define EXPECT_CODE(text, ...)                 \
  do {                                         \
    Assembler code;                            \
    code.__VA_ARGS__;                          \
    EXPECT_EQ(disassemble(code.code()), text); \
  } while (false)

std::string name(Register reg, Size size = qword) {
  static constexpr ZydisRegisterClass classes[] = {ZYDIS_REGCLASS_GPR8, ZYDIS_REGCLASS_GPR16, ZYDIS_REGCLASS_GPR32,
                                                   ZYDIS_REGCLASS_GPR64};
  int number = static_cast<int>(reg);
  if (size == byte && number >= 4) number += 4;  // Past ah, ch, dh and bh.
  return ZydisRegisterGetString(ZydisRegisterEncode(classes[static_cast<int>(size)], number));
}

std::vector<Register> all_registers() {
  std::vector<Register> registers(16);
  for (int i = 0; i < 16; i++) registers[i] = static_cast<Register>(i);
  return registers;
}

TEST(Assembler, EncodesEveryPairOfRegistersInEverySize) {
  for (Size size : {byte, word, dword, qword}) {
    for (Register to : all_registers()) {
      for (Register from : all_registers()) {
        EXPECT_CODE(format("sub {}, {}", name(to, size), name(from, size)), sub(size, to, from));
      }
      EXPECT_CODE("neg " + name(to, size), neg(size, to));
      EXPECT_CODE(format("mov {}, 0x7", name(to, std::min(size, dword))), mov(size, to, 7));
    }
  }
}

std::string vector_mnemonic(Vector instruction, int bytes, bool has_second, bool has_number) {
  Assembler code;
  if (has_number) {
    code.vector_with_number(instruction, bytes, xmm1, xmm9, 1);
  } else {
    code.vector(instruction, bytes, xmm1, has_second ? xmm10 : xmm0, xmm9);
  }
  const std::string text = disassemble(code.code());
  return text.substr(0, text.find(' '));
}

TEST(Assembler, EncodesEveryVectorInstruction) {
  for (int bytes : {32, 64}) {
    // AVX-512 adds a letter to the names of the bitwise ones.
#define CHECK_NAME(name, ...) \
  EXPECT_TRUE(vector_mnemonic(Vector::name, bytes, __VA_ARGS__).starts_with(#name)) << #name;
#define X(name, form) CHECK_NAME(name, true, false)
    CARAFE_VECTOR_INSTRUCTIONS(X)
#undef X
#define X(name, form) CHECK_NAME(name, false, false)
    CARAFE_UNARY_VECTOR_INSTRUCTIONS(X)
#undef X
#define X(name, form) CHECK_NAME(name, false, true)
    CARAFE_VECTOR_SHIFTS(X)
#undef X
#undef CHECK_NAME
  }
  EXPECT_CODE("vpaddq zmm14, zmm2, zmm9", vector(Vector::vpaddq, 64, xmm14, xmm2, xmm9));
  EXPECT_CODE("vpsrad ymm8, ymm3, 0x5", vector_with_number(Vector::vpsrad, 32, xmm8, xmm3, 5));
  EXPECT_CODE("vmovups zmmword ptr [r9+rax*4], zmm12", vector(Vector::store_vmovups, 64, xmm12, Address{r9, rax, 2}));
  EXPECT_CODE("vextracti64x4 ymm15, zmm3, 0x1", vector_with_number(Vector::store_vextracti64x4, 64, xmm3, xmm15, 1));
  EXPECT_CODE(
      "kmovq k1, r11; vmovdqu16 zmm31 {k1} {z}, zmmword ptr [rsi+r9*2+0x8]; vmovdqu16 zmmword ptr [r13] {k1}, zmm31",
      copy_masked(word, Address{r13}, Address{rsi, r9, 1, 8}, r11));
  EXPECT_CODE("vmovq xmm9, rax", vmovq(xmm9, rax));
}

TEST(Assembler, GivesScalarInstructionsTheEncodingOfAvx) {
  Assembler code;
  code.avoid_sse();
  code.fadd(dword, xmm9, xmm1);
  code.fmov(qword, xmm2, Address{r8, 8});
  code.fmov(qword, rax, xmm10);
  code.fcompare(qword, xmm3, xmm12);
  code.int_to_float(qword, qword, xmm4, r9);
  code.float_to_int(dword, dword, r10, xmm5);
  code.fround(dword, xmm6, xmm7, Rounding::down);
  code.movaps(xmm8, xmm1);
  EXPECT_EQ(disassemble(code.code()),
            "vaddss xmm9, xmm9, xmm1; vmovsd xmm2, qword ptr [r8+0x8]; vmovq rax, xmm10; vucomisd xmm3, xmm12; "
            "vcvtsi2sd xmm4, xmm4, r9; vcvttss2si r10d, xmm5; vroundss xmm6, xmm6, xmm7, 0x9; vmovaps xmm8, xmm1");
}

TEST(Assembler, EncodesEveryAddressingMode) {
  const std::pair<int32_t, const char*> displacements[] = {{0, ""}, {127, "+0x7f"}, {128, "+0x80"}, {-129, "-0x81"}};
  for (auto [displacement, text] : displacements) {
    for (Register base : all_registers()) {
      EXPECT_CODE(format("mov r9, qword ptr [{}{}]", name(base), text), mov(qword, r9, Address{base, displacement}));
      for (Register index : all_registers()) {
        if (index == rsp) continue;
        EXPECT_CODE(format("mov byte ptr [{}+{}*4{}], sil", name(base), name(index), text),
                    mov(byte, Address{base, index, 2, displacement}, rsi));
      }
    }
  }
  EXPECT_CODE("lea eax, [r12*8+0x4]", lea(dword, rax, Address{none, r12, 3, 4}));
}

TEST(Assembler, EncodesIntegerInstructions) {
  const Address memory{r8, 8};
  EXPECT_CODE("mov rax, 0x123456789", mov(qword, rax, 0x123456789));
  EXPECT_CODE("mov r10, 0xffffffffffffffff", mov(qword, r10, -1));
  EXPECT_CODE("mov word ptr [r8+0x8], 0x1234", mov(word, memory, 0x1234));
  EXPECT_CODE("movzx eax, dil", movzx(byte, rax, rdi));
  EXPECT_CODE("movsx r9d, word ptr [r8+0x8]", movsx(dword, word, r9, memory));
  EXPECT_CODE("movsxd rax, r11d", movsx(qword, dword, rax, r11));
  EXPECT_CODE("cmovl rax, r9", cmov(Condition::less, qword, rax, r9));
  EXPECT_CODE("setnbe sil", set(Condition::above, rsi));
  EXPECT_CODE("push r12", push(r12));
  EXPECT_CODE("push 0x1234", push(0x1234));
  EXPECT_CODE("pop qword ptr [r8+0x8]", pop(memory));
  EXPECT_CODE("bswap r9", bswap(qword, r9));
  EXPECT_CODE("add rsp, 0x80", add(qword, rsp, 128));
  EXPECT_CODE("cmp byte ptr [r8+0x8], 0x1", cmp(byte, memory, 1));
  EXPECT_CODE("test r9d, 0x100", test(dword, r9, 256));
  EXPECT_CODE("imul eax, r9d, 0x1f", imul(dword, rax, r9, 31));
  EXPECT_CODE("idiv r9", idiv(qword, r9));
  EXPECT_CODE("cqo", extend_into_rdx(qword));
  EXPECT_CODE("rol r9w, 0x8", rol(word, r9, 8));
  EXPECT_CODE("sar rax, cl", sar_cl(qword, rax));
  EXPECT_CODE("btc rax, 0x3f", btc(qword, rax, 63));
  EXPECT_CODE("bt rax, r9", bt(qword, rax, r9));
  EXPECT_CODE("lzcnt r9, rax", lzcnt(qword, r9, rax));
  EXPECT_CODE("sarx r9, qword ptr [r8+0x8], r10", sarx(qword, r9, memory, r10));
  EXPECT_CODE("shlx eax, ebx, ecx", shlx(dword, rax, rbx, rcx));
  EXPECT_CODE("lock cmpxchg byte ptr [r8+0x8], sil", lock(); code.cmpxchg(byte, memory, rsi));
  EXPECT_CODE("lock xadd qword ptr [r8+0x8], rax", lock(); code.xadd(qword, memory, rax));
  EXPECT_CODE("call qword ptr [r8+0x8]", call(memory));
}

TEST(Assembler, EncodesFloatingPointInstructions) {
  const Address memory{r8, 8};
  EXPECT_CODE("addss xmm9, xmm1", fadd(dword, xmm9, xmm1));
  EXPECT_CODE("divsd xmm0, qword ptr [r8+0x8]", fdiv(qword, xmm0, memory));
  EXPECT_CODE("movsd qword ptr [r8+0x8], xmm15", fmov(qword, memory, xmm15));
  EXPECT_CODE("movq r9, xmm1", fmov(qword, r9, xmm1));
  EXPECT_CODE("movd xmm9, eax", fmov(dword, xmm9, rax));
  EXPECT_CODE("ucomisd xmm0, xmm9", fcompare(qword, xmm0, xmm9));
  EXPECT_CODE("cvtsi2ss xmm0, r9", int_to_float(dword, qword, xmm0, r9));
  EXPECT_CODE("cvttsd2si eax, xmm9", float_to_int(dword, qword, rax, xmm9));
  EXPECT_CODE("cvtss2sd xmm0, xmm1", fconvert_from(dword, xmm0, xmm1));
  EXPECT_CODE("roundsd xmm9, xmm1, 0x9", fround(qword, xmm9, xmm1, Rounding::down));
  EXPECT_CODE("vfmadd231sd xmm9, xmm10, xmm11", fma(qword, xmm9, xmm10, xmm11));
  EXPECT_CODE("movups xmmword ptr [r8+0x8], xmm9", movups(memory, xmm9));
}

TEST(Assembler, ResolvesLabelsInBothDirections) {
  Assembler code;
  Label back;
  Label forward;
  code.bind(back);
  code.jump_if(Condition::equal, forward, Reach::short_);
  code.jmp(forward);
  code.cmp(dword, Address{forward, 4}, 1000);
  code.jmp(back);
  code.bind(forward);
  code.call(back);
  EXPECT_EQ(disassemble(code.code()), "jz 0x1013; jmp 0x1013; cmp dword ptr [0x1017], 0x3e8; jmp 0x1000; call 0x1000");
}

TEST(Assembler, ShrinksJumpsAndKeepsEveryReferenceRight) {
  Assembler code;
  Label top;
  Label close;
  Label far;
  Label outside;
  code.jump_if(Condition::less, close);
  code.align_when_shrunk(4);
  code.bind(top);
  code.jmp(far);
  code.jmp(close);
  code.cmp(dword, Address{close}, 1000);
  code.call(outside);
  code.bind(close);
  code.jmp(top);
  code.nop(128);
  code.bind(far);
  code.shrink();
  EXPECT_EQ(disassemble(code.code().first(0x1c)),
            "jl 0x101a; nop; jmp 0x109c; jmp 0x101a; cmp dword ptr [0x101a], 0x3e8; call 0x101a; jmp 0x1004");
  EXPECT_EQ(code.shrunk_offset(far.offset()), code.offset());
  std::vector<uint32_t> fields;
  code.for_each_use(outside, [&](uint32_t field) { fields.push_back(field); });
  EXPECT_EQ(fields, std::vector<uint32_t>{0x16});
}

TEST(Assembler, PadsWithWholeInstructions) {
  for (uint32_t bytes = 1; bytes <= 8; bytes++) {
    Assembler code;
    code.nop(bytes);
    const std::string text = disassemble(code.code());
    EXPECT_EQ(code.offset(), bytes);
    EXPECT_TRUE(text.starts_with("nop") && text.find(';') == std::string::npos) << text;
  }
}

TEST(AssemblerDeathTest, RefusesAShortJumpThatDoesNotReach) {
  Assembler code;
  Label far;
  code.jmp(far, Reach::short_);
  code.nop(128);
  EXPECT_DEATH(code.bind(far), "fits<int8_t>");
}

}  // namespace
}  // namespace carafe::x86_64
