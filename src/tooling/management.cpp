// JVM_GetManagement: the table of functions through which the JDK's management libraries reach the VM, and the simple
// counters and switches among them.
#include "tooling/management.h"

#include <algorithm>

#include <unistd.h>

#include "base/flags.h"
#include "runtime/class_unloading.h"
#include "runtime/engine.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/monitoring.h"

namespace carafe::management {
namespace {

jint interface_version() { return jdk_has(Change::management_version_4) ? 0x20040000 : 0x20030000; }

enum class Feature : uint32_t {
  low_memory_detection = 1 << 0,
  compilation_time = 1 << 1,
  contention = 1 << 2,
  current_thread_cpu_time = 1 << 3,
  other_thread_cpu_time = 1 << 4,
  monitor_usage = 1 << 5,
  synchronizer_usage = 1 << 6,
  allocated_memory = 1 << 7,
  diagnostic_commands = 1 << 8,
};

enum class Counter : int32_t {
  loaded_classes = 1,
  unloaded_classes,
  started_threads,
  live_threads,
  peak_threads,
  daemon_threads,
  start_epoch_millis,
  compile_millis,
  collection_millis,
  collections,
  uptime_millis,
  vm_options = 104,
  process_id = 201,
  collector_attributes = 401,
};

enum class Switch : int32_t { verbose_gc = 21, verbose_class, contention_monitoring, cpu_time, allocated_memory };

enum class Statistic : int32_t { peak_threads = 801, contention_counts, contention_times, peak_pool_usage = 805 };

Thrown raise_unsupported(Thread& thread, std::string_view what) {
  return thread.raise<UnsupportedOperationException>("Carafe does not support {}", what);
}

jint version(JNIEnv*) { return interface_version(); }

jint optional_features(JNIEnv*, uint32_t* features) {
  *features = 0;
  for (Feature feature : {Feature::low_memory_detection, Feature::compilation_time, Feature::contention,
                          Feature::current_thread_cpu_time, Feature::other_thread_cpu_time, Feature::monitor_usage,
                          Feature::synchronizer_usage, Feature::allocated_memory, Feature::diagnostic_commands}) {
    *features |= static_cast<uint32_t>(feature);
  }
  return 0;
}

Result<int64_t> read_counter(Thread& thread, Ref<Object> collector, Counter counter) {
  switch (counter) {
    case Counter::loaded_classes: return loaded_class_count(thread);
    case Counter::unloaded_classes: return unloaded_class_count();
    case Counter::started_threads: return ThreadList::counts().started;
    case Counter::live_threads: return ThreadList::counts().live;
    case Counter::peak_threads: return ThreadList::counts().peak;
    case Counter::daemon_threads: return ThreadList::counts().daemons;
    case Counter::start_epoch_millis: return vm.live_epoch_millis;
    case Counter::compile_millis: return millis_in(engine->statistics().compile_nanos);
    case Counter::collection_millis: return collection_millis(thread, collector);
    case Counter::collections: return collection_count(thread, collector);
    case Counter::uptime_millis: return millis_in(os::monotonic_nanos() - vm.start_nanos);
    case Counter::vm_options: return vm_option_count();
    case Counter::process_id: return getpid();
    case Counter::collector_attributes: return collector_attribute_count;
  }
  return raise_unsupported(thread, format("HotSpot's internal counter {}", static_cast<int>(counter)));
}

// Null for contention monitoring. The class library itself obeys the last two.
bool* setting_of(Switch which) {
  static bool measures_cpu_time = true;
  static bool measures_allocation = true;
  switch (which) {
    case Switch::verbose_gc: return &flags.print_gc;
    case Switch::verbose_class: return &flags.trace_class_loading;
    case Switch::cpu_time: return &measures_cpu_time;
    case Switch::allocated_memory: return &measures_allocation;
    default: return nullptr;
  }
}

bool read_switch(Thread&, Switch which) { return setting_of(which) ? *setting_of(which) : measures_contention.load(); }

bool set_switch(Thread&, Switch which, bool is_on) {
  return setting_of(which) ? std::exchange(*setting_of(which), is_on) : measures_contention.exchange(is_on);
}

Result<bool> reset_statistic(Thread& thread, jvalue subject, Statistic statistic) {
  switch (statistic) {
    case Statistic::peak_threads: ThreadList::reset_peak(); return true;
    case Statistic::contention_counts: reset_contention(thread, subject.j, /*of_times=*/false); return true;
    case Statistic::contention_times: reset_contention(thread, subject.j, /*of_times=*/true); return true;
    case Statistic::peak_pool_usage: TRY(reset_peak_pool_usage(thread, resolve_handle(subject.l))); return true;
  }
  return raise_unsupported(thread, format("resetting HotSpot's statistic {}", static_cast<int>(statistic)));
}

// The bean would tell its listeners of new commands, and there are never any.
void watch_commands(JNIEnv*, jboolean) {}

Result<Ref<ObjectArray>> find_monitor_deadlocks(Thread& thread) { return find_deadlocks(thread, true); }

int64_t total_cpu_nanos(Thread& thread, int64_t id) { return cpu_nanos(thread, id, true); }

template <size_t size>
struct Text {
  constexpr Text(const char (&text)[size]) { std::copy_n(text, size, characters); }
  char characters[size];
};

// Stands for a function of any parameters, whose result is an integer, a pointer or nothing.
template <Text what>
Result<int64_t> unsupported(Thread& thread) {
  return raise_unsupported(thread, what.characters);
}

template <auto function>
void* entry() {
  return native<function>("", "").code;
}

std::vector<void*> make_table() {
  std::vector<void*> table = {
      nullptr,
      nullptr,
      reinterpret_cast<void*>(version),
      reinterpret_cast<void*>(optional_features),
      entry<fill_thread_infos>(),
      entry<pools_of>(),
      entry<managers_of>(),
      entry<pool_usage>(),
      entry<peak_pool_usage>(),
      entry<allocated_bytes>(),
      entry<allocated_bytes_of_each>(),
      entry<total_usage>(),
      entry<read_counter>(),
      entry<read_switch>(),
      entry<set_switch>(),
      entry<unsupported<"reading several counters at once">>(),
      entry<find_monitor_deadlocks>(),
      entry<total_cpu_nanos>(),
      entry<vm_option_names>(),
      entry<describe_vm_options>(),
      entry<unsupported<"the CPU times of internal threads">>(),
      entry<reset_statistic>(),
      entry<set_pool_sensor>(),
      entry<set_pool_threshold>(),
      entry<pool_usage_after_collection>(),
      entry<describe_collector_attributes>(),
      entry<describe_last_collection>(),
      entry<cpu_nanos>(),
      entry<cpu_nanos_of_each>(),
      entry<write_heap_dump>(),
      entry<find_deadlocks>(),
      entry<set_vm_option>(),
      entry<total_allocated_bytes>(),
      entry<dump_threads>(),
      entry<enable_notifications>(),
      entry<command_names>(),
      entry<describe_commands>(),
      entry<describe_parameters>(),
      entry<execute_command>(),
      reinterpret_cast<void*>(watch_commands),
  };
  constexpr int place_in_version_4 = 9;
  if (jdk_has(Change::management_version_4))
    table.insert(table.begin() + place_in_version_4, entry<total_allocated_bytes>());
  return table;
}

}  // namespace

CARAFE_EXPORT void* JVM_GetManagement(jint wanted_version) {
  static std::vector<void*> table = make_table();
  return wanted_version == interface_version() ? static_cast<void*>(table.data()) : nullptr;
}

}  // namespace carafe::management
