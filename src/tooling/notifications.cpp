#include "tooling/notifications.h"

#include <variant>

#include "runtime/boxing.h"
#include "runtime/garbage_collection.h"
#include "runtime/reflection.h"
#include "runtime/safepoint.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/management.h"
#include "tooling/memory_pools.h"
#include "tooling/monitoring.h"

namespace carafe::management {
namespace {

struct Sensor : Object {
  JAVA_CLASS("sun/management/Sensor");
  JAVA_METHOD(trigger, "trigger", "(ILjava/lang/management/MemoryUsage;)V");
  JAVA_METHOD(clear, "clear", "(I)V");
};

struct Collector : Object {
  JAVA_CLASS("com/sun/management/internal/GarbageCollectorExtImpl");
  JAVA_METHOD(info_builder, "getGcInfoBuilder", "()Lcom/sun/management/internal/GcInfoBuilder;");
  JAVA_METHOD(notify, "createGCNotification",
              "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V");
};

struct CollectionInfo : Object {
  JAVA_CLASS("com/sun/management/GcInfo");
  JAVA_METHOD(constructor, "<init>",
              "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;"
              "[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V");
};

struct Threshold {
  jobject sensor = nullptr;
  size_t bytes = 0;
  bool is_exceeded = false;
};

struct Crossing {
  jobject sensor;
  bool is_upwards;
  heap::Usage usage;
};

struct Collection {
  heap::Scope scope;
  heap::CollectionHistory history;
  int64_t epoch_millis;
};

using Event = std::variant<Crossing, Collection>;

// Guards what follows. Whoever holds it takes no other lock.
std::mutex mutex;
Threshold usage_thresholds[pool_count];
Threshold collection_thresholds[pool_count];
jobject collectors[2];  // By scope. Each is kept once it has had a listener.
bool has_listeners[2];
std::vector<Event> events;
std::atomic<uint32_t> has_events = 0;
// Set for good by the first threshold or listener.
std::atomic<bool> is_in_use = false;

void post(const Event& event) {
  events.push_back(event);
  if (has_events.exchange(1) == 0) os::futex_wake_all(has_events);
}

// A usage threshold reports each crossing once, and the other kind every collection that ends above it.
void check(Threshold& threshold, heap::Usage usage, bool repeats) {
  if (!threshold.sensor) return;
  const bool is_exceeded = threshold.bytes != 0 && usage.used >= threshold.bytes;
  if (std::exchange(threshold.is_exceeded, is_exceeded) != is_exceeded || (is_exceeded && repeats)) {
    post(Crossing{threshold.sensor, is_exceeded, usage});
  }
}

void check_usage(const heap::PoolUsages& heap_pools, PoolIndex first, PoolIndex last) {
  if (!is_in_use) return;
  std::scoped_lock lock(mutex);
  for (size_t pool = first; pool <= last; pool++) check(usage_thresholds[pool], usage_in(heap_pools, pool), false);
}

Result<void> deliver(Thread& thread, const Crossing& crossing) {
  Rooted sensor{thread, resolve_handle(crossing.sensor)};
  if (!crossing.is_upwards) return call_virtual(thread, Sensor::clear, sensor, 0);
  Rooted usage{thread, TRY(make_usage(thread, crossing.usage))};
  return call_virtual(thread, Sensor::trigger, sensor, 1, usage);
}

Result<Ref<Object>> make_info(Thread& thread, Handle<Object> collector, const heap::CollectionHistory& history) {
  auto make_usages = [&](const heap::PoolUsages& heap_pools) {
    return make_array<MemoryUsage>(thread, pool_count,
                                   [&](int32_t pool) { return make_usage(thread, usage_in(heap_pools, pool)); });
  };
  Rooted before{thread, TRY(make_usages(history.before_last))};
  Rooted after{thread, TRY(make_usages(history.after_last))};
  Rooted attributes{thread, TRY(make_array<JavaLangObject>(thread, collector_attribute_count, [&](int32_t) {
                      return box(thread, BasicType::int_, static_cast<int32_t>(history.last_workers));
                    }))};
  Rooted builder{thread, TRY(call<Ref<Object>>(thread, Collector::info_builder, collector))};
  return construct(thread, CollectionInfo::constructor, builder, history.count,
                   millis_in(history.last_start - vm.start_nanos), millis_in(history.last_end - vm.start_nanos), before,
                   after, attributes);
}

Result<void> deliver(Thread& thread, const Collection& collection) {
  const bool is_young = collection.scope == heap::Scope::young;
  Rooted collector{thread, resolve_handle(collectors[static_cast<size_t>(collection.scope)])};
  Rooted info{thread, TRY(make_info(thread, collector, collection.history))};
  Rooted name{thread, TRY(make_string(thread, collector_name(collection.scope)))};
  Rooted action{thread, TRY(make_string(thread, is_young ? "end of minor GC" : "end of major GC"))};
  Rooted cause{thread, TRY(make_string(thread, collection.history.last_cause))};
  return call(thread, Collector::notify, collector, collection.epoch_millis, name, action, cause, info);
}

std::vector<Event> wait_for_events(Thread& thread) {
  SafeRegion asleep(thread);
  while (has_events.exchange(0) == 0) os::futex_wait(has_events, 0);
  std::scoped_lock lock(mutex);
  return std::exchange(events, {});
}

// A listener that throws, or a heap without room for the notification, costs only that one.
[[noreturn]] void deliver_forever(Thread& thread) {
  for (;;) {
    for (const Event& event : wait_for_events(thread)) {
      if (!std::visit([&](const auto& each) { return deliver(thread, each); }, event).ok()) thread.take_exception();
    }
  }
}

Result<void> start_delivering(Thread& thread) {
  static std::mutex starting;
  std::unique_lock lock = lock_safely(thread, starting);
  if (is_in_use) return {};
  TRY(start_vm_thread(thread, "Notification Thread", vm.system_thread_group, deliver_forever));
  is_in_use = true;
  listen_for_changes();
  return {};
}

Threshold& threshold_of(size_t pool, bool is_after_collection) {
  return (is_after_collection ? collection_thresholds : usage_thresholds)[pool];
}

}  // namespace

// A pool registers each sensor once.
void set_sensor(size_t pool, bool is_after_collection, Ref<Object> sensor) {
  jobject handle = make_global_handle(sensor);
  std::scoped_lock lock(mutex);
  threshold_of(pool, is_after_collection).sensor = handle;
}

Result<int64_t> set_threshold(Thread& thread, size_t pool, bool is_after_collection, int64_t bytes) {
  TRY(start_delivering(thread));
  std::unique_lock lock(mutex);
  const size_t previous = std::exchange(threshold_of(pool, is_after_collection).bytes, bytes);
  lock.unlock();
  check_usage(heap_usage(), old, code);
  return previous;
}

Result<void> notify_of_collections(Thread& thread, heap::Scope scope, Handle<Object> collector) {
  TRY(start_delivering(thread));
  const auto index = static_cast<size_t>(scope);
  // The bean's monitor is held.
  jobject handle = collectors[index] ? collectors[index] : make_global_handle(collector.get());
  std::scoped_lock lock(mutex);
  collectors[index] = handle;
  has_listeners[index] = static_cast<bool>(collector);
  return {};
}

void check_heap_thresholds(const heap::PoolUsages& usage) { check_usage(usage, old, old); }

void check_other_thresholds() { check_usage({}, metadata, code); }

void note_collection(heap::Scope scope, const heap::CollectionHistory& history) {
  if (!is_in_use) return;
  check_other_thresholds();
  std::scoped_lock lock(mutex);
  for (size_t pool = eden; pool <= (scope == heap::Scope::young ? survivor : old); pool++) {
    check(collection_thresholds[pool], history.after_last.pools[pool], true);
  }
  if (has_listeners[static_cast<size_t>(scope)]) post(Collection{scope, history, millis_in(os::epoch_nanos())});
}

}  // namespace carafe::management
