#include "execution/x86_64/stub_assembler.h"

#include "runtime/native_fence.h"

namespace carafe::x86_64 {

Address saved_address(ArgumentPlace place) {
  switch (place.kind) {
    case ArgumentPlace::Kind::general: return saved_address(place.general());
    case ArgumentPlace::Kind::floating: return saved_address(place.floating());
    case ArgumentPlace::Kind::stack: return Address{rbp, stack_arguments_offset + (8 * place.number)};
  }
  UNREACHABLE();
}

void StubAssembler::call_absolute(const void* target) {
  mov(r10, target);
  call(r10);
}

void StubAssembler::jump_absolute(const void* target) {
  mov(r10, target);
  jmp(r10);
}

void StubAssembler::call_with_thread(const void* function) {
  mov(qword, rdi, thread_register);
  call_absolute(function);
}

void StubAssembler::enter_exit_frame(ExitKind kind, int32_t size) {
  enter();
  push(static_cast<int32_t>(kind));
  if (size != 0) {
    push(method_register);
    lea(qword, rsp, Address{rbp, -size});
  }
  mov(qword, THREAD_ADDRESS(exit_frame), rbp);
  align_stack();
}

void StubAssembler::call_in_exit_frame() {
  enter_exit_frame(ExitKind::plain);
  mov(qword, rdi, thread_register);
  call(rax);
  leave();
}

void StubAssembler::become_running(Label& poll) {
  Label fenced;
  mov(dword, THREAD_ADDRESS(state), static_cast<int>(ThreadState::running));
  mov(rcx, &natives_need_fence());
  cmp(byte, Address{rcx}, 0);
  jump_if(Condition::equal, fenced, Reach::short_);
  full_fence();
  bind(fenced);
  cmp(qword, THREAD_ADDRESS(poll_limit), static_cast<int32_t>(ThreadContext::poll_requested));
  jump_if(Condition::equal, poll);
}

void StubAssembler::tail_call_runtime(const void* function) {
  mov(rax, function);
  jump_absolute(routines.call_runtime);
}

void StubAssembler::save_argument_registers() {
  for (Register each : argument_registers) mov(qword, saved_address(each), each);
  for (int i = 0; i < float_argument_register_count; i++) fmov(qword, saved_address(Xmm(i)), Xmm(i));
}

void StubAssembler::restore_argument_registers() {
  for (Register each : argument_registers) mov(qword, each, saved_address(each));
  for (int i = 0; i < float_argument_register_count; i++) fmov(qword, Xmm(i), saved_address(Xmm(i)));
}

void StubAssembler::load_argument(ArgumentPlace place, BasicType type, Address from) {
  if (place.kind == ArgumentPlace::Kind::floating) return fmov(operand_size(type), place.floating(), from);
  if (place.kind == ArgumentPlace::Kind::general) return mov(operand_size(type), place.general(), from);
  mov(operand_size(type), rax, from);
  mov(qword, Address{rsp, 8 * place.number}, rax);
}

void StubAssembler::load_last_argument(Register to, const CallShape& shape) {
  ArgumentPlacer placer;
  ArgumentPlace last{};
  shape.for_each_argument([&](BasicType type, int) { last = placer.next(type); });
  bool is_on_stack = last.kind == ArgumentPlace::Kind::stack;
  mov(qword, to, is_on_stack ? Operand{Address{rsp, 8 + (8 * last.number)}} : Operand{last.general()});
}

void StubAssembler::return_popping(int slots) {
  if (slots == 0) return ret();
  constexpr uint8_t ret_with_immediate = 0xc2;
  data(byte, ret_with_immediate);
  data(word, 8 * slots);
}

void StubAssembler::pop_interpreted_frame(Register locals) {
  mov(qword, rcx, MEMBER_ADDRESS(rbp, FrameRecord, return_address));
  mov(qword, rbp, MEMBER_ADDRESS(rbp, FrameRecord, caller));
  mov(qword, rsp, locals);
  mov(qword, Address{rsp}, rcx);
}

void StubAssembler::return_from_interpreted_frame(Register locals) {
  pop_interpreted_frame(locals);
  ret();
}

}  // namespace carafe::x86_64
