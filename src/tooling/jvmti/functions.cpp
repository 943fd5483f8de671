#include "tooling/jvmti/functions.h"

#include "runtime/threads.h"

namespace carafe::jvmti {
namespace {

jvmtiError not_available() { return JVMTI_ERROR_NOT_AVAILABLE; }

// Whatever any environment may do in the start phase is allowed from its earliest beginning.
int current_phase() {
  switch (stage) {
    case Stage::loading_agents: return on_load;
    case Stage::primordial: return primordial;
    case Stage::early_start:
    case Stage::start: return start;
    case Stage::live: return live;
    case Stage::dead: return dead;
  }
  UNREACHABLE();
}

}  // namespace

const Table& function_table() {
  static const Table table = [] {
    Table table;
    std::fill_n(reinterpret_cast<jvmtiError (**)()>(&table), sizeof(Table) / sizeof(void*), not_available);
    add_capability_functions(table);
    add_class_functions(table);
    add_event_functions(table);
    add_general_functions(table);
    add_member_functions(table);
    add_module_functions(table);
    add_raw_monitor_functions(table);
    add_frame_functions(table);
    add_heap_functions(table);
    add_redefinition_functions(table);
    add_stopping_point_functions(table);
    add_suspension_functions(table);
    add_tag_functions(table);
    add_thread_functions(table);
    return table;
  }();
  return table;
}

void wait_while_suspended(Thread& thread) {
  if (thread.is_suspended) sleep_until(thread, os::forever, [&] { return !thread.is_suspended; });
}

namespace entry_detail {

jvmtiError check_call(Environment* environment, int phases, Can capability) {
  if ((phases & current_phase()) == 0) return JVMTI_ERROR_WRONG_PHASE;
  if (!environment || environment->is_disposed) return JVMTI_ERROR_INVALID_ENVIRONMENT;
  return environment->can(capability) ? ok : JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
}

CallScope::CallScope(Thread& thread) : thread_(thread), running_(thread), earlier_(thread, thread.take_exception()) {
  wait_while_suspended(thread);
}

CallScope::~CallScope() { thread_.pending_exception = earlier_.get(); }

}  // namespace entry_detail
}  // namespace carafe::jvmti
