// Encodes x86-64 instructions. Operands come in Intel's order, after the operand size: add(dword, rax, Address{rbx,
// 8}). It picks the shortest encoding, but never another instruction, so flags change only where the manual says.
#pragma once

#include <span>
#include <vector>

#include "base/bits.h"
#include "base/check.h"
#include "machine/x86_64/assembler_operands.h"
#include "machine/x86_64/vector_instructions.h"

namespace carafe::x86_64 {

// How far a jump to a label that is not yet bound may go. Binding fails loudly if a short one does not reach.
enum class Reach : uint8_t { near, short_ };

enum class Rounding : uint8_t { nearest, down, up, toward_zero };

class Assembler {
 public:
  // Assembles into a buffer of its own, to be copied elsewhere.
  Assembler() = default;
  // Assembles in place. Running out of room is fatal.
  explicit Assembler(std::span<uint8_t> memory)
      : start_(memory.data()), top_(start_), end_(start_ + memory.size()), is_in_place_(true) {}
  Assembler(const Assembler&) = delete;
  ~Assembler();

  std::span<uint8_t> code() const { return {start_, top_}; }
  uint32_t offset() const { return top_ - start_; }
  // Only of code that is assembled in place.
  const uint8_t* here() const { return top_; }
  const uint8_t* address_of(const Label& label) const { return start_ + label.offset(); }
  // For a label that stands for a place outside the code, and is never bound: gives the offset of each four-byte field
  // that names it. Whoever places the code adds to the field the distance from the field's end to the place.
  template <typename Visit>
  void for_each_use(const Label& label, Visit visit) const {
    for (int32_t index = label.last_use_; index >= 0; index = references_[index].previous)
      visit(references_[index].field);
  }

  void bind(Label& label);
  // Pads with no-ops, counting from the start of the code.
  void align(uint32_t alignment) { nop(align_up(offset(), alignment) - offset()); }
  void nop(uint32_t bytes = 1);
  void data(Size size, int64_t value);
  // Four bytes of data: the label's distance from `base`, which is bound.
  void distance(Label& label, const Label& base);

  // Like align(), but the padding gets its length only from shrink().
  void align_when_shrunk(uint32_t alignment);
  // As the last step, gives the short form to each jump that it suits. Offsets from before, those of labels too, must
  // then go through shrunk_offset(). Not for code that is assembled in place.
  void shrink();
  uint32_t shrunk_offset(uint32_t offset) const;

  // Moves. A narrow immediate of a qword instruction is sign-extended.
  void mov(Size size, Register to, Operand from) { sized(size, 0x8b, to, from); }
  void mov(Size size, Address to, Register from) { sized(size, 0x89, from, to); }
  // To memory the value must fit 32 bits. To a dword register it is the instruction's last four bytes.
  void mov(Size size, Operand to, int64_t value);
  void mov(Register to, const void* address) { mov(qword, to, reinterpret_cast<int64_t>(address)); }
  void movzx(Size from_size, Register to, Operand from);
  void movsx(Size to_size, Size from_size, Register to, Operand from);
  void lea(Size size, Register to, Address from) { encode(form(size, 0x8d), to, from); }
  void cmov(Condition condition, Size size, Register to, Operand from) {
    encode(form(size, 0x0f40 + static_cast<int>(condition)), to, from);
  }
  void set(Condition condition, Operand to) { encode(byte_rm | (0x0f90 + static_cast<int>(condition)), 0, to); }
  void push(Operand from);
  void push(int32_t value);
  void pop(Operand to);
  void bswap(Size size, Register value) { with_register(form(size, 0x0fc8), value); }

#define CARAFE_ARITHMETIC(name, number)                                                          \
  void name(Size size, Register to, Operand from) { sized(size, ((number) * 8) + 3, to, from); } \
  void name(Size size, Address to, Register from) { sized(size, ((number) * 8) + 1, from, to); } \
  void name(Size size, Operand to, int32_t value) { arithmetic(size, number, to, value); }
  CARAFE_ARITHMETIC(add, 0)
  CARAFE_ARITHMETIC(or_, 1)
  CARAFE_ARITHMETIC(sbb, 3)
  CARAFE_ARITHMETIC(and_, 4)
  CARAFE_ARITHMETIC(sub, 5)
  CARAFE_ARITHMETIC(xor_, 6)
  CARAFE_ARITHMETIC(cmp, 7)
#undef CARAFE_ARITHMETIC
  // `number` is that of the table above. With `is_wide`, the value is the last four bytes however small it is.
  void arithmetic(Size size, int number, Operand to, int32_t value, bool is_wide = false);
  void cmp_wide(Size size, Operand left, int32_t value) { arithmetic(size, 7, left, value, true); }
  void test(Size size, Operand left, Register right) { sized(size, 0x85, right, left); }
  void test(Size size, Operand left, int32_t value);
  void imul(Size size, Register to, Operand from) { encode(form(size, 0x0faf), to, from); }
  void imul(Size size, Register to, Operand from, int32_t value);

#define CARAFE_UNARY(name, opcode, extension) \
  void name(Size size, Operand value) { extended(size, opcode, extension, value); }
  CARAFE_UNARY(inc, 0xff, 0)
  CARAFE_UNARY(dec, 0xff, 1)
  CARAFE_UNARY(not_, 0xf7, 2)
  CARAFE_UNARY(neg, 0xf7, 3)
  CARAFE_UNARY(imul, 0xf7, 5)  // These two work on rdx:rax.
  CARAFE_UNARY(idiv, 0xf7, 7)
#undef CARAFE_UNARY
  // cdq or cqo.
  void extend_into_rdx(Size size) { plain(form(size, 0x99)); }

#define CARAFE_SHIFT(name, extension)                                                      \
  void name(Size size, Operand value, int count) { shift(size, extension, value, count); } \
  void name##_cl(Size size, Operand value) { extended(size, 0xd3, extension, value); }
  CARAFE_SHIFT(rol, 0)
  CARAFE_SHIFT(shl, 4)
  CARAFE_SHIFT(shr, 5)
  CARAFE_SHIFT(sar, 7)
#undef CARAFE_SHIFT

#define CARAFE_BIT_TEST(name, extension)                                                                 \
  void name(Size size, Operand value, int bit) { encode(form(size, 0x0fba), extension, value, 1, bit); } \
  void name(Size size, Operand value, Register bit) { encode(form(size, 0x0f83 + ((extension) * 8)), bit, value); }
  CARAFE_BIT_TEST(bt, 4)
  CARAFE_BIT_TEST(bts, 5)
  CARAFE_BIT_TEST(btr, 6)
  CARAFE_BIT_TEST(btc, 7)
#undef CARAFE_BIT_TEST

#define CARAFE_BIT_COUNT(name, opcode) \
  void name(Size size, Register to, Operand from) { encode(form(size, opcode), to, from); }
  CARAFE_BIT_COUNT(popcnt, f3 | 0x0fb8)
  CARAFE_BIT_COUNT(tzcnt, f3 | 0x0fbc)
  CARAFE_BIT_COUNT(lzcnt, f3 | 0x0fbd)
#undef CARAFE_BIT_COUNT

  // BMI.
  void shlx(Size size, Register to, Operand from, Register count) { vex(size, 1, 0xf7, to, count, from); }
  void sarx(Size size, Register to, Operand from, Register count) { vex(size, 2, 0xf7, to, count, from); }
  void shrx(Size size, Register to, Operand from, Register count) { vex(size, 3, 0xf7, to, count, from); }
  void bzhi(Size size, Register to, Operand from, Register count) { vex(size, 0, 0xf5, to, count, from); }

  // Atomics. An exchange with memory needs no lock().
  void lock() { data(byte, 0xf0); }
  void xchg(Size size, Operand left, Register right) { sized(size, 0x87, right, left); }
  void cmpxchg(Size size, Address place, Register value) { sized(size, 0x0fb1, value, place); }
  void xadd(Size size, Address place, Register value) { sized(size, 0x0fc1, value, place); }

  // Control.
  void jmp(Label& target, Reach reach = Reach::near) { jump(0xeb, 0xe9, target, reach); }
  void jump_if(Condition condition, Label& target, Reach reach = Reach::near) {
    jump(0x70 + static_cast<int>(condition), 0x0f80 + static_cast<int>(condition), target, reach);
  }
  void call(Label& target) { relative(0xe8, Address{target}); }
  void jmp(Operand target) { encode(0xff, 4, target); }
  void call(Operand target) { encode(0xff, 2, target); }
  // Direct, from code that is assembled in place, to a target within 2 GiB.
  void jmp(const void* target) { relative(0xe9, target); }
  void call(const void* target) { relative(0xe8, target); }
  void jump_if(Condition condition, const void* target) { relative(0x0f80 + static_cast<int>(condition), target); }

  void ret() { plain(0xc3); }
  void leave() { plain(0xc9); }
  void ud2() { plain(0x0f0b); }
  void pause() { plain(f3 | 0x90); }
  void rep_movs(Size size) { plain(f3 | form(size, size == byte ? 0xa4 : 0xa5)); }

  // SSE instructions are slow while the upper halves of the registers are in use. From here on they get AVX's encoding.
  void avoid_sse() { avoids_sse_ = true; }

  // Scalar floating point: fadd(dword, ...) is addss, and fadd(qword, ...) is addsd.
#define CARAFE_SCALAR(name, opcode) \
  void name(Size size, Xmm to, XmmOperand from) { update_sse(scalar(size, opcode), to, from); }
  CARAFE_SCALAR(fsqrt, 0x0f51)
  CARAFE_SCALAR(fadd, 0x0f58)
  CARAFE_SCALAR(fmul, 0x0f59)
  CARAFE_SCALAR(fconvert_from, 0x0f5a)  // To the other size.
  CARAFE_SCALAR(fsub, 0x0f5c)
  CARAFE_SCALAR(fmin, 0x0f5d)
  CARAFE_SCALAR(fdiv, 0x0f5e)
  CARAFE_SCALAR(fmax, 0x0f5f)
#undef CARAFE_SCALAR
  void fmov(Size size, Xmm to, Address from) { sse(scalar(size, 0x0f10), to, from); }
  void fmov(Size size, Address to, Xmm from) { sse(scalar(size, 0x0f11), from, to); }
  // movd or movq.
  void fmov(Size size, Xmm to, Register from) { sse(x66 | form(size, 0x0f6e), to, Operand{from}); }
  void fmov(Size size, Register to, Xmm from) { sse(x66 | form(size, 0x0f7e), from, Operand{to}); }
  // ucomiss or ucomisd.
  void fcompare(Size size, Xmm left, XmmOperand right) { sse((size == qword ? x66 : 0) | 0x0f2e, left, right); }
  // cvtsi2s* and cvtts*2si.
  void int_to_float(Size to_size, Size from_size, Xmm to, Operand from) {
    update_sse(scalar(to_size, form(from_size, 0x0f2a)), to, from);
  }
  void float_to_int(Size to_size, Size from_size, Register to, XmmOperand from) {
    sse(scalar(from_size, form(to_size, 0x0f2c)), static_cast<Xmm>(to), from);
  }
  void fround(Size size, Xmm to, Xmm from, Rounding rounding) {
    constexpr int without_exception = 8;
    update_sse(x66 | (size == qword ? 0x0f3a0b : 0x0f3a0a), to, XmmOperand{from});
    data(byte, static_cast<int>(rounding) | without_exception);
  }
  // sum += left * right, rounded once.
  void fma(Size size, Xmm sum, Xmm left, XmmOperand right) {
    vex(size, 1, 0xb9, static_cast<Register>(sum), static_cast<Register>(left), right);
  }

  // 128 bits. Only movups takes memory that is not aligned.
#define CARAFE_PACKED(name, opcode) \
  void name(Xmm to, XmmOperand from) { update_sse(opcode, to, from); }
  CARAFE_PACKED(andps, 0x0f54)
  CARAFE_PACKED(orps, 0x0f56)
  CARAFE_PACKED(xorps, 0x0f57)
#undef CARAFE_PACKED
  void movaps(Xmm to, XmmOperand from) { sse(0x0f28, to, from); }
  void movups(Xmm to, XmmOperand from) { sse(0x0f10, to, from); }
  void movups(Address to, Xmm from) { sse(0x0f11, from, to); }

  // On 16, 32 or 64 bytes. An address is relative to rip only if nothing follows it, and not on 64.
  void vector(Vector instruction, int bytes, Xmm first, Xmm second, XmmOperand last);
  void vector(Vector instruction, int bytes, Xmm first, XmmOperand last) {
    vector(instruction, bytes, first, xmm0, last);
  }
  void vector_with_number(Vector instruction, int bytes, Xmm first, XmmOperand last, int number);
  void vmovq(Xmm to, Register from) { vex(qword, 1, 0x6e, static_cast<Register>(to), rax, Operand{from}, 1); }
  void vzeroupper();
  // Of the elements in 64 bytes, those that have a bit in `mask`. It goes through k1 and zmm31, which need no
  // vzeroupper.
  void copy_masked(Size size, Address to, Address from, Register mask);

 private:
  // A form is up to three opcode bytes, and these bits.
  static constexpr uint32_t x66 = 1 << 24;
  static constexpr uint32_t f2 = 1 << 25;
  static constexpr uint32_t f3 = 1 << 26;
  static constexpr uint32_t rex_w = 1 << 27;
  // The operand is a byte, so that registers 4 to 7 need a REX prefix.
  static constexpr uint32_t byte_reg = 1 << 28;
  static constexpr uint32_t byte_rm = 1 << 29;

  static constexpr uint32_t form(Size size, uint32_t opcode) {
    return opcode | (size == qword ? rex_w : 0) | (size == word ? x66 : 0);
  }
  static constexpr uint32_t scalar(Size size, uint32_t opcode) { return opcode | (size == qword ? f2 : f3); }

  // A field that names a label. It holds an addend, to which the distance from its end is added once that is known.
  struct Reference {
    uint32_t field;
    int32_t previous;  // The label's previous reference, while it is not bound.
    int32_t target;    // Negative until then.
    bool is_short;
  };

  // Bytes that shrinking may cut down: a near jump, or padding.
  struct Slack {
    uint32_t end;
    uint32_t removed;  // In all, up to the end of this one.
    int32_t jump;      // The index of its reference; negative for padding.
    uint32_t length;
  };

  void encode(uint32_t form, int reg, const Address& rm, int immediate_bytes = 0, int32_t immediate = 0);
  template <typename Kind>
    requires std::is_enum_v<Kind>
  void encode(uint32_t form, Kind reg, const Address& rm, int immediate_bytes = 0, int32_t immediate = 0) {
    encode(form, static_cast<int>(reg), rm, immediate_bytes, immediate);
  }
  // For opcodes whose predecessor is the same instruction on bytes.
  void sized(Size size, uint32_t opcode, Register reg, const Address& rm) {
    encode(size == byte ? (opcode - 1) | byte_reg | byte_rm : form(size, opcode), reg, rm);
  }
  void extended(Size size, uint32_t opcode, int extension, const Address& rm, int immediate_bytes = 0,
                int32_t immediate = 0) {
    encode(size == byte ? (opcode - 1) | byte_rm : form(size, opcode), extension, rm, immediate_bytes, immediate);
  }
  void plain(uint32_t form) { with_register(form, rax); }
  void with_register(uint32_t form, Register in_opcode);
  void shift(Size size, int extension, Operand value, int count);
  // `second` is the operand that only AVX's encoding has.
  void sse(uint32_t form, Xmm reg, const Address& rm, Xmm second = xmm0);
  void update_sse(uint32_t form, Xmm reg, const Address& rm) { sse(form, reg, rm, reg); }
  // `prefix` is none, 66, f3 or f2, as a number. `map` is 0f, 0f38 or 0f3a, counted from one.
  void vex(Size size, int prefix, uint8_t opcode, Register reg, Register second, const Address& rm, int map = 2,
           bool is_long = false);
  // `reg` may be above 15. `masking` is the last byte's bits for a mask register and for zeroing.
  void evex(uint32_t form, int bytes, int reg, Xmm second, const Address& rm, int masking = 0);
  void jump(uint8_t short_opcode, uint32_t near_opcode, Label& target, Reach reach);
  void relative(uint32_t opcode, const Address& target);
  void relative(uint32_t opcode, const void* target);

  uint8_t* begin(uint32_t form, int rex);
  uint8_t* put_operands(uint8_t* out, int reg, const Address& rm, int trailing_bytes, bool may_be_short = true);
  uint8_t* put_rip_field(uint8_t* out, Label& label, int32_t addend);
  void add_reference(Label& label, uint32_t field, bool is_short);
  uint8_t* put_shrunk(uint8_t* out, const Slack& slack);
  // Makes room for one instruction.
  void reserve() {
    if (end_ - top_ < 32) [[unlikely]]
      grow();
  }
  void grow();

  uint8_t* start_ = nullptr;
  uint8_t* top_ = nullptr;
  uint8_t* end_ = nullptr;
  bool is_in_place_ = false;
  bool avoids_sse_ = false;
  std::vector<Reference> references_;
  std::vector<Slack> slack_;
};

}  // namespace carafe::x86_64
