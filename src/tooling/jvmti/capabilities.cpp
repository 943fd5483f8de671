// Which capabilities there are to be had, and who has them.
#include "base/flags.h"
#include "runtime/release.h"
#include "tooling/jvmti/debugging.h"
#include "tooling/jvmti/functions.h"
#include "tooling/jvmti/idle_debugger.h"

namespace carafe::jvmti {
namespace {

using enum Can;

constexpr Bits at_any_time = bits_of(
    get_bytecodes, get_synthetic_attribute, get_source_file_name, get_line_numbers, get_source_debug_extension,
    maintain_original_method_order, all_class_hook_events, monitor_events, native_method_bind_events,
    garbage_collection_events, get_constant_pool, set_native_method_prefix, early_vm_start, early_class_hook_events,
    tag_objects, heap_exhaustion_events, object_free_events, get_current_contended_monitor, get_monitor_info,
    signal_thread, suspend, get_current_thread_cpu_time, get_thread_cpu_time);
constexpr Bits for_redefining =
    bits_of(redefine_classes, redefine_any_class, retransform_classes, retransform_any_class);
// These need an interpreter that can be observed.
constexpr Bits for_debugging =
    bits_of(field_modification_events, field_access_events, pop_frame, access_local_variables, single_step_events,
            exception_events, frame_pop_events, breakpoint_events, method_entry_events, method_exit_events,
            force_early_return, support_virtual_threads);
constexpr Bits for_seeing_locks = bits_of(get_owned_monitor_info, get_owned_monitor_stack_depth_info);

Bits bits_in(const jvmtiCapabilities& capabilities) { return load_unaligned<Bits>(&capabilities); }

jvmtiError give(Bits bits, jvmtiCapabilities& result) {
  result = {};
  store_unaligned(&result, bits);
  return ok;
}

// What decides how code is generated must be asked for before there is any.
Bits potential() {
  bool is_early = stage == Stage::loading_agents;
  Bits bits = at_any_time | (is_early || !flags.eliminate_locks ? for_seeing_locks : 0);
  if (!flags.use_bytecode_interpreter) bits |= for_redefining | (is_early || debugger ? for_debugging : 0);
  return jdk_has(Change::virtual_threads) ? bits : bits & ~bit_of(support_virtual_threads);
}

jvmtiError get_potential(Environment&, jvmtiCapabilities& result) { return give(potential(), result); }

jvmtiError get(Environment& environment, jvmtiCapabilities& result) { return give(environment.capabilities, result); }

jvmtiError add(Environment& environment, const jvmtiCapabilities& wanted) {
  Bits added = bits_in(wanted) & (bit_of(always) - 1);
  if ((added & ~potential()) != 0) return JVMTI_ERROR_NOT_AVAILABLE;
  environment.capabilities |= added;
  if (stage != Stage::loading_agents) return ok;
  if ((added & for_debugging) != 0) install_debugger();
  if ((added & for_seeing_locks) != 0) require_locks();
  return ok;
}

jvmtiError relinquish(Environment& environment, const jvmtiCapabilities& unwanted) {
  environment.capabilities &= ~bits_in(unwanted);
  return ok;
}

}  // namespace

void add_capability_functions(Table& table) {
  table.GetPotentialCapabilities = entry<get_potential, on_load_or_live>;
  table.GetCapabilities = entry<get, any_phase>;
  table.AddCapabilities = entry<add, on_load_or_live>;
  table.RelinquishCapabilities = entry<relinquish, on_load_or_live>;
}

}  // namespace carafe::jvmti
