// Fields and array elements. None tests for null: the access faults, and the fault handler goes on at `null_pointer`.
#include "compiler/x86_64/barrier_emitter.h"
#include "execution/interpreter/slow_paths.h"
#include "execution/interpreter/x86_64/templates.h"
#include "runtime/bytecode_errors.h"

namespace carafe::x86_64 {
namespace {

using enum Bytecode;

void load_top(TemplateAssembler& a, BasicType type, Address from) {
  is_floating(type) ? a.fmov(operand_size(type), xmm0, from) : a.load_extended(type, rax, from);
  a.top = top_of(type);
}

void store_top(TemplateAssembler& a, BasicType type, Address to) {
  BarrierEmitter barrier{a, rcx};
  if (type == BasicType::reference) heap::before_store(barrier, to);
  if (type == BasicType::boolean) a.and_(dword, rax, 1);
  is_floating(type) ? a.fmov(operand_size(type), to, xmm0) : a.mov(operand_size(type), to, rax);
  if (type == BasicType::reference) heap::after_store(barrier, to);
  a.top = Top::in_memory;
}

// The offset is in rsi.
Address place_in(TemplateAssembler& a, Register object) {
  a.add(qword, rsi, heap_base_register);
  return {rsi, object, reference_shift};
}

Address instance_field(TemplateAssembler& a, Register object) {
  a.movzx(word, rsi, a.short_operand());
  return place_in(a, object);
}

void emit_static_access(TemplateAssembler& a, FieldAccess access) {
  a.mov(qword, rdx, a.pointer_operand());
  a.mov(dword, rsi, a.number_operand());
  a.mov(qword, rdx, MEMBER_ADDRESS(rdx, Class, mirror));
  if (access.code == getstatic) return load_top(a, access.type, place_in(a, rdx));
  Label stored;
  a.btr(dword, rsi, volatile_static_bit);
  store_top(a, access.type, place_in(a, rdx));
  static_assert(volatile_static_bit == 31);
  a.cmp(dword, a.number_operand(), 0);
  a.jump_if(Condition::no_sign, stored, Reach::short_);
  a.full_fence();
  a.bind(stored);
}

BasicType element_type(Bytecode code) {
  using enum BasicType;
  constexpr BasicType types[] = {int_, long_, float_, double_, reference, byte, char_, short_};
  return types[static_cast<int>(code) - static_cast<int>(code >= iastore ? iastore : iaload)];
}

// The array is in rdx and the value in rax.
void check_element_type(TemplateAssembler& a) {
  Label allowed;
  a.test(qword, rax, rax);
  a.jump_if(Condition::zero, allowed);
  a.load_class(r8, rax);
  a.load_class(r9, rdx);
  a.mov(qword, r9, MEMBER_ADDRESS(r9, Class, element));
  a.check_subtype(r8, r9, rcx, rdi, a.out_of_line([&a] {
    a.load_class(rsi, rax);
    a.raise(function_address(raise_array_store));
  }));
  a.bind(allowed);
}

// bastore serves boolean arrays too.
void narrow_for_booleans(TemplateAssembler& a) {
  a.load_class(rdi, rdx);
  a.mov(dword, rcx, rax);
  a.and_(dword, rcx, 1);
  a.cmp(byte, MEMBER_ADDRESS(rdi, Class, element_type), static_cast<int>(BasicType::boolean));
  a.cmov(Condition::equal, dword, rax, rcx);
}

}  // namespace

void emit_array_access(TemplateAssembler& a, Bytecode code) {
  BasicType type = element_type(code);
  bool is_store = code >= iastore;
  if (is_store) a.pop(rsi);
  a.mov(dword, rsi, is_store ? rsi : rax);
  a.pop(rdx);
  a.cmp(dword, rsi, length_address(rdx));
  a.jump_if(Condition::above_equal, a.shared.out_of_bounds);
  if (code == aastore) check_element_type(a);
  if (code == bastore) narrow_for_booleans(a);
  a.lea(qword, rdx, field_address(rdx, 0));
  Address element{rdx, rsi, static_cast<int>(operand_size(type)), Array::elements_offset};
  is_store ? store_top(a, type, element) : load_top(a, type, element);
}

void emit_field_access(TemplateAssembler& a, FieldAccess access) {
  if (access.code == getfield) return load_top(a, access.type, instance_field(a, rax));
  if (access.code != putfield) return emit_static_access(a, access);
  a.pop(rdx);
  store_top(a, access.type, instance_field(a, rdx));
  if (access.is_volatile) a.full_fence();
}

void emit_get_referent(TemplateAssembler& a) {
  load_top(a, BasicType::reference, instance_field(a, rax));
  BarrierEmitter barrier{a, rcx};
  heap::after_weak_load(barrier, rax);
}

void emit_unusual_field(TemplateAssembler& a) {
  a.push(rax);
  a.mov(qword, rsi, rsp);
  a.call_runtime(function_address(slow_paths::access_unusual_field));
  a.mov(qword, rsp, rax);
}

void emit_guarded(TemplateAssembler& a) {
  a.mov(qword, rdx, a.pointer_operand());
  a.cmp(qword, thread_register, MEMBER_ADDRESS(rdx, Class, initializing_thread));
  a.jump_if(Condition::not_equal, a.shared.unresolved);
  a.movzx(byte, rcx, a.small_operand());
  a.dispatch_again_as_rcx();
}

}  // namespace carafe::x86_64
