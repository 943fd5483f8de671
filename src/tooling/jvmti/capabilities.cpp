// Which capabilities there are to be had, and who has them.
#include "tooling/jvmti/functions.h"

namespace carafe::jvmti {
namespace {

using enum Can;

constexpr Bits at_any_time = bits_of(
    get_bytecodes, get_synthetic_attribute, get_source_file_name, get_line_numbers, get_source_debug_extension,
    maintain_original_method_order, all_class_hook_events, monitor_events, native_method_bind_events,
    garbage_collection_events, get_constant_pool, set_native_method_prefix, early_vm_start, early_class_hook_events);

Bits bits_in(const jvmtiCapabilities& capabilities) { return load_unaligned<Bits>(&capabilities); }

jvmtiError give(Bits bits, jvmtiCapabilities& result) {
  result = {};
  store_unaligned(&result, bits);
  return ok;
}

Bits potential(const Environment&) { return at_any_time; }

jvmtiError get_potential(Environment& environment, jvmtiCapabilities& result) {
  return give(potential(environment), result);
}

jvmtiError get(Environment& environment, jvmtiCapabilities& result) { return give(environment.capabilities, result); }

jvmtiError add(Environment& environment, const jvmtiCapabilities& wanted) {
  Bits added = bits_in(wanted) & (bit_of(always) - 1);
  if ((added & ~potential(environment)) != 0) return JVMTI_ERROR_NOT_AVAILABLE;
  environment.capabilities |= added;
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
