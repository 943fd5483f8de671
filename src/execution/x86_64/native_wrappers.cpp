// Calling a native method by JNI's rules. A reference argument's handle is the address of the argument itself, which
// the collector finds in the wrapper's frame, so a call makes no handles.
#include "execution/interpreter/debugger.h"
#include "execution/x86_64/stub_assembler.h"
#include "runtime/monitors.h"
#include "runtime/native_handles.h"
#include "runtime/native_linking.h"

namespace carafe {

using namespace x86_64;

namespace {

void lock_native(Thread& thread, const Ref<Object>& root) { enter_monitor(thread, Handle<Object>::of_root(root)); }
// The wrapper tests for an exception afterwards.
void poll_after_native(Thread& thread) { (void)thread.poll_in_java(); }

class WrapperGenerator : StubAssembler {
 public:
  WrapperGenerator(const CallShape& shape, Convention caller) : shape_(shape), caller_(caller) {}

  const void* generate() {
    open_frame();
    mov(qword, kept, MEMBER_ADDRESS(method_register, Method, native_code));
    test(qword, kept, kept);
    jump_if(Condition::zero, link_);
    bind(linked_);
    if (shape_.is_synchronized) lock_monitor();
    open_local_handles();
    report_to_debugger(function_address(report_method_entry));
    pass_arguments();

    mov(dword, THREAD_ADDRESS(state), static_cast<int>(ThreadState::safe));
    call(kept);
    keep_result();
    become_running(poll_);
    bind(polled_);
    report_to_debugger(function_address(report_native_return));

    if (shape_.is_synchronized) unlock_monitor();
    test_exception();
    jump_if(Condition::not_zero, throw_);
    give_result();
    close_local_handles();
    leave();
    return_popping(caller_ == Convention::interpreted ? shape_.slots : 0);
    emit_slow_paths();
    return install(CodeKind::stub, "native_wrapper");
  }

 private:
  // The native code, and then its result. C functions keep it, as they do method_register.
  static constexpr Register kept = r12;
  static constexpr Address first_lock{rbp, native_first_lock_offset};
  static constexpr int32_t handles_offset = native_first_lock_offset - static_cast<int32_t>(sizeof(LocalHandles));

  void open_frame() {
    bool is_compiled = caller_ == Convention::compiled;
    int most_stack_words = static_cast<int>(shape_.arguments.size()) + 2;
    enter_exit_frame(is_compiled ? ExitKind::native_from_compiled : ExitKind::native_from_interpreted,
                     (8 * most_stack_words) - handles_offset);
    ArgumentPlacer placer;
    shape_.for_each_argument([&](BasicType type, int slot) {
      ArgumentPlace place = placer.next(type);
      sources_.push_back(is_compiled ? saved_address(place) : operand_address(shape_, slot));
      if (!is_compiled) return;
      if (place.kind == ArgumentPlace::Kind::general) mov(qword, sources_.back(), place.general());
      if (place.kind == ArgumentPlace::Kind::floating) fmov(qword, sources_.back(), place.floating());
    });
    if (shape_.is_synchronized) {
      mov(dword, rax, THREAD_ADDRESS(locks.top));
      mov(dword, first_lock, rax);
    }
  }

  void report_to_debugger(const void* function) {
    if (!debugger) return;
    Label unobserved;
    cmp(dword, THREAD_ADDRESS(observing_tables), 0);
    jump_if(Condition::equal, unobserved, Reach::short_);
    mov(qword, rsi, kept);
    call_with_thread(function);
    bind(unobserved);
  }

  // The handle of the receiver, or of the class.
  void load_subject(Register to) {
    if (!shape_.is_static) return lea(qword, to, sources_[0]);
    mov(qword, to, MEMBER_ADDRESS(method_register, Method, holder));
    add(qword, to, offsetof(Class, mirror));
  }

  void lock_monitor() {
    load_subject(rsi);
    call_with_thread(function_address(lock_native));
  }

  void unlock_monitor() {
    mov(dword, rsi, first_lock);
    mov(dword, rdx, 1);
    call_with_thread(function_address(release_frame_monitors));
  }

  void open_local_handles() {
    for (int32_t offset = sizeof(LocalHandles) - 8; offset >= 0; offset -= 8) {
      mov(qword, rax, THREAD_ADDRESS(local_handles) + offset);
      mov(qword, Address{rbp, handles_offset + offset}, rax);
    }
    static_assert(offsetof(LocalHandles, top) == 0);
    mov(qword, THREAD_ADDRESS(local_handles.base), rax);
    mov(qword, THREAD_ADDRESS(local_handles.free), 0);
  }

  void close_local_handles() {
    for (int32_t offset = 0; offset < static_cast<int32_t>(sizeof(LocalHandles)); offset += 8) {
      mov(qword, rcx, Address{rbp, handles_offset + offset});
      mov(qword, THREAD_ADDRESS(local_handles) + offset, rcx);
    }
  }

  void pass_arguments() {
    ArgumentPlacer placer{c_argument_registers};
    mov(qword, placer.next(BasicType::reference).general(), thread_register);
    load_subject(placer.next(BasicType::reference).general());
    for (size_t i = shape_.is_static ? 0 : 1; i < sources_.size(); i++) {
      BasicType type = basic_type_of(shape_.arguments[i]);
      ArgumentPlace place = placer.next(type);
      if (type == BasicType::reference) {
        pass_handle(place, sources_[i]);
      } else {
        load_argument(place, type, sources_[i]);
      }
    }
  }

  void pass_handle(ArgumentPlace place, Address slot) {
    Register handle = place.kind == ArgumentPlace::Kind::general ? place.general() : rax;
    lea(qword, handle, slot);
    cmp(qword, slot, 0);
    cmov(Condition::equal, qword, handle, slot);
    if (handle == rax) mov(qword, Address{rsp, 8 * place.number}, rax);
  }

  void keep_result() {
    if (shape_.result == BasicType::void_) return;
    if (is_floating(shape_.result)) return fmov(qword, kept, float_result_register);
    if (shape_.result == BasicType::reference) return mov(qword, kept, rax);
    if (shape_.result == BasicType::boolean) {
      test(byte, rax, rax);
      set(Condition::not_zero, rax);
    }
    load_extended(shape_.result, kept, rax);
  }

  void give_result() {
    if (is_floating(shape_.result)) return fmov(qword, float_result_register, kept);
    mov(qword, result_register, kept);
    if (shape_.result != BasicType::reference) return;
    test(qword, kept, kept);
    jump_if(Condition::zero, resolved_, Reach::short_);
    test(byte, kept, weak_handle_tag);
    jump_if(Condition::not_zero, weak_);
    mov(qword, result_register, Address{kept});
    bind(resolved_);
  }

  void emit_slow_paths() {
    Label leave_throwing;
    bind(link_);
    mov(qword, rsi, method_register);
    call_with_thread(function_address(link_native_method));
    mov(qword, kept, rax);
    test_exception();
    jump_if(Condition::zero, linked_);
    jmp(leave_throwing);

    bind(throw_);
    close_local_handles();
    bind(leave_throwing);
    leave();
    jump_absolute(routines.forward_exception);

    bind(poll_);
    call_with_thread(function_address(poll_after_native));
    jmp(polled_);

    if (shape_.result != BasicType::reference) return;
    bind(weak_);
    mov(qword, rdi, kept);
    call_absolute(function_address(resolve_handle<Object>));
    jmp(resolved_);
  }

  const CallShape& shape_;
  Convention caller_;
  std::vector<Address> sources_;  // Of each argument.
  Label link_, linked_, poll_, polled_, weak_, resolved_, throw_;
};

}  // namespace

const void* generate_native_wrapper(const CallShape& shape, Convention caller) {
  return WrapperGenerator{shape, caller}.generate();
}

const void* generate_fast_native_entry(FastNative function, const CallShape& shape, const void* wrapper) {
  StubAssembler a;
  Label declined;
  a.enter();
  a.align_stack();
  a.lea(qword, rsi, operand_address(shape, 0));
  a.call_with_thread(function_address(function));
  a.leave();
  a.test(byte, rdx, rdx);
  a.jump_if(Condition::zero, declined, Reach::short_);
  if (is_floating(shape.result)) {
    a.fmov(qword, float_result_register, rax);
  } else if (slots_of(shape.result) == 1 && shape.result != BasicType::reference) {
    a.mov(dword, result_register, rax);
  }
  a.return_popping(shape.slots);
  a.bind(declined);
  a.jump_absolute(wrapper);
  return a.install(CodeKind::stub, "fast_native");
}

}  // namespace carafe
