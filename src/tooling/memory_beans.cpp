// The beans of the memory pools and their managers.
#include "base/flags.h"
#include "runtime/garbage_collection.h"
#include "runtime/reflection.h"
#include "runtime/strings.h"
#include "runtime/vm.h"
#include "tooling/management.h"
#include "tooling/memory_pools.h"
#include "tooling/notifications.h"

namespace carafe::management {
namespace {

struct PoolBean : Object {
  JAVA_CLASS("java/lang/management/MemoryPoolMXBean");
};

struct ManagerBean : Object {
  JAVA_CLASS("java/lang/management/MemoryManagerMXBean");
};

constexpr std::string_view make_collector_descriptor =
    "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;";

struct BeanFactory : Object {
  JAVA_CLASS("sun/management/ManagementFactoryHelper");
  JAVA_METHOD(make_pool, "createMemoryPool", "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;");
  JAVA_METHOD(make_manager, "createMemoryManager", "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;");
  JAVA_METHOD(make_collector, "createGarbageCollector", make_collector_descriptor);
};

// Of the module jdk.management, which may be absent.
struct ExtendedCollector : Object {
  JAVA_CLASS("com/sun/management/internal/GarbageCollectorExtImpl");
  JAVA_METHOD(make_collector, "createGarbageCollector", make_collector_descriptor);
};

struct Manager {
  bool manages(size_t pool) const { return pool >= first_pool && pool <= last_pool; }

  std::string_view name;
  PoolIndex first_pool;
  PoolIndex last_pool;
  std::optional<heap::Scope> scope;  // Of a collector.
};

constexpr size_t manager_count = 4;

Manager manager_at(size_t index) {
  PoolIndex last_young = collector_kind() == heap::CollectorKind::garbage_first ? old : survivor;
  const std::array<Manager, manager_count> managers{{
      {.name = collector_name(heap::Scope::young),
       .first_pool = eden,
       .last_pool = last_young,
       .scope = heap::Scope::young},
      {.name = collector_name(heap::Scope::full), .first_pool = eden, .last_pool = old, .scope = heap::Scope::full},
      {.name = "Metaspace Manager", .first_pool = metadata, .last_pool = metadata},
      {.name = "CodeCacheManager", .first_pool = code, .last_pool = code},
  }};
  return managers[index];
}

// Global handles, made on first use.
using BeanSlot = std::atomic<jobject>;
std::array<BeanSlot, pool_count> pool_beans;
std::array<BeanSlot, manager_count> manager_beans;

template <typename Make>
Result<Ref<Object>> bean_in(Thread& thread, BeanSlot& slot, std::string_view name, Make make) {
  if (!slot) {
    Rooted java_name{thread, TRY(make_string(thread, name))};
    jobject made = make_global_handle(TRY(make(java_name)));
    if (jobject none = nullptr; !slot.compare_exchange_strong(none, made)) delete_global_handle(made);
  }
  return resolve_handle(slot);
}

Result<Ref<Object>> pool_bean(Thread& thread, size_t pool) {
  // Zero is a threshold that is off, and -1 one that the pool cannot have.
  const int64_t usage_threshold = pool >= old ? 0 : -1;
  const int64_t collection_threshold = is_in_heap(pool) ? 0 : -1;
  return bean_in(thread, pool_beans[pool], pool_name(pool), [&](Handle<String> name) {
    return call<Ref<Object>>(thread, BeanFactory::make_pool, name, is_in_heap(pool), usage_threshold,
                             collection_threshold);
  });
}

Result<Ref<Object>> manager_bean(Thread& thread, size_t index) {
  return bean_in(thread, manager_beans[index], manager_at(index).name, [&](Handle<String> name) {
    if (!manager_at(index).scope) return call<Ref<Object>>(thread, BeanFactory::make_manager, name);
    bool is_extended = ExtendedCollector::java_class.load(thread).ok();
    thread.take_exception();
    return call<Ref<Object>>(thread, is_extended ? ExtendedCollector::make_collector : BeanFactory::make_collector,
                             name, nullptr);
  });
}

Result<size_t> index_of(Thread& thread, std::span<BeanSlot> beans, Ref<Object> bean) {
  for (size_t i = 0; bean && i < beans.size(); i++) {
    if (resolve_handle(beans[i]) == bean) return i;
  }
  return thread.raise<IllegalArgumentException>("not one of this VM's memory beans");
}

Result<heap::CollectionHistory> history_of(Thread& thread, Ref<Object> collector) {
  return collection_history(*manager_at(TRY(index_of(thread, manager_beans, collector))).scope);
}

Result<void> fill_usages(Thread& thread, jobjectArray array, const heap::PoolUsages& heap_pools) {
  for (int32_t pool = 0; pool < pool_count; pool++) {
    Ref<Object> usage = TRY(make_usage(thread, usage_in(heap_pools, pool)));
    heap::store_element(resolve_handle<ObjectArray>(array), pool, usage);
  }
  return {};
}

}  // namespace

Result<Ref<ObjectArray>> pools_of(Thread& thread, Handle<Object> manager) {
  Manager chosen{.first_pool = eden, .last_pool = code};
  if (manager) chosen = manager_at(TRY(index_of(thread, manager_beans, manager.get())));
  return make_array<PoolBean>(thread, chosen.last_pool + 1 - chosen.first_pool,
                              [&](int32_t i) { return pool_bean(thread, chosen.first_pool + i); });
}

Result<Ref<ObjectArray>> managers_of(Thread& thread, Handle<Object> pool) {
  std::vector<size_t> chosen;
  for (size_t i = 0; i < manager_count; i++) {
    if (!pool || manager_at(i).manages(TRY(index_of(thread, pool_beans, pool.get())))) chosen.push_back(i);
  }
  return make_array<ManagerBean>(thread, chosen.size(), [&](int32_t i) { return manager_bean(thread, chosen[i]); });
}

Result<Ref<Object>> total_usage(Thread& thread, bool of_heap) {
  if (of_heap) return make_usage(thread, heap_usage().total, flags.initial_heap_size);
  heap::Usage first = usage_in({}, metadata);
  heap::Usage second = usage_in({}, code);
  return make_usage(thread, {.used = first.used + second.used, .committed = first.committed + second.committed});
}

Result<Ref<Object>> pool_usage(Thread& thread, Ref<Object> pool) {
  return make_usage(thread, usage_in(heap_usage(), TRY(index_of(thread, pool_beans, pool))));
}

Result<Ref<Object>> peak_pool_usage(Thread& thread, Ref<Object> pool) {
  const size_t index = TRY(index_of(thread, pool_beans, pool));
  return make_usage(thread, is_in_heap(index) ? peak_heap_usage().pools[index] : peak_usage_outside_heap(index));
}

Result<Ref<Object>> pool_usage_after_collection(Thread& thread, Ref<Object> pool) {
  size_t index = TRY(index_of(thread, pool_beans, pool));
  if (!is_in_heap(index)) return nullptr;
  heap::CollectionHistory young = collection_history(heap::Scope::young);
  heap::CollectionHistory full = collection_history(heap::Scope::full);
  return make_usage(thread,
                    usage_in((index != old && young.last_end > full.last_end ? young : full).after_last, index));
}

Result<void> reset_peak_pool_usage(Thread& thread, Ref<Object> pool) {
  size_t index = TRY(index_of(thread, pool_beans, pool));
  if (is_in_heap(index)) {
    reset_peak_heap_usage(static_cast<heap::Pool>(index));
  } else {
    reset_peak_outside_heap(index);
  }
  return {};
}

Result<void> set_pool_sensor(Thread& thread, Ref<Object> pool, ThresholdType type, Ref<Object> sensor) {
  set_sensor(TRY(index_of(thread, pool_beans, pool)), type >= ThresholdType::collection_high, sensor);
  return {};
}

Result<int64_t> set_pool_threshold(Thread& thread, Ref<Object> pool, ThresholdType type, int64_t bytes) {
  const size_t index = TRY(index_of(thread, pool_beans, pool));
  if (bytes < 0) return thread.raise<IllegalArgumentException>("Invalid threshold value");
  // The library always gives the low threshold the value of the high one.
  if (type == ThresholdType::usage_low || type == ThresholdType::collection_low) return 0;
  return set_threshold(thread, index, type == ThresholdType::collection_high, bytes);
}

Result<void> enable_notifications(Thread& thread, Handle<Object> collector, bool is_enabled) {
  const heap::Scope scope = *manager_at(TRY(index_of(thread, manager_beans, collector.get()))).scope;
  return notify_of_collections(thread, scope, is_enabled ? collector : nullptr);
}

Result<int64_t> collection_count(Thread& thread, Ref<Object> collector) {
  return TRY(history_of(thread, collector)).count;
}

Result<int64_t> collection_millis(Thread& thread, Ref<Object> collector) {
  return millis_in(TRY(history_of(thread, collector)).total_nanos);
}

int32_t describe_collector_attributes(Thread&, Unused, CollectorAttribute* attributes, int32_t count) {
  if (count < collector_attribute_count) return 0;
  attributes[0] = {.name = "GcThreadCount", .type = 'I', .description = "Number of GC threads"};
  return collector_attribute_count;
}

Result<void> describe_last_collection(Thread& thread, Ref<Object> collector, LastCollection* last) {
  last->index = 0;
  heap::CollectionHistory history = TRY(history_of(thread, collector));
  if (history.count == 0) return {};
  TRY(fill_usages(thread, last->usages_before, history.before_last));
  TRY(fill_usages(thread, last->usages_after, history.after_last));
  last->index = static_cast<jlong>(history.count);
  last->start_millis = millis_in(history.last_start - vm.start_nanos);
  last->end_millis = millis_in(history.last_end - vm.start_nanos);
  last->attribute_count = collector_attribute_count;
  last->attributes[0].i = static_cast<jint>(history.last_workers);
  return {};
}

}  // namespace carafe::management
