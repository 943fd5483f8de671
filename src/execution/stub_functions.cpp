#include "execution/stub_functions.h"

#include "execution/compiled/code_cache.h"
#include "execution/frame.h"
#include "execution/parked_frames.h"
#include "execution/reserved_stack.h"
#include "execution/unwinder.h"
#include "runtime/allocation.h"
#include "runtime/monitors.h"
#include "runtime/resolution.h"

namespace carafe {
namespace {

Class& class_in(Value word) { return *std::bit_cast<Class*>(word); }

const Continuation* deoptimize_caller(Thread& thread, Value*) { return deoptimize(thread, caller_of_runtime(thread)); }

template <Result<void> (*body)(Thread&, Value*)>
const Continuation* preserving(Thread& thread, Value* pushed) {
  return body(thread, pushed).ok() ? nullptr : deoptimize_caller(thread, pushed);
}

// For a stub whose instruction may just as well be run again, by the interpreter.
template <Result<void> (*body)(Thread&, Value*)>
const Continuation* repeatable(Thread& thread, Value* pushed) {
  thread.must_deoptimize = false;
  return body(thread, pushed).ok() && !thread.must_deoptimize ? nullptr : deoptimize_caller(thread, pushed);
}

Result<void> poll(Thread& thread, Value*) {
  last_polled_pc.store(caller_of_runtime(thread).pc, std::memory_order_relaxed);
  return thread.poll_in_java();
}

Result<void> new_instance(Thread& thread, Value* pushed) {
  pushed[0] = TRY(allocate_instance(thread, class_in(pushed[0])));
  return {};
}

Result<void> new_array(Thread& thread, Value* pushed) {
  pushed[0] = TRY(allocate_array(thread, class_in(pushed[1]), pushed[0].as<int32_t>()));
  return {};
}

Result<void> lock(Thread& thread, Value* pushed) {
  enter_monitor_or_unmount(thread, Rooted{thread, pushed[0].as<Ref<Object>>()});
  return {};
}

Result<void> unlock(Thread& thread, Value* pushed) {
  CHECK(exit_monitor(thread, Rooted{thread, pushed[0].as<Ref<Object>>()}).ok());
  return {};
}

Result<void> keep_alive(Thread&, Value* pushed) {
  heap::keep_alive(pushed[0].as<Ref<Object>>());
  return {};
}

}  // namespace

PreservingFunction function_of(Stub stub) {
  switch (stub) {
    case Stub::method_entry_check:
    case Stub::unwind:
    case Stub::call_runtime:
    case Stub::find_interface_method:
    case Stub::is_subtype: return nullptr;
    case Stub::deoptimize: return deoptimize_caller;
    case Stub::poll: return repeatable<poll>;
    case Stub::allocate_instance: return repeatable<new_instance>;
    case Stub::allocate_array: return repeatable<new_array>;
    case Stub::enter_monitor: return preserving<lock>;
    case Stub::exit_monitor: return preserving<unlock>;
    case Stub::keep_alive: return preserving<keep_alive>;
  }
  UNREACHABLE();
}

namespace stub_functions {

const Continuation* forward_exception(Thread& thread) {
  restore_all_older_frames(thread);
  return unwind(thread, FrameWalker{thread});
}

Result<void> check_entry(Thread& thread, Method&, uintptr_t lowest_address) {
  if (lowest_address < thread.stack_limit && !lend_reserved_stack(thread)) return thread.raise_stack_overflow();
  return thread.poll_in_java();
}

Thrown raise_null_pointer(Thread& thread) { return thread.raise<NullPointerException>(); }

Method* select_for_cache(const InlineCache& cache, Class& receiver) {
  if (cache.bound && !receiver.is_subtype_of(*cache.bound)) return nullptr;
  return select_method_quietly(*cache.method, receiver);
}

Thrown raise_failed_selection(Thread& thread, Method& method, Class* bound, Class& receiver) {
  LinkedCall call{.method = &method, .receiver_bound = bound, .dispatch = Dispatch::interface};
  CHECK(!select_method(thread, call, receiver).ok());
  return {};
}

}  // namespace stub_functions
}  // namespace carafe
