// Allocation, type tests, monitors and athrow.
#include "execution/interpreter/slow_paths.h"
#include "execution/interpreter/x86_64/templates.h"
#include "runtime/allocation.h"
#include "runtime/bytecode_errors.h"

namespace carafe::x86_64 {
namespace {

using enum Bytecode;

// The fast path leaves the function's arguments in place, and binds `done`.
Label& slow_call(TemplateAssembler& a, const void* function, Label& done) {
  return a.out_of_line([&a, function, &done] {
    a.call_runtime(function);
    a.jmp(done);
  });
}

void emit_new(TemplateAssembler& a) {
  Label& done = a.new_label();
  a.mov(qword, rsi, a.pointer_operand());
  a.allocate_instance(rax, rsi, rcx, slow_call(a, function_address(allocate_instance), done));
  a.bind(done);
  a.top = Top::word;
}

void emit_new_array(TemplateAssembler& a) {
  constexpr Register type = rsi;
  constexpr Register length = rdx;
  Label& done = a.new_label();
  a.mov(dword, length, rax);
  a.mov(qword, type, a.pointer_operand());
  a.movzx(byte, rcx, MEMBER_ADDRESS(type, Class, element_shift));
  a.mov(dword, rdi, length);
  a.shl_cl(qword, rdi);
  a.allocate_array_of_size(rax, length, rdi, 0, rdi, slow_call(a, function_address(allocate_array), done));
  a.store_header(rax, type, rcx);
  a.bind(done);
}

// Null passes a cast, and is also the zero that instanceof gives.
void emit_type_test(TemplateAssembler& a, Bytecode code) {
  auto load_classes = [&a] {
    a.load_class(rsi, rax);
    a.mov(qword, rdx, a.pointer_operand());
  };
  Label done;
  a.test(qword, rax, rax);
  a.jump_if(Condition::zero, done);
  load_classes();
  if (code == instanceof) {
    a.xor_(dword, rax, rax);
    a.check_subtype(rsi, rdx, rcx, rdi, done);
    a.mov(dword, rax, 1);
  } else {
    a.check_subtype(rsi, rdx, rcx, rdi, a.out_of_line([&a, load_classes] {
      load_classes();
      a.raise(function_address(raise_class_cast));
    }));
  }
  a.bind(done);
}

// Takes it from the top of the stack into rsi.
void take_object(TemplateAssembler& a) {
  a.mov(qword, rsi, rax);
  a.test(qword, rax, rax);
  a.jump_if(Condition::zero, a.shared.null_pointer);
  a.top = Top::in_memory;
}

void emit_unlock(TemplateAssembler& a) {
  Label& done = a.new_label();
  Label& slow = slow_call(a, function_address(slow_paths::unlock), done);
  a.mov(dword, rcx, THREAD_ADDRESS(locks.top));
  a.cmp(dword, rcx, FRAME_ADDRESS(first_lock));
  a.jump_if(Condition::equal, slow);
  a.exit_monitor(rsi, rdx, slow);
  a.bind(done);
}

void emit_throw(TemplateAssembler& a) {
  a.mov(qword, THREAD_ADDRESS(pending_exception), rsi);
  a.save_instruction();
  a.jmp(a.shared.catch_exception);
  a.end();
}

}  // namespace

void emit_unresolved_test(TemplateAssembler& a) {
  a.test(qword, rax, rax);
  a.jump_if(Condition::not_zero, a.out_of_line([&a] {
    a.move_top(Top::in_memory);
    a.jmp(a.shared.unresolved);
  }));
}

void emit_lock(TemplateAssembler& a) {
  Label& done = a.new_label();
  a.enter_monitor(rsi, rcx, rdx, slow_call(a, function_address(slow_paths::lock), done));
  a.bind(done);
}

void emit_object_operation(TemplateAssembler& a, Bytecode code) {
  if (code == athrow || code == monitorenter || code == monitorexit) take_object(a);
  switch (code) {
    case new_: return emit_new(a);
    case newarray: return emit_new_array(a);
    case arraylength: return a.mov(dword, rax, length_address(rax));
    case athrow: return emit_throw(a);
    case checkcast:
    case instanceof: return emit_type_test(a, code);
    case monitorenter: return emit_lock(a);
    case monitorexit: return emit_unlock(a);
    case multianewarray:
      a.push(rax);
      a.mov(qword, rsi, rsp);
      a.call_runtime(function_address(slow_paths::new_multi_array));
      return a.mov(qword, rsp, rax);
    default: UNREACHABLE();
  }
}

}  // namespace carafe::x86_64
