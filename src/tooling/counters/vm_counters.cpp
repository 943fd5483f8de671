#include "tooling/counters/vm_counters.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/flags.h"
#include "base/log.h"
#include "execution/jit/compilation.h"
#include "runtime/class_unloading.h"
#include "runtime/garbage_collection.h"
#include "runtime/safepoint.h"
#include "runtime/statistics.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/counters/counter_file.h"
#include "tooling/counters/counter_memory.h"
#include "tooling/memory_pools.h"
#include "tooling/monitoring.h"
#include "tooling/text.h"

namespace carafe::counters {
namespace {

using enum Unit;

constexpr int64_t publication_delay = 60 * nanos_per_milli;
constexpr int64_t rest_nanos = 50 * nanos_per_milli;

std::atomic<uint32_t> has_changed = 0;
std::atomic<int64_t> concurrent_pauses = 0;
std::atomic<int64_t> concurrent_pause_nanos = 0;

// Is shown the same counters in the same order each time, and makes them the first time.
class Sheet {
 public:
  bool is_new() const { return is_new_; }
  void finish() {
    next_ = 0;
    is_new_ = false;
  }

  // The name is in parts, so that it is put together only once.
  void set(std::string_view prefix, std::string_view name, Unit unit, auto value) {
    auto* place = static_cast<int64_t*>(next_place(prefix, name, unit, 0));
    if (place && *place != static_cast<int64_t>(value)) store_release(*place, static_cast<int64_t>(value));
  }

  void set_text(std::string_view prefix, std::string_view name, std::string_view value) {
    constexpr size_t size = 160;
    auto* place = static_cast<char*>(next_place(prefix, name, text, size));
    if (place && value != place) place[value.copy(place, size - 1)] = '\0';
  }

 private:
  void* next_place(std::string_view prefix, std::string_view name, Unit unit, size_t text_size) {
    if (is_new_) places_.push_back(add_counter(format("{}{}", prefix, name), Variability::variable, unit, text_size));
    return places_[next_++];
  }

  std::vector<void*> places_;
  size_t next_ = 0;
  bool is_new_ = true;
};

void add_constant(std::string_view name, std::string_view value) {
  constexpr size_t longest = 2 * kib;
  value = value.substr(0, longest);
  void* place = add_counter(name, Variability::constant, text, value.size() + 1);
  if (place) value.copy(static_cast<char*>(place), value.size());
}

void add_constants() {
  add_constant("sun.rt.javaCommand", vm_property("sun.java.command"));
  add_constant("java.rt.vmArgs", vm_arguments());
  add_constant("java.rt.vmFlags", "");
  add_constant("sun.rt.internalVersion", format("{} ({})", vm_name, vm_property("java.vm.version")));
  // Only the first place has a meaning.
  add_constant("sun.rt.jvmCapabilities", format("{:0<64}", flags.disable_attach_mechanism ? 0 : 1));
  for (const char* key : {"java.class.path", "java.home", "java.library.path", "java.vm.info", "java.vm.name",
                          "java.vm.specification.name", "java.vm.specification.vendor", "java.vm.specification.version",
                          "java.vm.vendor", "java.vm.version"}) {
    add_constant(format("java.property.{}", key), vm_property(key));
  }
  add_constant("sun.gc.collector.0.name", management::collector_name(heap::Scope::young));
  add_constant("sun.gc.collector.1.name", management::collector_name(heap::Scope::full));
  add_constant("sun.gc.collector.2.name", "Concurrent cycle pauses");
  add_constant("sun.gc.generation.0.name", "new");
  add_constant("sun.gc.generation.0.space.0.name", "eden");
  add_constant("sun.gc.generation.0.space.1.name", "s0");
  add_constant("sun.gc.generation.0.space.2.name", "s1");
  add_constant("sun.gc.generation.1.name", "old");
  add_constant("sun.gc.generation.1.space.0.name", "old");
  add_constant("sun.gc.policy.name", "Carafe");
}

void fill_runtime(Sheet& sheet) {
  sheet.set("", clock_counter, ticks, os::monotonic_nanos() - vm.start_nanos);
  sheet.set("", clock_origin_counter, none, vm.start_epoch_millis * nanos_per_milli);
  sheet.set("sun.os.", "hrt.frequency", hertz, nanos_per_second);
  sheet.set("sun.rt.", "createVmBeginTime", none, vm.start_epoch_millis);
  sheet.set("sun.rt.", "createVmEndTime", none, vm.live_epoch_millis);
  sheet.set("sun.rt.", "vmInitDoneTime", none, vm.live_epoch_millis);
  const ThreadList::Counts threads = ThreadList::counts();
  sheet.set("java.threads.", "started", events, threads.started);
  sheet.set("java.threads.", "live", none, threads.live);
  sheet.set("java.threads.", "livePeak", none, threads.peak);
  sheet.set("java.threads.", "daemon", none, threads.daemons);
}

// The shared classes are those of the JDK image, whose metadata is mapped from its file and takes no metaspace.
void fill_classes(Sheet& sheet, int64_t shared_count) {
  sheet.set("java.cls.", "loadedClasses", events, class_statistics.defined.load());
  sheet.set("java.cls.", "sharedLoadedClasses", events, shared_count);
  sheet.set("java.cls.", "unloadedClasses", events, unloaded_class_count());
  sheet.set("java.cls.", "sharedUnloadedClasses", events, 0);
  sheet.set("sun.cls.", "loadedBytes", bytes, Lifetimes::metadata_bytes() + class_statistics.unloaded_bytes);
  sheet.set("sun.cls.", "sharedLoadedBytes", bytes, 0);
  sheet.set("sun.cls.", "unloadedBytes", bytes, class_statistics.unloaded_bytes.load());
  sheet.set("sun.cls.", "sharedUnloadedBytes", bytes, 0);
  sheet.set("sun.cls.", "time", ticks, class_statistics.defining_nanos.load());
}

void fill_compilers(Sheet& sheet) {
  std::unique_lock lock(jit::records_mutex());
  const jit::Outcomes outcomes = jit::outcomes();
  lock.unlock();
  auto type_of = [](const jit::Outcomes::Kind& kind) { return kind.count == 0 ? 0 : (kind.is_loop ? 2 : 1); };
  sheet.set("java.ci.", "totalTime", ticks, jit::total_compile_nanos());
  sheet.set("sun.ci.", "totalCompiles", events, outcomes.installed.count);
  sheet.set("sun.ci.", "totalBailouts", events, outcomes.refused.count);
  sheet.set("sun.ci.", "totalInvalidates", events, outcomes.outdated.count);
  sheet.set("sun.ci.", "lastSize", bytes, outcomes.installed.bytecode_size);
  sheet.set("sun.ci.", "lastType", none, type_of(outcomes.installed));
  sheet.set_text("sun.ci.", "lastMethod", outcomes.installed.method.data());
  sheet.set("sun.ci.", "lastFailedType", none, type_of(outcomes.refused));
  sheet.set_text("sun.ci.", "lastFailedMethod", outcomes.refused.method.data());
  sheet.set("sun.ci.", "lastInvalidatedType", none, type_of(outcomes.outdated));
  sheet.set_text("sun.ci.", "lastInvalidatedMethod", outcomes.outdated.method.data());
}

// jstat divides by the capacity, so an empty space has room for one object, as it has on HotSpot.
void fill_space(Sheet& sheet, std::string_view name, heap::Usage usage) {
  sheet.set(name, "used", bytes, usage.used);
  sheet.set(name, "capacity", bytes, std::max(usage.committed, object_alignment));
  sheet.set(name, "minCapacity", bytes, 0);
  sheet.set(name, "maxCapacity", bytes, std::max(usage.max, usage.committed));
}

// Survivors lie in any free region, and not in two spaces. They are shown as the second, as HotSpot shows G1's.
void fill_memory(Sheet& sheet) {
  const heap::PoolUsages usage = heap_usage();
  const heap::Usage eden = usage[heap::Pool::eden];
  const heap::Usage survivor = usage[heap::Pool::survivor];
  fill_space(sheet, "sun.gc.generation.0.",
             {eden.used + survivor.used, eden.committed + survivor.committed, eden.max + survivor.max});
  sheet.set("sun.gc.generation.0.", "spaces", none, 3);
  fill_space(sheet, "sun.gc.generation.0.space.0.", eden);
  fill_space(sheet, "sun.gc.generation.0.space.1.", {});
  fill_space(sheet, "sun.gc.generation.0.space.2.", survivor);
  fill_space(sheet, "sun.gc.generation.1.", usage[heap::Pool::old]);
  sheet.set("sun.gc.generation.1.", "spaces", none, 1);
  fill_space(sheet, "sun.gc.generation.1.space.0.", usage[heap::Pool::old]);
  fill_space(sheet, "sun.gc.metaspace.", management::usage_in(usage, management::metadata));
  fill_space(sheet, "sun.gc.compressedclassspace.", {});
  sheet.set("sun.gc.policy.", "desiredSurvivorSize", bytes, survivor.max * flags.target_survivor_ratio / 100);
}

void fill_collector(Sheet& sheet, std::string_view name, const heap::CollectionHistory& history) {
  sheet.set(name, "invocations", events, history.count);
  sheet.set(name, "time", ticks, history.total_nanos);
  sheet.set(name, "lastEntryTime", ticks, history.count != 0 ? history.last_start - vm.start_nanos : 0);
  sheet.set(name, "lastExitTime", ticks, history.count != 0 ? history.last_end - vm.start_nanos : 0);
}

void fill_collections(Sheet& sheet) {
  const heap::CollectionHistory young = collection_history(heap::Scope::young);
  const heap::CollectionHistory full = collection_history(heap::Scope::full);
  fill_collector(sheet, "sun.gc.collector.0.", young);
  fill_collector(sheet, "sun.gc.collector.1.", full);
  sheet.set("sun.gc.collector.2.", "invocations", events, concurrent_pauses.load());
  sheet.set("sun.gc.collector.2.", "time", ticks, concurrent_pause_nanos.load());
  sheet.set_text("sun.gc.", "lastCause", (young.last_end > full.last_end ? young : full).last_cause);
  // The heap gives no figures during a pause.
  sheet.set_text("sun.gc.", "cause", "No GC");
  sheet.set("sun.gc.policy.", "collectors", none, 2);
  sheet.set("sun.gc.policy.", "generations", none, 2);
  sheet.set("sun.gc.policy.", "maxTenuringThreshold", none, flags.max_tenuring_threshold);
  sheet.set("sun.gc.policy.", "tenuringThreshold", none,
            young.count != 0 ? young.tenuring_threshold : flags.max_tenuring_threshold);
}

std::atomic<int64_t> shared_classes;

// The calling thread is safe, or has stopped the VM.
void copy_counters() {
  static std::mutex mutex;
  static Sheet sheet;
  std::scoped_lock lock(mutex);
  if (sheet.is_new()) add_constants();
  fill_runtime(sheet);
  fill_classes(sheet, shared_classes);
  fill_compilers(sheet);
  fill_memory(sheet);
  fill_collections(sheet);
  sheet.finish();
}

void count_shared_classes(Thread& thread) {
  const int64_t all = loaded_class_count(thread);
  shared_classes = all - class_statistics.defined;
}

void copy_first(Thread& thread) {
  count_shared_classes(thread);
  SafeRegion safe(thread);
  copy_counters();
}

void share(Thread& thread) {
  int file = -1;
  {
    SafeRegion writing(thread);
    file = create_counter_file(counter_memory());
  }
  if (file < 0) return;
  // The class library's threads write counters of their own. The mapping keeps the file's lock.
  StoppedWorld world{thread};
  if (!share_counter_memory(file)) warn(format("Cannot share the counters with jstat: {}", std::strerror(errno)));
  close(file);
}

[[noreturn]] void run(Thread& thread) {
  sleep_until(thread, publication_time(), [] { return false; });
  listen_for_changes();
  copy_first(thread);
  if (!flags.perf_disable_shared_mem) share(thread);
  thread.become_safe();
  for (;;) {
    usleep(rest_nanos / 1000);
    while (has_changed.exchange(0) == 0) os::futex_wait(has_changed, 0);
    copy_counters();
  }
}

void start_thread(Thread& thread) {
  static std::atomic<bool> has_started;
  if (!has_started.exchange(true) && !start_vm_thread(thread, "Counters", nullptr, run).ok()) thread.take_exception();
}

void save() {
  copy_counters();
  const std::string path =
      with_process_id(flags.perf_data_save_file.empty() ? "hsperfdata_%p" : flags.perf_data_save_file);
  const std::span<char> memory = counter_memory();
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0 || write(file, memory.data(), memory.size()) != std::ssize(memory)) {
    warn(format("Cannot save the counters to {}: {}", path, std::strerror(errno)));
  }
  if (file >= 0) close(file);
}

}  // namespace

int64_t publication_time() { return vm.start_nanos + publication_delay; }

void publish(Thread& thread) {
  if (flags.use_perf_data && !flags.perf_disable_shared_mem) start_thread(thread);
}

void keep_up_to_date(Thread& thread) {
  copy_first(thread);
  start_thread(thread);
}

void save_at_exit(Thread& thread) {
  if (!flags.use_perf_data || (!flags.perf_data_save_to_file && flags.perf_data_save_file.empty())) return;
  count_shared_classes(thread);
  when_vm_has_stopped(save);
}

void note_change() {
  if (has_changed.load() == 0 && has_changed.exchange(1) == 0) os::futex_wake_all(has_changed);
}

void note_concurrent_pause(int64_t nanos) {
  concurrent_pauses++;
  concurrent_pause_nanos += nanos;
}

}  // namespace carafe::counters
