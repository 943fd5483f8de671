// The stubs that are made once: the ways into and out of Java code, and those of machine/stubs.h.
#include "execution/entries.h"
#include "execution/jit/tiering.h"
#include "execution/reserved_stack.h"
#include "execution/x86_64/stub_assembler.h"

namespace carafe {
namespace x86_64 {
namespace {

// What an interface call selects when it must throw.
Method failed_selection;

constexpr Register c_callee_saved[] = {rbx, r12, r13, r14, r15};

template <Convention caller>
Result<void> link_for(Thread& thread, Method& method) {
  return link_entry(thread, method, caller);
}

const void* generate_call_java() {
  StubAssembler a;
  Label next;
  Label pushed;
  a.enter();
  a.push(MEMBER_ADDRESS(rdi, ThreadContext, exit_frame));
  for (Register each : c_callee_saved) a.push(each);
  a.mov(qword, thread_register, rdi);
  a.mov(heap_base_register, &heap_base);
  a.mov(qword, heap_base_register, Address{heap_base_register});
  a.mov(qword, method_register, rsi);
  a.bind(next);
  a.sub(dword, rcx, 1);
  a.jump_if(Condition::below, pushed, Reach::short_);
  a.push(Address{rdx});
  a.add(qword, rdx, sizeof(Value));
  a.jmp(next);
  a.bind(pushed);
  a.call(entry_address(Convention::interpreted));
  // An exception comes here too.
  Address saved{rbp, previous_exit_frame_offset};
  a.mov(qword, rcx, saved);
  a.mov(qword, THREAD_ADDRESS(exit_frame), rcx);
  for (Register each : c_callee_saved) a.mov(qword, each, saved = saved + -8);
  a.leave();
  a.ret();
  return a.install(CodeKind::entry, "call_java");
}

// The stubs share one blob, so that they reach each other by labels.
class StubGenerator : StubAssembler {
 public:
  void generate() {
    emit_exits();
    emit_entry_stubs();
    emit_preserving_call();
    for (int i = 0; i < stub_count; i++) {
      start(stub_addresses[i]);
      emit_stub(static_cast<Stub>(i));
    }
    emit_failed_selection();
    const uint8_t* code = install(CodeKind::stub, "stubs");
    for (auto [address, offset] : starts_) *address = code + offset;
  }

 private:
  void start(const void*& address) {
    align(16);
    starts_.emplace_back(&address, offset());
  }

  void emit_exits() {
    // The function fills in the return address.
    start(routines.after_reserved_stack);
    push(0);
    mov(rax, function_address(raise_delayed_overflow));

    start(routines.call_runtime);
    bind(call_runtime_);
    call_in_exit_frame();
    test_exception();
    jump_if(Condition::not_zero, forward_exception_);
    ret();

    start(routines.forward_exception);
    bind(forward_exception_);
    enter_exit_frame(ExitKind::plain);
    call_with_thread(function_address(stub_functions::forward_exception));

    start(routines.continue_elsewhere);
    bind(continue_elsewhere_);
    Label copied;
    mov(qword, rsp, MEMBER_ADDRESS(rax, Continuation, sp));
    mov(qword, rbp, MEMBER_ADDRESS(rax, Continuation, fp));
    mov(qword, rcx, MEMBER_ADDRESS(rax, Continuation, image_words));
    test(qword, rcx, rcx);
    jump_if(Condition::zero, copied, Reach::short_);
    mov(qword, rsi, MEMBER_ADDRESS(rax, Continuation, image));
    mov(qword, rdi, rsp);
    rep_movs(qword);
    bind(copied);
    mov(qword, rcx, MEMBER_ADDRESS(rax, Continuation, pc));
    mov(qword, rax, MEMBER_ADDRESS(rax, Continuation, result));
    jmp(rcx);
  }

  // Calls `function` with the thread, the method and rax, and then calls the method again.
  void emit_before_entry(Convention caller, const void* function) {
    bool is_compiled = caller == Convention::compiled;
    enter_exit_frame(is_compiled ? ExitKind::before_compiled_entry : ExitKind::before_interpreted_entry,
                     -saved_registers_offset);
    if (is_compiled) save_argument_registers();
    mov(qword, rsi, method_register);
    mov(qword, rdx, rax);
    call_with_thread(function);
    if (is_compiled) restore_argument_registers();
    leave();
    test_exception();
    jump_if(Condition::not_zero, forward_exception_);
    jmp(entry_address(caller));
  }

  void emit_entry_stubs() {
    start(routines.link_entry[static_cast<int>(Convention::interpreted)]);
    emit_before_entry(Convention::interpreted, function_address(link_for<Convention::interpreted>));
    start(routines.link_entry[static_cast<int>(Convention::compiled)]);
    emit_before_entry(Convention::compiled, function_address(link_for<Convention::compiled>));
    start(routines.check_entry);
    emit_before_entry(Convention::interpreted, function_address(stub_functions::check_entry));
    start(routines.hot_entry);
    emit_before_entry(Convention::interpreted, function_address(jit::on_hot_method));
  }

  static bool needs_saving(Register each) {
    return each != rsp && each != rbp && each != thread_register && each != heap_base_register;
  }

  // The frame is open and has rax, which now holds a PreservingFunction.
  void emit_preserving_call() {
    bind(preserving_call_);
    for (int i = 0; i < 16; i++) {
      if (needs_saving(Register(i)) && Register(i) != rax) mov(qword, saved_address(Register(i)), Register(i));
      fmov(qword, saved_address(Xmm(i)), Xmm(i));
    }
    mov(qword, rdi, thread_register);
    lea(qword, rsi, Address{rbp, stack_arguments_offset});
    call(rax);
    test(qword, rax, rax);
    jump_if(Condition::not_zero, continue_elsewhere_);
    starts_.emplace_back(&routines.return_preserving, offset());
    for (int i = 0; i < 16; i++) {
      if (needs_saving(Register(i))) mov(qword, Register(i), saved_address(Register(i)));
      fmov(qword, Xmm(i), saved_address(Xmm(i)));
    }
    leave();
    ret();
  }

  void emit_stub(Stub stub) {
    PreservingFunction function = function_of(stub);
    if (!function) return emit_stub_without_function(stub);
    if (stub == Stub::keep_alive) emit_add_to_snapshot();
    enter_exit_frame(ExitKind::preserving, -saved_registers_offset);
    mov(qword, saved_address(rax), rax);
    mov(rax, function_address(function));
    jmp(preserving_call_);
  }

  void emit_stub_without_function(Stub stub) {
    switch (stub) {
      case Stub::method_entry_check:
        return emit_before_entry(Convention::compiled, function_address(stub_functions::check_entry));
      case Stub::unwind: mov(qword, THREAD_ADDRESS(pending_exception), result_register); return jmp(forward_exception_);
      case Stub::call_runtime: mov(qword, rax, method_register); return jmp(call_runtime_);
      case Stub::find_interface_method: return emit_find_interface_method();
      case Stub::is_subtype: return emit_is_subtype();
      default: UNREACHABLE();
    }
  }

  // Falls through if the thread's buffer is full.
  void emit_add_to_snapshot() {
    Label done;
    Label full;
    for (Register each : {rax, rcx}) push(each);
    mov(qword, rax, Address{rsp, 3 * 8});
    test(qword, rax, rax);
    jump_if(Condition::zero, done, Reach::short_);
    mov(dword, rcx, THREAD_ADDRESS(snapshot.count));
    cmp(dword, rcx, SnapshotBuffer::capacity);
    jump_if(Condition::equal, full, Reach::short_);
    mov(qword, Address{thread_register, rcx, 3, offsetof(ThreadContext, snapshot.entries)}, rax);
    add(dword, rcx, 1);
    mov(dword, THREAD_ADDRESS(snapshot.count), rcx);
    bind(done);
    for (Register each : {rcx, rax}) pop(each);
    ret();
    bind(full);
    for (Register each : {rcx, rax}) pop(each);
  }

  void emit_is_subtype() {
    constexpr Address last_pushed{rsp, 5 * 8};
    Label no;
    for (Register each : {rax, rcx, rdx, rbx}) push(each);
    mov(qword, rax, last_pushed + 8);
    mov(qword, rcx, last_pushed);
    mov(qword, last_pushed, 0);
    check_subtype(rax, rcx, rdx, rbx, no);
    mov(qword, last_pushed, 1);
    bind(no);
    for (Register each : {rbx, rdx, rcx, rax}) pop(each);
    ret();
  }

  void emit_find_interface_method() {
    constexpr Register cache = inline_cache_register;
    constexpr Register type = r12;
    Label within_bound;
    Label remember;
    Label slow;
    load_class_at(type, receiver_index_register);
    mov(qword, rbx, MEMBER_ADDRESS(cache, InlineCache, bound));
    test(qword, rbx, rbx);
    jump_if(Condition::zero, within_bound);
    mov(qword, r11, type);
    check_secondary_subtype(r11, rbx, rax, slow);
    bind(within_bound);

    mov(qword, rbx, MEMBER_ADDRESS(cache, InlineCache, method));
    mov(qword, r13, MEMBER_ADDRESS(rbx, Method, holder));
    mov(dword, r13, MEMBER_ADDRESS(r13, Class, index));
    mov(qword, r11, type);
    find_secondary(r11, r13, rax, slow);
    mov(dword, r11, MEMBER_ADDRESS(r11, SecondarySuper, first_slot));
    add(dword, r11, MEMBER_ADDRESS(rbx, Method, dispatch_index));
    mov(qword, method_register, Address{type, r11, 3, sizeof(Class)});
    test(qword, method_register, method_register);
    jump_if(Condition::zero, slow, Reach::short_);
    // Only once, or threads that share a call with several receivers would fight over the cache line.
    cmp(qword, MEMBER_ADDRESS(cache, InlineCache, last), 0);
    jump_if(Condition::equal, remember, Reach::short_);
    ret();
    bind(remember);
    shl(qword, r11, 32);
    mov(dword, rax, MEMBER_ADDRESS(type, Class, index));
    or_(qword, r11, rax);
    mov(qword, MEMBER_ADDRESS(cache, InlineCache, last), r11);
    ret();

    bind(slow);
    emit_slow_selection(cache, type);
  }

  // If it fails, it leaves the interface's method in r13, the bound in r11 and the receiver's class in r12.
  void emit_slow_selection(Register cache, Register type) {
    enter();
    lea(qword, rsp, Address{rbp, saved_registers_offset});
    align_stack();
    save_argument_registers();
    mov(qword, r13, cache);
    mov(qword, rdi, cache);
    mov(qword, rsi, type);
    call_absolute(function_address(stub_functions::select_for_cache));
    restore_argument_registers();
    leave();
    mov(qword, r11, MEMBER_ADDRESS(r13, InlineCache, bound));
    mov(qword, r13, MEMBER_ADDRESS(r13, InlineCache, method));
    mov(method_register, &failed_selection);
    test(qword, rax, rax);
    cmov(Condition::not_zero, qword, method_register, rax);
    ret();
  }

  void emit_failed_selection() {
    start(failed_selection.interpreted_entry);
    start(failed_selection.compiled_entry);
    mov(qword, rsi, r13);
    mov(qword, rdx, r11);
    mov(qword, rcx, r12);
    mov(rax, function_address(stub_functions::raise_failed_selection));
    jmp(call_runtime_);
  }

  std::vector<std::pair<const void**, uint32_t>> starts_;
  Label call_runtime_;
  Label forward_exception_;
  Label continue_elsewhere_;
  Label preserving_call_;
};

// Deoptimisation leaves a compiled frame's record as this adapter's.
const uint8_t* generate_after_deoptimized() {
  StubAssembler a;
  a.leave();
  a.ret();
  return a.install(CodeKind::adapter, "after_deoptimized");
}

}  // namespace
}  // namespace x86_64

void generate_stubs() {
  routines.call_java = std::bit_cast<decltype(routines.call_java)>(x86_64::generate_call_java());
  routines.after_deoptimized = x86_64::generate_after_deoptimized();
  x86_64::StubGenerator{}.generate();
}

}  // namespace carafe
