// The natives on the path of a virtual thread's switch, and the way into a continuation.
#include "execution/native_stubs.h"

#include "execution/foreign_calls.h"
#include "execution/interpreter/debugger.h"
#include "execution/interpreter/x86_64/template_assembler.h"
#include "execution/parked_frames.h"
#include "execution/x86_64/stub_assembler.h"
#include "runtime/loader.h"

namespace carafe {

using namespace x86_64;

namespace {

constexpr Register first_argument = argument_registers[0];

template <size_t offset>
const void* thread_getter(Method& method) {
  StubAssembler a;
  a.mov(qword, result_register, Address{thread_register, offset});
  a.ret();
  return a.install(CodeKind::stub, method.name());
}

template <size_t offset, int argument>
const void* thread_setter(Method& method) {
  StubAssembler a;
  a.mov(qword, Address{thread_register, offset}, argument_registers[argument]);
  a.ret();
  return a.install(CodeKind::stub, method.name());
}

const void* nothing(Method& method) {
  StubAssembler a;
  a.ret();
  return a.install(CodeKind::stub, method.name());
}

Thrown raise_not_pinned(Thread& thread) { return thread.raise<IllegalStateException>("not pinned"); }

template <int change>
const void* change_pin_count(Method& method) {
  StubAssembler a;
  Label done;
  Label not_pinned;
  a.mov(qword, rax, THREAD_ADDRESS(continuation));
  a.test(qword, rax, rax);
  a.jump_if(Condition::zero, done, Reach::short_);
  a.mov(dword, rcx, MEMBER_ADDRESS(rax, ContinuationEntry, pin_count));
  a.add(dword, rcx, change);
  a.jump_if(Condition::sign, not_pinned, Reach::short_);
  a.mov(dword, MEMBER_ADDRESS(rax, ContinuationEntry, pin_count), rcx);
  a.bind(done);
  a.ret();
  a.bind(not_pinned);
  a.tail_call_runtime(function_address(raise_not_pinned));
  return a.install(CodeKind::stub, method.name());
}

// The stub tests for an exception. Once the frames are parked, this result goes nowhere.
Pinning yield(Thread& thread) { return park_frames(thread).value_or(Pinning::none); }

const void* yield_stub(Method& method) {
  StubAssembler a;
  a.tail_call_runtime(function_address(yield));
  return a.install(CodeKind::stub, method.name());
}

Thrown raise_overflow(Thread& thread) { return thread.raise_stack_overflow(); }

// enterSpecial(continuation, is_resumed, is_virtual_thread). Its frame is a ContinuationEntry.
class EntryGenerator : StubAssembler {
 public:
  const void* generate(Method& enter_method) {
    Label resume;
    Label overflow;
    test(dword, is_resumed, is_resumed);
    jump_if(Condition::not_zero, resume);
    open_frame();
    mov(method_register, &enter_method);
    call(entry_address(Convention::compiled));
    uint32_t after = offset();
    mov(qword, rax, entry + offsetof(ContinuationEntry, older));
    mov(qword, THREAD_ADDRESS(continuation), rax);
    leave();
    ret();

    bind(resume);
    load_reference(size, field_address(continuation, ContinuationObject::chunk_field.offset()));
    mov(dword, size, field_address(size, StackChunk::room_field.offset()));
    shl(qword, size, 3);
    mov(qword, rax, rsp);
    sub(qword, rax, size);
    cmp(qword, rax, THREAD_ADDRESS(stack_limit));
    jump_if(Condition::below, overflow);
    open_frame();
    sub(qword, rsp, size);
    align_stack();
    call_with_thread(function_address(resume_parked_frames));
    jump_absolute(routines.continue_elsewhere);
    bind(overflow);
    tail_call_runtime(function_address(raise_overflow));

    uint32_t into_interpreter = offset();
    emit_return_into_interpreter();
    uint32_t barrier = offset();
    emit_return_barrier();
    const uint8_t* code = install(CodeKind::adapter, "enter_continuation");
    routines.return_barrier = code + barrier;
    routines.after_continuation = code + after;
    routines.return_into_interpreter = code + into_interpreter;
    return code;
  }

 private:
  static constexpr Register continuation = first_argument;
  static constexpr Register is_resumed = argument_registers[1];
  static constexpr Register is_virtual_thread = argument_registers[2];
  static constexpr Register size = r8;
  static constexpr Address entry{rbp, -continuation_entry_size};

  void open_frame() {
    enter();
    sub(qword, rsp, continuation_entry_size);
    mov(qword, rax, THREAD_ADDRESS(continuation));
    mov(qword, entry + offsetof(ContinuationEntry, older), rax);
    mov(qword, entry + offsetof(ContinuationEntry, object), continuation);
    mov(dword, rax, THREAD_ADDRESS(locks.top));
    mov(dword, entry + offsetof(ContinuationEntry, first_lock), rax);
    mov(dword, entry + offsetof(ContinuationEntry, pin_count), 0);
    mov(byte, entry + offsetof(ContinuationEntry, is_virtual_thread), is_virtual_thread);
    mov(qword, THREAD_ADDRESS(continuation), rsp);
  }

  // The stack pointer is where the older frames begin. C++ keeps the registers that hold it and the result.
  void emit_return_barrier() {
    mov(qword, rbx, rsp);
    mov(qword, r12, result_register);
    fmov(qword, r13, float_result_register);
    align_stack();
    lea(qword, rdi, entry);
    call_absolute(function_address(restore_older_frames));
    mov(qword, rsp, rbx);
    mov(qword, rbp, rax);
    mov(qword, result_register, r12);
    fmov(qword, float_result_register, r13);
    jmp(rdx);
  }

  // A template that calls C++ expects the registers that C++ would have kept.
  void emit_return_into_interpreter() {
    leave();
    mov(qword, instruction_register, FRAME_ADDRESS(instruction));
    mov(dword, locals_register, FRAME_ADDRESS(locals_offset));
    add(qword, locals_register, rbp);
    mov(tables_register, routines.dispatch_tables);
    ret();
  }
};

// Frames know the one by its return address, so it is made only once.
const void* enter_continuation(Method& method) {
  static const void* const code =
      EntryGenerator{}.generate(*method.holder->find_declared_method("enter", "(Ljdk/internal/vm/Continuation;Z)V"));
  return code;
}

struct Row {
  std::string_view holder;
  std::string_view name;  // No other native method of the holder has it.
  NativeStub generate;
};

constexpr std::string_view thread = "java/lang/Thread";
constexpr std::string_view virtual_thread = "java/lang/VirtualThread";
constexpr std::string_view continuation = "jdk/internal/vm/Continuation";

constexpr Row rows[] = {
    {thread, "currentCarrierThread", thread_getter<offsetof(ThreadContext, carrier_object)>},
    {thread, "setCurrentThread", thread_setter<offsetof(ThreadContext, thread_object), 1>},
    {thread, "scopedValueCache", thread_getter<offsetof(ThreadContext, scoped_value_cache)>},
    {thread, "setScopedValueCache", thread_setter<offsetof(ThreadContext, scoped_value_cache), 0>},
    {thread, "ensureMaterializedForStackWalk", nothing},
    {virtual_thread, "notifyJvmtiStart", nothing},
    {virtual_thread, "notifyJvmtiEnd", nothing},
    {virtual_thread, "notifyJvmtiMount", nothing},
    {virtual_thread, "notifyJvmtiUnmount", nothing},
    {virtual_thread, "notifyJvmtiHideFrames", nothing},
    {virtual_thread, "notifyJvmtiDisableSuspend", nothing},
    {continuation, "pin", change_pin_count<1>},
    {continuation, "unpin", change_pin_count<-1>},
    {continuation, "doYield", yield_stub},
    {continuation, "enterSpecial", enter_continuation},
};

}  // namespace

NativeStub find_native_stub(const Method& method) {
  if (method.linker == Linker::link_to_native) return generate_native_linker;
  if (!jdk_has(Change::virtual_threads) || !method.holder->loader->is_bootstrap()) return nullptr;
  if (debugger && method.name().starts_with("notifyJvmti")) return nullptr;
  for (const Row& row : rows) {
    if (row.name == method.name() && row.holder == method.holder->name) return row.generate;
  }
  return nullptr;
}

}  // namespace carafe
