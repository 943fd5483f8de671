// Branches, switches and subroutines. Whatever goes backwards counts and polls.
#include "execution/interpreter/slow_paths.h"
#include "execution/interpreter/x86_64/templates.h"

namespace carafe::x86_64 {
namespace {

using enum Bytecode;

void load_distance(TemplateAssembler& a) {
  a.movsx(qword, dword, rdx, a.word_operand());
  a.sar(qword, rdx, 8);
}

// The distance is in rdx.
void take_branch(TemplateAssembler& a) {
  a.move_by(rdx);
  a.test(dword, rdx, rdx);
  a.jump_if(Condition::less_equal, a.shared.backward_branch);
  a.dispatch();
}

// Falls through when the branch is not taken, so that a superinstruction may go on.
void emit_conditional(TemplateAssembler& a, Bytecode code) {
  constexpr Condition conditions[] = {Condition::equal,         Condition::not_equal, Condition::less,
                                      Condition::greater_equal, Condition::greater,   Condition::less_equal};
  const Size size = depends_on_width(code) ? qword : dword;
  code = canonical(code);
  if (code >= if_icmpeq) {
    a.pop(rdx);
    a.cmp(size, rdx, rax);
  } else {
    a.test(size, rax, rax);
  }
  a.top = Top::in_memory;
  a.jump_if(conditions[(static_cast<int>(code) - static_cast<int>(ifeq)) % std::size(conditions)], a.out_of_line([&a] {
    load_distance(a);
    take_branch(a);
  }));
}

constexpr int32_t header_offset = sizeof(InstructionWord);
constexpr int32_t cases_offset = header_offset + sizeof(SwitchHeader);

// Leaves the case's distance in rdx, or jumps.
void find_in_table(TemplateAssembler& a, Label& missing) {
  a.sub(dword, rax, Address{instruction_register, header_offset + offsetof(SwitchHeader, first_key)});
  a.cmp(dword, rax, rdi);
  a.jump_if(Condition::above_equal, missing, Reach::short_);
  a.movsx(qword, dword, rdx, Address{instruction_register, rax, 2, cases_offset});
}

// Halves the cases until one is left, without a branch that depends on the key.
void find_by_lookup(TemplateAssembler& a, Label& missing) {
  constexpr Register first = rsi;
  constexpr Register count = rdi;
  Label halve;
  Label last;
  a.lea(qword, first, Address{instruction_register, cases_offset});
  a.cmp(dword, count, 1);
  a.jump_if(Condition::below, missing, Reach::short_);
  a.jump_if(Condition::equal, last, Reach::short_);
  a.bind(halve);
  a.mov(dword, rcx, count);
  a.shr(dword, rcx, 1);
  a.sub(dword, count, rcx);
  a.lea(qword, rcx, Address{first, rcx, 3});
  a.cmp(dword, rax, Address{rcx});
  a.cmov(Condition::greater_equal, qword, first, rcx);
  a.cmp(dword, count, 1);
  a.jump_if(Condition::above, halve);
  a.bind(last);
  a.cmp(dword, rax, Address{first});
  a.jump_if(Condition::not_equal, missing, Reach::short_);
  a.movsx(qword, dword, rdx, Address{first, 4});
}

void emit_switch(TemplateAssembler& a, Bytecode code) {
  Label missing;
  a.synchronize();
  a.movsx(qword, dword, rdx, Address{instruction_register, header_offset + offsetof(SwitchHeader, default_distance)});
  a.mov(dword, rdi, Address{instruction_register, header_offset + offsetof(SwitchHeader, case_count)});
  code == tableswitch ? find_in_table(a, missing) : find_by_lookup(a, missing);
  a.bind(missing);
  a.top = Top::in_memory;
  take_branch(a);
}

// Subroutines are not compiled, so these only poll.
void emit_subroutine_jump(TemplateAssembler& a, Bytecode code) {
  if (code == jsr) {
    a.mov(dword, rax, a.word_operand() + sizeof(InstructionWord));
    a.push(rax);
    load_distance(a);
    a.move_by(rdx);
  } else {
    a.mov(dword, rsi, a.local_operand());
    a.call_runtime(function_address(slow_paths::instruction_after_jsr));
    a.mov(qword, instruction_register, rax);
  }
  a.poll(a.shared.poll);
  a.dispatch();
}

}  // namespace

void emit_jump(TemplateAssembler& a, Bytecode code) {
  if (code == tableswitch || code == lookupswitch) return emit_switch(a, code);
  if (code == jsr || code == ret) return emit_subroutine_jump(a, code);
  if (code != goto_) return emit_conditional(a, code);
  load_distance(a);
  a.move_by(rdx);
  a.dispatch();
}

void emit_goto_back(TemplateAssembler& a) {
  load_distance(a);
  a.move_by(rdx);
  a.dispatch_backward();
}

}  // namespace carafe::x86_64
