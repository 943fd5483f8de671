#include "execution/interpreter/slow_paths.h"

#include "execution/compiled/code_cache.h"
#include "execution/interpreter/interpreted_frame.h"
#include "execution/jit/tiering.h"
#include "runtime/allocation.h"
#include "runtime/field_access.h"
#include "runtime/monitors.h"
#include "runtime/resolution.h"

namespace carafe::slow_paths {

Result<void> poll(Thread& thread) { return thread.poll_in_java(); }

const void* hot_loop(Thread& thread, const uint64_t* sp) {
  InterpretedFrame frame = InterpretedFrame::caller(thread);
  if (sp != frame.empty_sp() || thread.observing_tables != 0) {
    // Compiled code cannot take over operands, or an observed thread. Another loop of the method may have none.
    constexpr int32_t iterations_until_next_try = 1000;
    frame.state().loops_left = iterations_until_next_try;
    return nullptr;
  }
  uint32_t lock_count = frame.state().may_lock ? thread.locks.top - frame.first_lock() : 0;
  const InstalledCode* code = jit::on_hot_loop(thread, frame.method(), frame.bci(), lock_count);
  // A frame of modest size may reach a little past the limit, as one that is checked at its method's entry may.
  constexpr uint32_t modest_size = 2 * kib;
  bool has_room = code && reinterpret_cast<uintptr_t>(sp) - code->frame_size() + modest_size >= thread.stack_limit;
  return has_room && thread.observing_tables == 0 ? code->entry() : nullptr;
}

Result<Value*> access_unusual_field(Thread& thread, Value* sp) {
  InterpretedFrame frame = InterpretedFrame::caller(thread);
  Instruction instruction = frame.bytecode();
  Field& field = *TRY(resolve_field(thread, frame.method(), instruction.constant_index(), instruction.code()));
  Value* top = sp + 1;
  bool is_store = instruction.code() == Bytecode::putfield;
  Value* receiver = is_store ? top + slots_of(field.type) : top;
  auto object = receiver->as<Ref<Object>>();
  if (!object) return thread.raise<NullPointerException>();
  if (is_store) {
    store_field(object, field, *top);
    return receiver + 1;
  }
  Value* result = receiver + 1 - slots_of(field.type);
  *result = load_field(object, field);
  return result;
}

Result<Value*> new_multi_array(Thread& thread, Value* sp) {
  InterpretedFrame frame = InterpretedFrame::caller(thread);
  Instruction instruction = frame.bytecode();
  Class* type = TRY(resolve_class(thread, *frame.method().holder, instruction.constant_index()));
  Value* outermost = sp + instruction.dimensions();
  int32_t lengths[UINT8_MAX];
  for (int i = 0; i < instruction.dimensions(); i++) lengths[i] = outermost[-i].as<int32_t>();
  *outermost = TRY(allocate_multi_array(thread, *type, {lengths, instruction.dimensions()}));
  return outermost;
}

void lock(Thread& thread, Ref<Object> object) { enter_monitor_or_unmount(thread, Rooted{thread, object}); }

Result<void> unlock(Thread& thread, Ref<Object> object) {
  return exit_monitor(thread, Rooted{thread, object}, InterpretedFrame::caller(thread).first_lock());
}

Result<void> release_monitors(Thread& thread) {
  InterpretedFrame frame = InterpretedFrame::caller(thread);
  return release_frame_monitors(thread, frame.first_lock(), frame.method().is_synchronized());
}

const void* instruction_after_jsr(Thread& thread, uint32_t bci) {
  return &instruction_at(InterpretedFrame::caller(thread).state(), bci);
}

Thrown raise_failed_call(Thread& thread, const LinkedCall& call, Class& receiver) {
  CHECK(!select_method(thread, call, receiver).ok());
  return {};
}

}  // namespace carafe::slow_paths
