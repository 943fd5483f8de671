// Constants, locals and the shuffling of operands.
#include "execution/interpreter/x86_64/templates.h"

namespace carafe::x86_64 {
namespace {

using enum Bytecode;

void emit_constant(TemplateAssembler& a, Bytecode code) {
  auto since = [code](Bytecode first) { return static_cast<int>(code) - static_cast<int>(first); };
  if (code <= lconst_1) {
    a.mov(dword, rax, since(lconst_0));
    a.top = Top::pair;
    return;
  }
  bool is_double = code >= dconst_0;
  Value bits = is_double ? Value{static_cast<double>(since(dconst_0))} : Value{static_cast<float>(since(fconst_0))};
  a.mov(qword, rax, bits.as<int64_t>());
  a.top = is_double ? Top::pair : Top::word;
  a.move_top(is_double ? Top::double_ : Top::float_);
}

// Ints share their loads with references. A load that is wider than the iinc before it would have to wait for that to
// reach the cache.
Size local_size(BasicType type) { return operand_size(type == BasicType::int_ ? BasicType::reference : type); }

void emit_load(TemplateAssembler& a, BasicType type) {
  Address local = a.local_operand(slots_of(type) - 1);
  is_floating(type) ? a.fmov(operand_size(type), xmm0, local) : a.mov(local_size(type), rax, local);
  a.top = top_of(type);
}

void emit_store(TemplateAssembler& a, BasicType type) {
  Address local = a.local_operand(slots_of(type) - 1);
  is_floating(type) ? a.fmov(qword, local, xmm0) : a.mov(qword, local, rax);
  a.top = Top::in_memory;
}

// Pops the slots into registers, and pushes them in the order given: 0 is the slot that was on top.
void shuffle(TemplateAssembler& a, int taken, std::initializer_list<int> order) {
  constexpr Register registers[] = {rax, rdx, rsi, rdi};
  for (int i = 0; i < taken; i++) a.pop(registers[i]);
  for (int slot : order) a.push(registers[slot]);
}

}  // namespace

void emit_move(TemplateAssembler& a, Bytecode code) {
  if (code >= lconst_0 && code <= dconst_1) return emit_constant(a, code);
  if (code >= iload && code <= dload) return emit_load(a, type_of_letter(facts_of(code).pushes[0]));
  if (code >= istore && code <= dstore) return emit_store(a, type_of_letter(facts_of(code).pops[0]));
  switch (code) {
    case nop: return;
    case sipush:
      a.movsx(dword, word, rax, a.short_operand());
      a.top = Top::word;
      return;
    case ldc:
    case ldc2_w:
      a.mov(code == ldc ? dword : qword, rax, a.pointer_operand());
      a.top = code == ldc ? Top::word : Top::pair;
      return;
    case iinc:
      a.movsx(dword, byte, rdx, a.small_operand());
      return a.add(local_size(BasicType::int_), a.local_operand(), rdx);
    // These two take their operand in the register.
    case pop: a.top = Top::in_memory; return;
    case dup: return a.push(rax);
    case pop2: return a.pop_pair(rax);
    case dup_x1: return shuffle(a, 2, {0, 1, 0});
    case dup_x2: return shuffle(a, 3, {0, 2, 1, 0});
    case dup2: return shuffle(a, 2, {1, 0, 1, 0});
    case dup2_x1: return shuffle(a, 3, {1, 0, 2, 1, 0});
    case dup2_x2: return shuffle(a, 4, {1, 0, 3, 2, 1, 0});
    case swap: return shuffle(a, 2, {0, 1});
    default: UNREACHABLE();
  }
}

void emit_ldc_object(TemplateAssembler& a) {
  a.mov(qword, rax, a.pointer_operand());
  a.mov(qword, rax, Address{rax});
  a.top = Top::word;
}

void emit_iinc_wide(TemplateAssembler& a) {
  a.mov(dword, rdx, a.word_operand() + sizeof(InstructionWord));
  a.add(local_size(BasicType::int_), a.local_operand(), rdx);
}

}  // namespace carafe::x86_64
