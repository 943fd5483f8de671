// A JVMTI environment, which is one agent's connection to the VM, and what the environments keep for each thread.
//
// Both are in lists that only grow, so that posting an event takes no lock. A disposed environment stays in its list,
// with nothing enabled.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/thread.h"

namespace carafe::jvmti {

// In the order of the bits of jvmtiCapabilities.
// clang-format off
enum class Can : uint8_t {
  tag_objects, field_modification_events, field_access_events, get_bytecodes, get_synthetic_attribute,
  get_owned_monitor_info, get_current_contended_monitor, get_monitor_info, pop_frame, redefine_classes, signal_thread,
  get_source_file_name, get_line_numbers, get_source_debug_extension, access_local_variables,
  maintain_original_method_order, single_step_events, exception_events, frame_pop_events, breakpoint_events, suspend,
  redefine_any_class, get_current_thread_cpu_time, get_thread_cpu_time, method_entry_events, method_exit_events,
  all_class_hook_events, compiled_method_load_events, monitor_events, vm_object_alloc_events,
  native_method_bind_events, garbage_collection_events, object_free_events, force_early_return,
  get_owned_monitor_stack_depth_info, get_constant_pool, set_native_method_prefix, retransform_classes,
  retransform_any_class, heap_exhaustion_events, thread_exhaustion_events, early_vm_start, early_class_hook_events,
  sampled_object_alloc_events, support_virtual_threads,
  always,  // Every environment has this one.
};
// clang-format on

// A set of capabilities or of events.
using Bits = uint64_t;
constexpr Bits bit_of(Can capability) { return Bits{1} << static_cast<int>(capability); }
constexpr Bits bit_of(jvmtiEvent event) { return Bits{1} << (event - JVMTI_MIN_EVENT_TYPE_VAL); }
template <typename... Members>
constexpr Bits bits_of(Members... members) {
  return (bit_of(members) | ...);
}

// Later releases of the JDK have these two.
inline constexpr auto virtual_thread_start = static_cast<jvmtiEvent>(87);
inline constexpr auto virtual_thread_end = static_cast<jvmtiEvent>(88);
inline constexpr size_t event_count = virtual_thread_end - JVMTI_MIN_EVENT_TYPE_VAL + 1;

class TagTable;

struct Environment : jvmtiEnv {
  // Null if the version is not supported.
  static Environment* create(jint version);
  static Environment* first();

  bool can(Can capability) const { return capability == Can::always || (capabilities & bit_of(capability)) != 0; }
  // The start phase begins earlier for an environment that asks for that.
  jvmtiPhase phase() const;

  std::atomic<Environment*> next = nullptr;
  std::atomic<bool> is_disposed = false;
  std::atomic<Bits> capabilities = 0;
  std::atomic<Bits> global_events = 0;
  std::atomic<void*> callbacks[event_count]{};
  void* local_storage = nullptr;
  TagTable* tags = nullptr;
  std::vector<std::string> native_prefixes;  // Guarded by state_mutex().
};

template <typename Visit>
void for_each_environment(Visit visit) {
  for (Environment* each = Environment::first(); each; each = each->next) {
    if (!each->is_disposed) visit(*each);
  }
}

// How far the VM has come, in the finer steps that agents see.
enum class Stage : uint8_t { loading_agents, primordial, early_start, start, live, dead };
inline std::atomic<Stage> stage = Stage::primordial;

// Guards what is not atomic here. It is never held across a safepoint.
std::mutex& state_mutex();

// What one environment keeps for one thread.
struct ThreadView {
  Environment& environment;
  ThreadView* next;
  std::atomic<Bits> events = 0;
  void* local_storage = nullptr;
  std::vector<uint32_t> frame_pops;  // The heights of the frames whose end is to be told.
};

struct DebugState;

// A platform thread's `tool_state`, or the same for a virtual thread. Another thread uses it through with_record().
struct ThreadRecord {
  static ThreadRecord* find_own(const Thread& thread) {
    return static_cast<ThreadRecord*>(load_acquire(thread.tool_state));
  }
  static ThreadRecord& own(Thread& thread);
  // That of the virtual thread that it carries, or else its own.
  static ThreadRecord* find(const Thread& thread);
  static ThreadRecord& of(Thread& thread) { return own(thread).guest ? *own(thread).guest : own(thread); }
  static void destroy(Thread& thread);
  ~ThreadRecord();

  ThreadView* find_view(const Environment& environment) const;
  ThreadView& view(Environment& environment);

  std::atomic<ThreadView*> views = nullptr;
  std::shared_ptr<DebugState> debug;  // See debugging.h.
  // See live_threads.cpp.
  ThreadRecord* guest = nullptr;
  bool is_suspended = false;
  bool has_ended = false;
};

}  // namespace carafe::jvmti
