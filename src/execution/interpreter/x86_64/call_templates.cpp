// Calls, method entries and returns. The callee pops its arguments, and leaves its result where compiled code would.
#include "base/flags.h"
#include "execution/interpreter/debugger.h"
#include "execution/interpreter/slow_paths.h"
#include "execution/interpreter/stopped_frame.h"
#include "execution/interpreter/x86_64/templates.h"
#include "runtime/allocation.h"

namespace carafe {
namespace x86_64 {
namespace {

using enum Bytecode;

constexpr Register receiver = argument_registers[0];

// Leaves the number of slots above it in rcx.
void load_receiver(TemplateAssembler& a) {
  a.movzx(byte, rcx, a.small_operand());
  a.mov(qword, receiver, Address{rsp, rcx, 3});
}

void check_receiver(TemplateAssembler& a) {
  load_receiver(a);
  a.test(qword, receiver, receiver);
  a.jump_if(Condition::zero, a.shared.null_pointer);
}

void select_with_appendix(TemplateAssembler& a) {
  a.mov(qword, rdx, a.pointer_operand());
  a.mov(qword, method_register, MEMBER_ADDRESS(rdx, LinkedCall, method));
  a.mov(qword, rdx, MEMBER_ADDRESS(rdx, LinkedCall, appendix));
  a.push(Address{rdx});
}

void select_virtual(TemplateAssembler& a) {
  load_receiver(a);
  a.mov(dword, rdx, a.pointer_operand());
  a.load_class(method_register, receiver);
  a.mov(qword, method_register, Address{method_register, rdx, 0});
}

void select_through_interface(TemplateAssembler& a) {
  Label& selected = a.new_label();
  load_receiver(a);
  a.mov(qword, MacroAssembler::inline_cache_register, a.pointer_operand());
  a.select_interface_method(receiver, Address{MacroAssembler::inline_cache_register}, a.out_of_line([&a, &selected] {
    a.mov(r11, carafe::address_of(Stub::find_interface_method));
    a.call(r11);
    a.jmp(selected);
  }));
  a.bind(selected);
}

void select_checked(TemplateAssembler& a) {
  constexpr Register call = r8;
  constexpr Register type = r9;
  Label selected;
  load_receiver(a);
  a.load_class(type, receiver);
  a.mov(qword, call, a.pointer_operand());
  a.mov(qword, rax, type);
  a.mov(qword, rdx, MEMBER_ADDRESS(call, LinkedCall, receiver_bound));
  a.check_subtype(rax, rdx, rcx, rdi, a.out_of_line([&a] {
    a.mov(qword, rsi, call);
    a.mov(qword, rdx, type);
    a.raise(function_address(slow_paths::raise_failed_call));
  }));
  a.mov(qword, method_register, MEMBER_ADDRESS(call, LinkedCall, method));
  a.cmp(byte, MEMBER_ADDRESS(call, LinkedCall, dispatch), static_cast<int>(Dispatch::virtual_));
  a.jump_if(Condition::not_equal, selected, Reach::short_);
  a.mov(dword, rax, MEMBER_ADDRESS(method_register, Method, dispatch_index));
  a.mov(qword, method_register, Address{type, rax, 3, sizeof(Class)});
  a.bind(selected);
}

void construct_object(TemplateAssembler& a) {
  a.mov(qword, rsi, Address{rsp});
  a.load_class(rdx, rsi);
  a.cmp(byte, MEMBER_ADDRESS(rdx, Class, has_finalizer), 0);
  a.seldom(Condition::not_equal, [&a] { a.call_runtime(function_address(register_finalizer)); });
  a.pop(rsi);
}

void call_selected(TemplateAssembler& a) {
  a.call(entry_address(Convention::interpreted));
  emit_after_call(a);
}

void leave_method(TemplateAssembler& a) {
  a.return_from_interpreted_frame(locals_register);
  a.end();
}

void load_method(TemplateAssembler& a, Register to) {
  a.mov(qword, to, FRAME_ADDRESS(state));
  a.mov(qword, to, MEMBER_ADDRESS(to, MethodState, method));
}

// Even a move that is not taken clears the upper half, which is all that an int needs.
void emit_return_narrow(TemplateAssembler& a) {
  load_method(a, rdx);
  for (BasicType type : {BasicType::byte, BasicType::char_, BasicType::short_}) {
    a.load_extended(type, rcx, rax);
    a.cmp(byte, MEMBER_ADDRESS(rdx, Method, result_type), static_cast<int>(type));
    a.cmov(Condition::equal, dword, rax, rcx);
  }
  leave_method(a);
}

// The usual cases are a synchronized method with its one monitor, and another with none.
void emit_return_locked(TemplateAssembler& a) {
  Label& released = a.new_label();
  Label& slow = a.out_of_line([&a, &released] {
    a.mov(rax, function_address(slow_paths::release_monitors));
    a.call(a.shared.call_unchecked);
    a.jump_if(Condition::zero, released);
    a.pop_interpreted_frame(locals_register);
    a.jump_absolute(routines.forward_exception);
  });
  load_method(a, rdx);
  a.mov(qword, rdx, MEMBER_ADDRESS(rdx, Method, info));
  a.movzx(word, rdx, MEMBER_ADDRESS(rdx, MemberInfo, access));
  a.shr(dword, rdx, std::countr_zero<unsigned>(acc_synchronized));
  a.and_(dword, rdx, 1);
  a.mov(dword, rcx, THREAD_ADDRESS(locks.top));
  a.mov(dword, rax, rcx);
  a.sub(dword, rax, FRAME_ADDRESS(first_lock));
  a.cmp(dword, rax, rdx);
  a.jump_if(Condition::not_equal, slow);
  a.test(dword, rax, rax);
  a.jump_if(Condition::zero, released);
  a.mov(qword, rdx, THREAD_ADDRESS(locks.entries));
  a.load_locked_object(rsi, Address{rdx, rcx, 3});
  a.exit_monitor(rsi, rdx, slow);
  a.bind(released);
  a.movzx(byte, rcx, a.small_operand());
  a.dispatch_again_as_rcx();
}

}  // namespace

// The call site says what the result is: a linker may call a method whose result its caller drops.
void emit_after_call(TemplateAssembler& a) {
  constexpr int length = quick_length(invokevirtual);
  a.reload_registers();
  a.movzx(byte, rcx, a.word_operand() + length);
  a.add(dword, rcx, a.number_operand());
  a.add(qword, instruction_register, length);
  a.jmp(Address{tables_register, rcx, 3});
  a.end();
}

void emit_invoke(TemplateAssembler& a, Bytecode code) {
  a.save_instruction();
  switch (code) {
    case invokevirtual: select_virtual(a); break;
    case invokeinterface: select_through_interface(a); break;
    case invokedynamic: select_with_appendix(a); break;
    case invokespecial: check_receiver(a); [[fallthrough]];
    default: a.mov(qword, method_register, a.pointer_operand());
  }
  call_selected(a);
}

void emit_quick_invoke(TemplateAssembler& a, Quick form) {
  if (form == Quick::construct_object) return construct_object(a);
  a.save_instruction();
  if (form == Quick::invoke_checked) {
    select_checked(a);
  } else if (form == Quick::invoke_handle) {
    check_receiver(a);
    select_with_appendix(a);
  } else {
    a.mov(qword, method_register, a.pointer_operand());
    a.mov(qword, rdx, MEMBER_ADDRESS(method_register, Method, holder));
    a.cmp(qword, thread_register, MEMBER_ADDRESS(rdx, Class, initializing_thread));
    a.jump_if(Condition::not_equal, a.shared.unresolved);
  }
  call_selected(a);
}

void emit_return(TemplateAssembler& a, Bytecode code) {
  if (code == ireturn) a.load_extended(BasicType::reference, rax, rax);
  leave_method(a);
}

void emit_quick_return(TemplateAssembler& a, Quick form) {
  if (form == Quick::return_narrow) return emit_return_narrow(a);
  if (form == Quick::return_locked) return emit_return_locked(a);
  a.and_(dword, rax, 1);
  leave_method(a);
}

namespace {

void check_stack_and_poll(StubAssembler& a, FrameShape shape, Label& slow) {
  int32_t size = 8 * (shape.max_locals - shape.argument_slots + shape.large_stack);
  a.lea(qword, rax, Address{rsp, -size});
  a.cmp(qword, rax, THREAD_ADDRESS(poll_limit));
  a.jump_if(Condition::below, slow, Reach::short_);
}

// The state is in rdx.
void build_frame(StubAssembler& a, FrameShape shape) {
  if (int extra_locals = shape.max_locals - shape.argument_slots) {
    a.pop(rax);
    a.sub(qword, rsp, 8 * extra_locals);
    a.push(rax);
  }
  auto locals_offset = static_cast<int32_t>(InterpretedFrame::locals_offset_for(shape.max_locals));
  a.enter();
  a.lea(qword, instruction_register, Address{rdx, sizeof(MethodState)});
  a.push(rdx);
  a.push(instruction_register);
  a.push(locals_offset);
  a.lea(qword, locals_register, Address{rbp, locals_offset});
  a.mov(tables_register, routines.dispatch_tables);
  choose_tables(a);
  if (shape.locking == FrameShape::Locking::never) return;
  a.mov(dword, rax, THREAD_ADDRESS(locks.top));
  a.mov(dword, FRAME_ADDRESS(first_lock), rax);
}

}  // namespace
}  // namespace x86_64

const void* generate_observable_entry(const void* usual, const void* observed) {
  using namespace x86_64;
  StubAssembler a;
  Label is_observed;
  a.cmp(dword, THREAD_ADDRESS(observing_tables), 0);
  a.jump_if(Condition::not_equal, is_observed, Reach::short_);
  a.jump_absolute(usual);
  a.bind(is_observed);
  a.jump_absolute(observed);
  return a.install(CodeKind::stub, "observable_entry");
}

const void* generate_interpreter_entry(FrameShape shape) {
  using namespace x86_64;
  StubAssembler a;
  Label check;
  Label hot;
  a.mov(qword, rdx, MEMBER_ADDRESS(method_register, Method, state));
  check_stack_and_poll(a, shape, check);
  if (flags.use_compiler) {
    a.dec(dword, MEMBER_ADDRESS(rdx, MethodState, calls_left));
    a.jump_if(Condition::sign, hot, Reach::short_);
  }
  build_frame(a, shape);
  if (shape.locking == FrameShape::Locking::synchronized) {
    a.jump_absolute(routines.lock_method);
  } else if (debugger) {
    a.jump_absolute(debugger_routines.method_entered);
  } else {
    a.movzx(byte, rcx, Address{instruction_register});
    a.jmp(Address{tables_register, rcx, 3});
  }
  a.bind(check);
  a.jump_absolute(routines.check_entry);
  a.bind(hot);
  a.jump_absolute(routines.hot_entry);
  return a.install(CodeKind::stub, "method_entry");
}

}  // namespace carafe
