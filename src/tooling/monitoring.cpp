#include "tooling/monitoring.h"

#include <algorithm>

#include "base/flags.h"
#include "jdk/system_signals.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/class_unloading.h"
#include "runtime/garbage_collection.h"
#include "runtime/out_of_memory.h"
#include "runtime/safepoint.h"
#include "runtime/statistics.h"
#include "runtime/strings.h"
#include "runtime/vm.h"
#include "tooling/attach/listener.h"
#include "tooling/counters/vm_counters.h"
#include "tooling/heap_dump/heap_dump.h"
#include "tooling/histogram.h"
#include "tooling/jmx_agent.h"
#include "tooling/jvmti/events.h"
#include "tooling/memory_pools.h"
#include "tooling/notifications.h"
#include "tooling/thread_report.h"

namespace carafe {
namespace {

struct Modules : Object {
  JAVA_CLASS("jdk/internal/module/Modules");
  JAVA_METHOD(load_module, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;");
};

class HeapListener final : public heap::Listener {
 public:
  void usage_changed(const heap::PoolUsages& usage) override {
    counters::note_change();
    management::check_heap_thresholds(usage);
  }

  void collected(heap::Scope scope, const heap::CollectionHistory& history) override {
    if (history.is_last_counted) {
      management::note_collection(scope, history);
    } else {
      counters::note_concurrent_pause(history.last_end - history.last_start);
    }
  }

  void full_collection(Moment moment, ObjectWalk walk) override {
    if (moment == Moment::before ? flags.heap_dump_before_full_gc : flags.heap_dump_after_full_gc) {
      dump_heap_at_full_collection(walk);
    }
  }
};

void on_new_statistics() {
  counters::note_change();
  management::check_other_thresholds();
}

void listen_if_flags_ask() {
  if (flags.heap_dump_before_full_gc || flags.heap_dump_after_full_gc) listen_for_changes();
}

void on_quit_signal(Thread& thread) {
  if (attach::answer_signal(thread)) return;
  print("{}Heap\n{}\n", report_threads(thread, flags.print_concurrent_locks), management::describe_pools());
  if (flags.print_class_histogram) print("{}", describe_histogram(thread, Population::live));
  request_data_dump(thread);
}

}  // namespace

Result<void> start_monitoring(Thread& thread) {
  out_of_memory_listener = dump_heap_out_of_memory;
  listen_if_flags_ask();
  if (flags.reduce_signal_usage) {
    counters::publish(thread);
    return {};
  }
  return start_signal_dispatcher(
      thread, {.on_quit = on_quit_signal, .errand = counters::publish, .errand_time = counters::publication_time()});
}

void open_to_tools(Thread& thread) {
  counters::save_at_exit(thread);
  if (!flags.management_server || start_jmx_agent(thread).ok()) return;
  print_error("Error: The JMX agent did not start\n");
  print_throwable(thread.take_exception());
  halt_vm(thread, 1);
}

void listen_for_changes() {
  static HeapListener listener;
  store_release(statistics_listener, &on_new_statistics);
  set_heap_listener(&listener);
}

std::optional<std::string> change_flag(std::string_view name, std::string_view value, FlagOrigin origin) {
  std::optional<std::string> error = set_manageable_flag(name, value, origin);
  listen_if_flags_ask();
  return error;
}

int64_t loaded_class_count(Thread& thread) {
  constexpr int64_t unknown = INT64_MIN;
  static std::atomic<int64_t> from_image = unknown;
  if (from_image == unknown) {
    StoppedWorld world{thread};
    auto is_loaded = [](const Class* type) { return !type->is_unloaded && type->has_class_file(); };
    from_image =
        std::ranges::count_if(registered_classes(), is_loaded) + unloaded_class_count() - class_statistics.defined;
  }
  return from_image + class_statistics.defined;
}

void request_data_dump(Thread& thread) {
  SafeRegion native(thread);
  jvmti::post_without_thread(JVMTI_EVENT_DATA_DUMP_REQUEST);
}

Result<void> load_module(Thread& thread, std::string_view name) {
  Rooted<String> text{thread, TRY(make_string(thread, name))};
  return call(thread, Modules::load_module, text);
}

}  // namespace carafe
