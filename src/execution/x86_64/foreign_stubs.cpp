// Calls from Java straight to a C function, and back.
#include "execution/foreign_calls.h"
#include "execution/x86_64/stub_assembler.h"

namespace carafe {

using namespace x86_64;

namespace {

using Storage = ForeignMove::Storage;

// The stub tests for an exception afterwards.
void poll_after_downcall(Thread& thread) { (void)thread.poll_in_java(); }

// The frame is a plain exit frame. It holds no roots, as only a critical function is given references.
class DowncallGenerator : StubAssembler {
 public:
  explicit DowncallGenerator(const ForeignCall& call) : call_(call) {}

  const void* generate(bool is_critical) {
    enter_exit_frame(ExitKind::plain, outgoing_size() - saved_registers_offset);
    pass_arguments();
    if (!is_critical) mov(dword, THREAD_ADDRESS(state), static_cast<int>(ThreadState::safe));
    call(target);
    keep_results();
    if (!is_critical) become_running(poll_);
    leave();
    ret();
    if (!is_critical) emit_poll();
    return install(CodeKind::stub, "downcall");
  }

 private:
  // C functions keep these, which stand for the placeholders in their order.
  static constexpr Register target = rbx;
  static constexpr Register return_buffer = r12;
  static constexpr Register captured_state = r13;
  static constexpr Register placeholders[] = {target, return_buffer, captured_state};

  int32_t outgoing_size() const {
    int32_t size = 0;
    for (const ForeignMove& move : call_.arguments) {
      if (move.storage == Storage::stack) size = std::max(size, move.index + 8);
    }
    return size;
  }

  // Through the frame, so that no move overwrites the source of another.
  void pass_arguments() {
    ArgumentPlacer placer;
    std::vector<Address> sources;
    for (const ForeignMove& move : call_.arguments) {
      ArgumentPlace place = placer.next(move.type);
      sources.push_back(saved_address(place));
      if (place.kind == ArgumentPlace::Kind::general) mov(qword, sources.back(), place.general());
      if (place.kind == ArgumentPlace::Kind::floating) fmov(qword, sources.back(), place.floating());
    }
    for (size_t i = 0; i < sources.size(); i++) {
      const ForeignMove& move = call_.arguments[i];
      if (move.storage == Storage::none) continue;
      if (move.storage == Storage::floating) {
        fmov(operand_size(move.type), Xmm(move.index), sources[i]);
        continue;
      }
      Register to = general_register_for(move);
      if (move.type == BasicType::reference) {
        load_segment_address(to, sources[i], sources[i + 1]);
      } else {
        mov(qword, to, sources[i]);
      }
      if (move.storage == Storage::stack) mov(qword, Address{rsp, move.index}, to);
    }
  }

  Register general_register_for(const ForeignMove& move) {
    if (move.storage == Storage::general) return Register(move.index);
    if (move.storage == Storage::stack) return r10;
    captures_errno_ |= move.index == ForeignMove::captured_state;
    return placeholders[move.index];
  }

  void load_segment_address(Register to, Address base, Address offset) {
    mov(qword, r11, base);
    lea(qword, to, field_address(r11, 0));
    test(qword, r11, r11);
    cmov(Condition::zero, qword, to, r11);
    add(qword, to, offset);
  }

  void keep_results() {
    if (captures_errno_) {
      mov(qword, rcx, THREAD_ADDRESS(error_number));
      mov(dword, rcx, Address{rcx});
      mov(dword, Address{captured_state}, rcx);
    }
    if (call_.results.size() > 1) {
      int32_t offset = 0;
      for (const ForeignMove& move : call_.results) {
        Address place{return_buffer, std::exchange(offset, offset + move.buffer_size())};
        move.storage == Storage::floating ? fmov(qword, place, Xmm(move.index))
                                          : mov(qword, place, Register(move.index));
      }
    } else if (call_.result == BasicType::int_) {
      mov(dword, result_register, result_register);
    }
  }

  void emit_poll() {
    Label throwing;
    bind(poll_);
    mov(qword, r12, result_register);
    fmov(qword, r13, float_result_register);
    call_with_thread(function_address(poll_after_downcall));
    mov(qword, result_register, r12);
    fmov(qword, float_result_register, r13);
    leave();
    test_exception();
    jump_if(Condition::not_zero, throwing, Reach::short_);
    ret();
    bind(throwing);
    jump_absolute(routines.forward_exception);
  }

  const ForeignCall& call_;
  bool captures_errno_ = false;
  Label poll_;
};

// With the handler in r11 and its data in r10.
const void* generate_shared_upcall() {
  StubAssembler a;
  a.enter();
  a.sub(qword, rsp, -saved_registers_offset);
  for (Register each : c_argument_registers) a.mov(qword, saved_address(each), each);
  for (int i = 0; i < float_argument_register_count; i++) a.fmov(qword, saved_address(Xmm(i)), Xmm(i));
  a.mov(qword, rdi, r10);
  a.lea(qword, rsi, Address{rbp, saved_registers_offset});
  a.lea(qword, rdx, Address{rbp, stack_arguments_offset});
  a.call(r11);
  for (Register each : {rax, rdx}) a.mov(qword, each, saved_address(each));
  for (Xmm each : {xmm0, xmm1}) a.fmov(qword, each, saved_address(each));
  a.leave();
  a.ret();
  return a.install(CodeKind::stub, "upcall");
}

}  // namespace

const void* generate_native_linker(Method& linker) {
  StubAssembler a;
  a.load_last_argument(r11, CallShape{linker});
  a.jmp(field_address(r11, NativeEntryPoint::stub_field.offset()));
  return a.install(CodeKind::stub, "linker");
}

const void* generate_downcall(const ForeignCall& call, bool is_critical) {
  return DowncallGenerator{call}.generate(is_critical);
}

const void* generate_upcall(UpcallHandler handler, void* data) {
  static const void* const shared = generate_shared_upcall();
  StubAssembler a;
  a.mov(r10, data);
  a.mov(r11, reinterpret_cast<const void*>(handler));
  a.mov(rax, shared);
  a.jmp(rax);
  return a.install(CodeKind::stub, "upcall_entry");
}

}  // namespace carafe
