#include "tooling/jvmti/idle_debugger.h"

#include "compiler/kept_locals.h"
#include "execution/interpreter/interpreted_frame.h"
#include "execution/jit/compiler_pause.h"
#include "execution/jit/tiering.h"
#include "runtime/allocation.h"
#include "runtime/native_handles.h"
#include "runtime/safepoint.h"
#include "runtime/vm.h"

namespace carafe::jvmti {
namespace {

bool is_loading_jdwp = false;
std::atomic<bool> is_idle = false;

// The collector follows a dead reference of an interpreted frame too, so its mark is a real object.
jobject reference_mark = nullptr;
constexpr uint32_t number_mark = 0x9d3a'61c7;

bool has_mark(const Activation& frame, uint16_t slot, BasicType type) {
  std::optional<Value> value = frame.local(slot);
  if (!value) return false;
  return type == BasicType::reference ? value->as<Ref<Object>>() == resolve_handle(reference_mark)
                                      : value->as<uint32_t>() == number_mark;
}

}  // namespace

void note_loading_of_jdwp(bool is_loading) { is_loading_jdwp = is_loading; }

void require_locals() {
  (is_loading_jdwp ? compiler::keeps_locals_at_loops : flags.keep_locals_alive) = true;
  if (is_loading_jdwp) is_idle = true;
}

void require_locks() {
  if (!is_loading_jdwp) flags.eliminate_locks = false;
}

void prepare_idle_debugger(Thread& thread) {
  if (!is_idle || flags.keep_locals_alive) return;
  Result<Ref<Object>> mark = allocate_instance(thread, JavaLangObject::java_class.get());
  if (!mark.ok()) fail_start_up("There is no room for the debugger");
  store_release(reference_mark, make_global_handle(std::move(mark).value_or(nullptr)));
}

void wake_debugger(Thread& thread) {
  if (!is_idle) return;
  jit::CompilerPause no_compiling(thread);
  StoppedWorld world(thread);
  if (!is_idle.exchange(false)) return;
  flags.keep_locals_alive = true;
  flags.eliminate_locks = false;
  jit::discard_code([](InstalledCode&) { return true; }, "a debugger has begun its work");
}

void mark_dropped_locals(DeoptimizedFrame& frame, const std::vector<bool>& is_kept) {
  Method& method = *frame.method;
  if (!reference_mark || std::ranges::count(is_kept, true) == method.code().max_locals()) return;
  MethodState& state = state_of(method);
  // Code with subroutines is never compiled.
  const std::vector<uint32_t>& references = *reference_slots_at(state, instruction_at(state, frame.bci));
  frame.locals.resize(method.code().max_locals(), Value{0});
  for (size_t slot = 0; slot < frame.locals.size(); slot++) {
    if (slot < is_kept.size() && is_kept[slot]) continue;
    frame.locals[slot] =
        std::ranges::binary_search(references, slot) ? Value{resolve_handle(reference_mark)} : Value{number_mark};
  }
}

bool is_dropped(const Activation& frame, uint16_t slot, BasicType type) {
  if (!reference_mark || frame.method->is_native() || (frame.keeps_local(slot) && !has_mark(frame, slot, type))) {
    return false;
  }
  static std::atomic<bool> has_warned = false;
  if (!has_warned.exchange(true)) {
    warn(
        format("A call of {} began before the debugger's first request, and has dropped a variable that it no longer "
               "needs; -XX:+KeepLocalsAlive keeps them all",
               frame.method->external_name()));
  }
  return true;
}

}  // namespace carafe::jvmti
