#include "machine/x86_64/assembler.h"

#include <algorithm>
#include <cstdlib>

namespace carafe::x86_64 {

namespace {

constexpr int number(Register reg) { return static_cast<int>(reg); }
// `none` has no high bit.
constexpr int high_bit(Register reg) { return (number(reg) >> 3) & 1; }
constexpr int extension_bits(int reg, const Address& rm) {
  return ((reg >> 3) << 2) | (high_bit(rm.index) << 1) | high_bit(rm.base);
}
constexpr int immediate_bytes(Size size) { return 1 << std::min(static_cast<int>(size), 2); }
constexpr int any_rex = 0x40;
constexpr uint32_t longest_nop = 8;

uint8_t* put_nops(uint8_t* out, uint32_t bytes) {
  // The sequences that the processor manuals recommend, by length.
  static constexpr uint8_t sequences[][longest_nop] = {{0x90},
                                                       {0x66, 0x90},
                                                       {0x0f, 0x1f, 0x00},
                                                       {0x0f, 0x1f, 0x40},
                                                       {0x0f, 0x1f, 0x44},
                                                       {0x66, 0x0f, 0x1f, 0x44},
                                                       {0x0f, 0x1f, 0x80},
                                                       {0x0f, 0x1f, 0x84}};
  while (bytes > 0) {
    const uint32_t length = std::min(bytes, longest_nop);
    out = std::copy_n(sequences[length - 1], length, out);
    bytes -= length;
  }
  return out;
}

}  // namespace

Assembler::~Assembler() {
  if (!is_in_place_) std::free(start_);
}

void Assembler::grow() {
  if (is_in_place_) fatal("generated code does not fit its {} bytes", end_ - start_);
  const size_t used = offset();
  const size_t capacity = std::max(4 * kib, 2 * used);
  start_ = static_cast<uint8_t*>(std::realloc(start_, capacity));
  CHECK(start_ != nullptr);
  top_ = start_ + used;
  end_ = start_ + capacity;
}

void Assembler::bind(Label& label) {
  CHECK(!label.is_bound());
  label.offset_ = static_cast<int32_t>(offset());
  for (int32_t index = label.last_use_; index >= 0; index = references_[index].previous) {
    Reference& reference = references_[index];
    reference.target = label.offset_;
    uint8_t* field = start_ + reference.field;
    if (reference.is_short) {
      CHECK(fits<int8_t>(top_ - (field + 1)));
      *field = top_ - (field + 1);
    } else {
      store_unaligned<int32_t>(field, static_cast<int32_t>(load_unaligned<int32_t>(field) + (top_ - (field + 4))));
    }
  }
}

void Assembler::add_reference(Label& label, uint32_t field, bool is_short) {
  references_.push_back({.field = field, .previous = label.last_use_, .target = label.offset_, .is_short = is_short});
  if (!label.is_bound()) label.last_use_ = static_cast<int32_t>(references_.size() - 1);
}

void Assembler::align_when_shrunk(uint32_t alignment) {
  nop(alignment - 1);
  slack_.push_back({.end = offset(), .removed = 0, .jump = -1, .length = alignment - 1});
}

uint32_t Assembler::shrunk_offset(uint32_t offset) const {
  if (slack_.empty() || offset < slack_.front().end) return offset;
  const Slack* last = slack_.data();
  for (size_t count = slack_.size(); count > 1; count -= count / 2)
    last += last[count / 2].end <= offset ? count / 2 : 0;
  return offset - last->removed;
}

// The old bytes are still in place, at or after `out`.
uint8_t* Assembler::put_shrunk(uint8_t* out, const Slack& slack) {
  if (slack.jump < 0) return put_nops(out, -static_cast<uint32_t>(out - start_) & slack.length);
  Reference& jump = references_[slack.jump];
  const uint8_t near_opcode = start_[jump.field - 1];
  *out = near_opcode == 0xe9 ? 0xeb : near_opcode - 0x10;
  jump.is_short = true;
  jump.field = slack.end - 1;
  return out + 2;
}

// Padding starts out at its longest, so no distance grows, and a jump that would reach now still does afterwards.
void Assembler::shrink() {
  CHECK(!is_in_place_);
  std::erase_if(slack_, [&](const Slack& slack) {
    if (slack.jump < 0) return false;
    const int32_t target = references_[slack.jump].target;
    return target < 0 || !fits<int8_t>(int64_t{target} - slack.end);
  });
  uint8_t* out = start_;
  uint32_t done = 0;
  auto move_up_to = [&](uint32_t end) { out = std::copy(start_ + done, start_ + end, out); };
  for (Slack& slack : slack_) {
    move_up_to(slack.end - slack.length);
    out = put_shrunk(out, slack);
    done = slack.end;
    slack.removed = done - (out - start_);
  }
  move_up_to(offset());
  top_ = out;

  for (Reference& reference : references_) {
    const uint32_t size = reference.is_short ? 1 : 4;
    const uint32_t old_end = reference.field + size;
    const uint32_t end = shrunk_offset(old_end);
    reference.field = end - size;
    if (reference.target < 0) continue;
    uint8_t* field = start_ + reference.field;
    const uint32_t distance = shrunk_offset(reference.target) - end;
    if (size == 1) {
      *field = distance;
    } else {
      store_unaligned(field, load_unaligned<uint32_t>(field) + distance - (reference.target - old_end));
    }
  }
}

void Assembler::nop(uint32_t bytes) {
  for (; bytes > longest_nop; bytes -= longest_nop) nop(longest_nop);
  reserve();
  top_ = put_nops(top_, bytes);
}

void Assembler::data(Size size, int64_t value) {
  reserve();
  store_unaligned(top_, value);
  top_ += 1 << static_cast<int>(size);
}

void Assembler::distance(Label& label, const Label& base) {
  reserve();
  top_ = put_rip_field(top_, label, static_cast<int32_t>(offset() + 4 - base.offset()));
}

// Writes the prefixes and the opcode.
[[gnu::always_inline]] inline uint8_t* Assembler::begin(uint32_t form, int rex) {
  reserve();
  uint8_t* out = top_;
  if ((form & (x66 | f2 | f3)) != 0) {
    if ((form & x66) != 0) *out++ = 0x66;
    if ((form & (f2 | f3)) != 0) *out++ = (form & f2) != 0 ? 0xf2 : 0xf3;
  }
  rex |= (form & rex_w) != 0 ? 8 : 0;
  *out = any_rex | rex;
  out += static_cast<int>(rex != 0);
  if ((form & 0xffff00) != 0) {
    if ((form & 0xff0000) != 0) *out++ = form >> 16;
    *out++ = form >> 8;
  }
  *out++ = form;
  return out;
}

uint8_t* Assembler::put_rip_field(uint8_t* out, Label& label, int32_t addend) {
  const uint32_t field = out - start_;
  if (label.is_bound()) addend += static_cast<int32_t>(label.offset() - (field + 4));
  add_reference(label, field, false);
  store_unaligned(out, addend);
  return out + 4;
}

// Writes the ModRM byte, and the SIB byte and the displacement if there are any.
[[gnu::always_inline]] inline uint8_t* Assembler::put_operands(uint8_t* out, int reg, const Address& rm,
                                                               int trailing_bytes, bool may_be_short) {
  constexpr int needs_sib = 4;
  constexpr int needs_displacement = 5;
  const int reg_bits = (reg & 7) << 3;
  const int base = rm.base == none ? needs_displacement : number(rm.base) & 7;
  if (rm.mode == Address::Mode::direct) {
    *out = 0xc0 | reg_bits | base;
    return out + 1;
  }
  if (rm.mode == Address::Mode::rip) {
    *out = reg_bits | needs_displacement;
    return put_rip_field(out + 1, *rm.label, rm.displacement - trailing_bytes);
  }
  DCHECK(rm.index != rsp && rm.shift <= 3);
  int mode = 0x80;
  int displacement_bytes = 4;
  if (rm.base == none) {
    mode = 0;
  } else if (may_be_short ? fits<int8_t>(rm.displacement) : rm.displacement == 0) {
    displacement_bytes = static_cast<int>(rm.displacement != 0 || base == needs_displacement);
    mode = displacement_bytes << 6;
  }
  if (rm.index != none || rm.base == none || base == needs_sib) {
    *out++ = mode | reg_bits | needs_sib;
    *out++ = (rm.shift << 6) | ((number(rm.index == none ? rsp : rm.index) & 7) << 3) | base;
  } else {
    *out++ = mode | reg_bits | base;
  }
  store_unaligned(out, rm.displacement);
  return out + displacement_bytes;
}

void Assembler::encode(uint32_t form, int reg, const Address& rm, int immediate_bytes, int32_t immediate) {
  int rex = extension_bits(reg, rm);
  if ((form & byte_reg) != 0 && reg >= 4) rex |= any_rex;
  if ((form & byte_rm) != 0 && rm.mode == Address::Mode::direct && rm.base >= rsp) rex |= any_rex;
  uint8_t* out = put_operands(begin(form, rex), reg, rm, immediate_bytes);
  store_unaligned(out, immediate);
  top_ = out + immediate_bytes;
}

void Assembler::with_register(uint32_t form, Register in_opcode) {
  top_ = begin(form + (number(in_opcode) & 7), high_bit(in_opcode));
}

void Assembler::vex(Size size, int prefix, uint8_t opcode, Register reg, Register second, const Address& rm, int map,
                    bool is_long) {
  reserve();
  top_[0] = 0xc4;
  top_[1] = (~extension_bits(number(reg), rm) << 5) | map;
  top_[2] = (size == qword ? 0x80 : 0) | ((~number(second) & 15) << 3) | (is_long ? 4 : 0) | prefix;
  top_[3] = opcode;
  top_ = put_operands(top_ + 4, number(reg), rm, 0);
}

void Assembler::sse(uint32_t form, Xmm reg, const Address& rm, Xmm second) {
  if (!avoids_sse_) return encode(form, reg, rm);
  const int prefix = (form & f2) != 0 ? 3 : ((form & f3) != 0 ? 2 : static_cast<int>((form & x66) != 0));
  vex((form & rex_w) != 0 ? qword : dword, prefix, form, static_cast<Register>(reg), static_cast<Register>(second), rm,
      (form & 0xffff00) == 0x0f3a00 ? 3 : 1);
}

// A short displacement would be scaled, by a factor that depends on the instruction, so none is used.
void Assembler::evex(uint32_t form, int bytes, int reg, Xmm second, const Address& rm, int masking) {
  constexpr int low_second = 0x08;
  reserve();
  top_[0] = 0x62;
  top_[1] = (~extension_bits(reg & 15, rm) << 5) | (~reg & 16) | vector_form::map_of(form);
  top_[2] = ((form & vector_form::evex_w) != 0 ? 0x80 : 0) | ((~static_cast<int>(second) & 15) << 3) | 4 |
            vector_form::prefix_of(form);
  top_[3] = ((bytes / 32) << 5) | low_second | masking;
  top_[4] = form;
  top_ = put_operands(top_ + 5, reg, rm, 0, false);
}

void Assembler::vector(Vector instruction, int bytes, Xmm first, Xmm second, XmmOperand last) {
  const auto form = static_cast<uint32_t>(instruction);
  if (bytes == 64 || needs_avx512(instruction)) return evex(form, bytes, static_cast<int>(first), second, last);
  vex((form & vector_form::vex_w) != 0 ? qword : dword, vector_form::prefix_of(form), form,
      static_cast<Register>(first), static_cast<Register>(second), last, vector_form::map_of(form), bytes == 32);
}

void Assembler::copy_masked(Size size, Address to, Address from, Register mask) {
  constexpr int k1 = 1;
  constexpr int zeroing = 0x80;
  constexpr int zmm31 = 31;
  vex(qword, 3, 0x92, static_cast<Register>(k1), rax, Operand{mask}, 1);  // kmovq
  // vmovdqu8, 16, 32 or 64
  const uint32_t form = (size <= word ? vector_form::xf2_0f : vector_form::xf3_0f) |
                        (size == word || size == qword ? vector_form::evex_w : 0);
  evex(form | 0x6f, 64, zmm31, xmm0, from, zeroing | k1);
  evex(form | 0x7f, 64, zmm31, xmm0, to, k1);
}

void Assembler::vector_with_number(Vector instruction, int bytes, Xmm first, XmmOperand last, int number) {
  const auto extension = static_cast<Xmm>(static_cast<uint32_t>(instruction) >> vector_form::extension_shift);
  extension == xmm0 ? vector(instruction, bytes, first, last) : vector(instruction, bytes, extension, first, last);
  data(byte, number);
}

void Assembler::vzeroupper() {
  for (const int part : {0xc5, 0xf8, 0x77}) data(byte, part);
}

void Assembler::mov(Size size, Operand to, int64_t value) {
  if (size == qword && to.is_register() && fits<uint32_t>(value)) size = dword;
  if (to.is_register() && (size == dword || (size == qword && !fits<int32_t>(value)))) {
    with_register(form(size, 0xb8), to.base);
    data(size, value);
    return;
  }
  CHECK(size != qword || fits<int32_t>(value));
  extended(size, 0xc7, 0, to, immediate_bytes(size), static_cast<int32_t>(value));
}

void Assembler::movzx(Size from_size, Register to, Operand from) {
  if (from_size >= dword) return mov(from_size, to, from);
  encode(from_size == byte ? byte_rm | 0x0fb6 : 0x0fb7, to, from);
}

void Assembler::movsx(Size to_size, Size from_size, Register to, Operand from) {
  static constexpr uint32_t opcodes[] = {byte_rm | 0x0fbe, 0x0fbf, 0x63};
  if (from_size == to_size) return mov(to_size, to, from);
  encode(form(to_size, opcodes[static_cast<int>(from_size)]), to, from);
}

void Assembler::push(Operand from) { from.is_register() ? with_register(0x50, from.base) : encode(0xff, 6, from); }

void Assembler::push(int32_t value) {
  plain(fits<int8_t>(value) ? 0x6a : 0x68);
  data(fits<int8_t>(value) ? byte : dword, value);
}

void Assembler::pop(Operand to) { to.is_register() ? with_register(0x58, to.base) : encode(0x8f, 0, to); }

void Assembler::arithmetic(Size size, int number, Operand to, int32_t value, bool is_wide) {
  if (size != byte && fits<int8_t>(value) && !is_wide) return encode(form(size, 0x83), number, to, 1, value);
  extended(size, 0x81, number, to, immediate_bytes(size), value);
}

void Assembler::test(Size size, Operand left, int32_t value) {
  extended(size, 0xf7, 0, left, immediate_bytes(size), value);
}

void Assembler::imul(Size size, Register to, Operand from, int32_t value) {
  if (fits<int8_t>(value)) return encode(form(size, 0x6b), to, from, 1, value);
  encode(form(size, 0x69), to, from, immediate_bytes(size), value);
}

void Assembler::shift(Size size, int extension, Operand value, int count) {
  if (count == 1) return extended(size, 0xd1, extension, value);
  extended(size, 0xc1, extension, value, 1, count);
}

void Assembler::jump(uint8_t short_opcode, uint32_t near_opcode, Label& target, Reach reach) {
  const int64_t short_distance = int64_t{target.offset()} - (offset() + 2);
  if (target.is_bound() ? !fits<int8_t>(short_distance) : reach == Reach::near) {
    const uint32_t start = offset();
    relative(near_opcode, Address{target});
    const auto reference = static_cast<int32_t>(references_.size() - 1);
    return slack_.push_back({.end = offset(), .removed = 0, .jump = reference, .length = offset() - start});
  }
  add_reference(target, offset() + 1, true);
  data(word, short_opcode | (short_distance << 8));
}

void Assembler::relative(uint32_t opcode, const Address& target) {
  top_ = put_rip_field(begin(opcode, 0), *target.label, target.displacement);
}

void Assembler::relative(uint32_t opcode, const void* target) {
  plain(opcode);
  const int64_t distance = static_cast<const uint8_t*>(target) - (top_ + 4);
  CHECK(is_in_place_ && fits<int32_t>(distance));
  data(dword, distance);
}

}  // namespace carafe::x86_64
