// jdk.internal.perf.Perf: the class library adds counters of its own, and tools read those of other VMs.
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>

#include "base/flags.h"
#include "jni/functions.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/counters/counter_file.h"
#include "tooling/counters/counter_memory.h"
#include "tooling/counters/vm_counters.h"

namespace carafe::counters {
namespace {

struct Buffer : Object {
  JAVA_CLASS("java/nio/Buffer");
  JAVA_FIELD(char*, address, "address");
};

// It starts with `initial`. A text's size is that with its NUL, and zero stands for a number.
Result<Ref<Object>> create_counter(Thread& thread, Ref<String> string, int32_t variability, int32_t unit,
                                   std::span<const std::byte> initial, size_t text_size) {
  if (!string) return thread.raise<NullPointerException>();
  if (variability < static_cast<int>(Variability::constant) || variability > static_cast<int>(Variability::variable) ||
      unit < static_cast<int>(Unit::none) || unit > static_cast<int>(Unit::hertz)) {
    return thread.raise<IllegalArgumentException>();
  }
  std::string name = to_modified_utf8(string);
  void* value = add_counter(name, static_cast<Variability>(variability), static_cast<Unit>(unit), text_size);
  if (!value) return thread.raise<IllegalArgumentException>("The counter {} exists already", name);
  std::memcpy(value, initial.data(), initial.size());
  return make_direct_buffer(thread, value, static_cast<int64_t>(text_size != 0 ? text_size : initial.size()));
}

Result<Ref<Object>> create_long(Thread& thread, Unused, Ref<String> name, int32_t variability, int32_t unit,
                                int64_t value) {
  return create_counter(thread, name, variability, unit, std::as_bytes(std::span(&value, 1)), 0);
}

Result<Ref<Object>> create_text(Thread& thread, Unused, Ref<String> name, int32_t variability, int32_t unit,
                                Ref<ByteArray> value, int32_t max_length) {
  if (!value) return thread.raise<NullPointerException>();
  if (variability == static_cast<int>(Variability::monotonic) || unit != static_cast<int>(Unit::text) ||
      max_length < 0) {
    return thread.raise<IllegalArgumentException>();
  }
  size_t length = variability == static_cast<int>(Variability::constant) ? value->length() : max_length;
  auto text = std::as_bytes(value->elements());
  return create_counter(thread, name, variability, unit, text.first(std::min(text.size(), length)), length + 1);
}

// Another VM's counters. No timer runs in an idle Carafe, so it is the reader that keeps its clock going: `jstat -t`
// takes the time from there.
struct Mapping {
  void advance_clock() const {
    if (clock) store_release(*clock, os::epoch_nanos() - clock_origin);
  }

  std::span<char> memory;
  int64_t* clock = nullptr;
  int64_t clock_origin = 0;
};

std::mutex mappings_mutex;
std::vector<Mapping> mappings;
bool are_clocks_running = false;

void run_clocks(Thread& thread) {
  constexpr unsigned tick_micros = 50'000;
  SafeRegion safe(thread);
  for (bool is_needed = true; is_needed;) {
    usleep(tick_micros);
    std::scoped_lock lock(mappings_mutex);
    for (const Mapping& mapping : mappings) mapping.advance_clock();
    is_needed = are_clocks_running = !mappings.empty();
  }
}

std::optional<Mapping> map_counters_of(int process) {
  const int file = open_counter_file(process);
  if (file < 0) return std::nullopt;
  struct stat status{};
  fstat(file, &status);
  void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file, 0);
  close(file);
  if (start == MAP_FAILED) return std::nullopt;
  Mapping mapping{.memory = {static_cast<char*>(start), static_cast<size_t>(status.st_size)}};
  const size_t clock = offset_of_counter(mapping.memory, clock_counter);
  const size_t origin = offset_of_counter(mapping.memory, clock_origin_counter);
  if (clock != 0 && origin != 0 && (clock | origin | mapping.memory.size()) % sizeof(int64_t) == 0 &&
      os::protect(start, mapping.memory.size(), os::Access::read_write)) {
    mapping.clock = reinterpret_cast<int64_t*>(&mapping.memory[clock]);
    mapping.clock_origin = *reinterpret_cast<int64_t*>(&mapping.memory[origin]);
  }
  return mapping;
}

// Returns whether the clocks' thread must be started.
bool add(const Mapping& mapping) {
  std::scoped_lock lock(mappings_mutex);
  mapping.advance_clock();
  mappings.push_back(mapping);
  return mapping.clock && !std::exchange(are_clocks_running, true);
}

Result<Ref<Object>> attach(Thread& thread, Unused, int32_t process) {
  if ((process == 0 || process == getpid()) && flags.use_perf_data) {
    keep_up_to_date(thread);
    return make_direct_buffer(thread, counter_memory().data(), std::ssize(counter_memory()));
  }
  std::optional<Mapping> mapping;
  {
    SafeRegion reading(thread);
    mapping = map_counters_of(process);
  }
  if (!mapping) return thread.raise<IllegalArgumentException>("Process not found");
  if (add(*mapping)) TRY(start_vm_thread(thread, "Counter Clocks", nullptr, run_clocks));
  return make_direct_buffer(thread, mapping->memory.data(), std::ssize(mapping->memory));
}

Result<Ref<Object>> attach_with_mode(Thread& thread, Unused self, Unused /*user*/, int32_t process, int32_t mode) {
  constexpr int32_t read_only = 0;
  if (mode != read_only && process != 0) return thread.raise<IllegalArgumentException>("Unsupported access mode");
  return attach(thread, self, process);
}

void detach(Thread&, Unused, Ref<Buffer> buffer) {
  std::scoped_lock lock(mappings_mutex);
  std::erase_if(mappings, [&](const Mapping& mapping) {
    if (!buffer || mapping.memory.data() != buffer->address()) return false;
    munmap(mapping.memory.data(), mapping.memory.size());
    return true;
  });
}

int64_t ticks(Thread&, Unused) { return os::monotonic_nanos() - vm.start_nanos; }
int64_t ticks_per_second(Thread&, Unused) { return nanos_per_second; }

}  // namespace

CARAFE_EXPORT void Java_jdk_internal_perf_Perf_registerNatives(JNIEnv* env, jclass type) {
  register_natives(env, type,
                   {native<create_long>("createLong", "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;"),
                    native<create_text>("createByteArray", "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;"),
                    jdk_has(Change::attach_by_process_id)
                        ? native<attach>("attach0", "(I)Ljava/nio/ByteBuffer;")
                        : native<attach_with_mode>("attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;"),
                    native<detach>("detach", "(Ljava/nio/ByteBuffer;)V"), native<ticks>("highResCounter", "()J"),
                    native<ticks_per_second>("highResFrequency", "()J")});
}

}  // namespace carafe::counters
