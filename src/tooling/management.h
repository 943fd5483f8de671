// What stands behind the platform MXBeans. The JDK's libmanagement calls these functions through the table that
// management.cpp makes, so the numbers and layouts here are that library's. A thread id of zero is the current thread.
#pragma once

#include "jni/entry.h"

namespace carafe::management {

constexpr int64_t millis_in(int64_t nanos) { return nanos / nanos_per_milli; }

// Memory: memory_beans.cpp.

struct LastCollection {
  jlong index;
  jlong start_millis;
  jlong end_millis;
  jobjectArray usages_before;
  jobjectArray usages_after;
  jint attribute_capacity;
  jvalue* attributes;
  jint attribute_count;
};

struct CollectorAttribute {
  const char* name;
  char type;
  const char* description;
};

// The library insists that a collector has at least one attribute of its own.
inline constexpr int32_t collector_attribute_count = 1;

// With null, all of them.
Result<Ref<ObjectArray>> pools_of(Thread& thread, Handle<Object> manager);
Result<Ref<ObjectArray>> managers_of(Thread& thread, Handle<Object> pool);

Result<Ref<Object>> total_usage(Thread& thread, bool of_heap);
Result<Ref<Object>> pool_usage(Thread& thread, Ref<Object> pool);
Result<Ref<Object>> peak_pool_usage(Thread& thread, Ref<Object> pool);
Result<Ref<Object>> pool_usage_after_collection(Thread& thread, Ref<Object> pool);
Result<void> reset_peak_pool_usage(Thread& thread, Ref<Object> pool);

enum class ThresholdType : int32_t { usage_high = 901, usage_low, collection_high, collection_low };

Result<void> set_pool_sensor(Thread& thread, Ref<Object> pool, ThresholdType type, Ref<Object> sensor);
Result<int64_t> set_pool_threshold(Thread& thread, Ref<Object> pool, ThresholdType type, int64_t bytes);

Result<void> enable_notifications(Thread& thread, Handle<Object> collector, bool is_enabled);
Result<int64_t> collection_count(Thread& thread, Ref<Object> collector);
Result<int64_t> collection_millis(Thread& thread, Ref<Object> collector);
int32_t describe_collector_attributes(Thread& thread, Unused collector, CollectorAttribute* attributes, int32_t count);
Result<void> describe_last_collection(Thread& thread, Ref<Object> collector, LastCollection* last);

// Threads: thread_counters.cpp and thread_dumps.cpp.

// Among the attached threads, which must not come or go meanwhile.
Thread* find_thread(std::span<Thread* const> threads, int64_t id);

// Here an id of zero is all threads.
void reset_contention(Thread& thread, int64_t id, bool of_times);

// Each gives -1 for a thread that is not alive.
int64_t read_cpu_clock(const Thread& thread, bool with_system_time);
int64_t cpu_nanos(Thread& thread, int64_t id, bool with_system_time);
void cpu_nanos_of_each(Thread& thread, Handle<LongArray> ids, Handle<LongArray> times, bool with_system_time);
int64_t allocated_bytes(Thread& thread, int64_t id);
void allocated_bytes_of_each(Thread& thread, Handle<LongArray> ids, Handle<LongArray> sizes);
int64_t total_allocated_bytes(Thread& thread);

// A depth of -1 means no limit, and null ids mean all threads.
Result<int32_t> fill_thread_infos(Thread& thread, Handle<LongArray> ids, int32_t depth, Handle<ObjectArray> infos);
Result<Ref<ObjectArray>> dump_threads(Thread& thread, Handle<LongArray> ids, bool with_monitors,
                                      bool with_synchronizers, int32_t depth);
// Null if there is no deadlock.
Result<Ref<ObjectArray>> find_deadlocks(Thread& thread, bool only_monitors);

// Flags: vm_options.cpp.

struct VmOption {
  enum class Type : int32_t { boolean = 1, string, long_, double_ };
  enum class Origin : int32_t { default_ = 1, command_line, management, environment, config_file, ergonomic, attach };

  jobject name;
  jvalue value;
  Type type;
  Origin origin;
  uint32_t is_writeable : 1;
  uint32_t is_external : 1;
  void* reserved[2];
};

int64_t vm_option_count();
Result<Ref<ObjectArray>> vm_option_names(Thread& thread);
// With null names, all of them. An unknown name leaves its entry empty. Returns how many were found.
Result<int32_t> describe_vm_options(Thread& thread, Handle<ObjectArray> names, VmOption* options, int32_t count);
Result<void> set_vm_option(Thread& thread, Ref<String> name, jvalue value);

// The DiagnosticCommand bean, and heap dumps: diagnostic_beans.cpp.

struct CommandInfo {
  const char* name;
  const char* description;
  const char* impact;
  const char* permission_class;
  const char* permission_name;
  const char* permission_action;
  int32_t parameter_count;
  bool is_enabled;
};

struct ParameterInfo {
  const char* name;
  const char* description;
  const char* type;
  const char* default_value;
  bool is_mandatory;
  bool is_option;
  bool is_repeatable;
  int32_t position;
};

Result<Ref<ObjectArray>> command_names(Thread& thread);
Result<void> describe_commands(Thread& thread, Handle<ObjectArray> names, CommandInfo* infos);
Result<void> describe_parameters(Thread& thread, Ref<String> command, ParameterInfo* infos);
Result<Ref<String>> execute_command(Thread& thread, Ref<String> line);
Result<int32_t> write_heap_dump(Thread& thread, Ref<String> path, bool is_live);

}  // namespace carafe::management
