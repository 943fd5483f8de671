// Memory pools and their managers. Monitoring libraries know them by HotSpot's names, which differ by collector.
#include "base/flags.h"
#include "runtime/garbage_collection.h"
#include "runtime/lifetime.h"
#include "runtime/reflection.h"
#include "runtime/strings.h"
#include "runtime/vm.h"
#include "tooling/management.h"

namespace carafe::management {
namespace {

struct MemoryUsage : Object {
  JAVA_CLASS("java/lang/management/MemoryUsage");
  JAVA_METHOD(constructor, "<init>", "(JJJJ)V");
};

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

// The heap's pools come first, in the order of heap::Pool.
enum PoolIndex : uint8_t { eden, survivor, old, metadata, code, pool_count };

struct Names {
  std::string_view young_collector;
  std::string_view old_collector;
  std::string_view young_pool_prefix;
  std::string_view old_pool;
};

Names names() {
  using enum heap::CollectorKind;
  switch (collector_kind()) {
    case adaptive: return {"Copy", "MarkSweepCompact", "", "Old Gen"};
    case serial: return {"Copy", "MarkSweepCompact", "", "Tenured Gen"};
    case parallel_young: return {"ParNew", "MarkSweepCompact", "Par ", "Tenured Gen"};
    case parallel: return {"PS Scavenge", "PS MarkSweep", "PS ", "PS Old Gen"};
    case mark_sweep:
      if (!flags.use_par_new_gc) return {"Copy", "ConcurrentMarkSweep", "", "CMS Old Gen"};
      return {"ParNew", "ConcurrentMarkSweep", "Par ", "CMS Old Gen"};
    case garbage_first: return {"G1 Young Generation", "G1 Old Generation", "G1 ", "G1 Old Gen"};
  }
  UNREACHABLE();
}

std::string pool_name(size_t pool) {
  if (pool <= survivor) return format("{}{} Space", names().young_pool_prefix, pool == eden ? "Eden" : "Survivor");
  if (pool == old) return std::string(names().old_pool);
  return pool == metadata ? "Metaspace" : "CodeCache";
}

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
      {.name = names().young_collector, .first_pool = eden, .last_pool = last_young, .scope = heap::Scope::young},
      {.name = names().old_collector, .first_pool = eden, .last_pool = old, .scope = heap::Scope::full},
      {.name = "Metaspace Manager", .first_pool = metadata, .last_pool = metadata},
      {.name = "CodeCacheManager", .first_pool = code, .last_pool = code},
  }};
  return managers[index];
}

// Global handles, made on first use.
using BeanSlot = std::atomic<jobject>;
std::array<BeanSlot, pool_count> pool_beans;
std::array<BeanSlot, manager_count> manager_beans;

bool is_in_heap(size_t pool) { return pool < heap::pool_count; }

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
  constexpr int64_t no_threshold = -1;
  return bean_in(thread, pool_beans[pool], pool_name(pool), [&](Handle<String> name) {
    return call<Ref<Object>>(thread, BeanFactory::make_pool, name, is_in_heap(pool), no_threshold, no_threshold);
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

// The pools outside the heap are measured only when they are asked about, and these are the most that was seen.
std::atomic<size_t>& peak_outside_heap(size_t pool) {
  static std::atomic<size_t> peaks[2];
  return peaks[pool == code ? 1 : 0];
}

// A maximum of zero is undefined.
heap::Usage usage_outside_heap(size_t pool, size_t used) {
  const size_t committed = align_up(used, os::page_size);
  const size_t bound = pool == code ? flags.reserved_code_cache_size : flags.max_metaspace_size;
  return {.used = used, .committed = committed, .max = bound == UINT64_MAX ? 0 : std::max(bound, committed)};
}

heap::Usage usage_in(const heap::PoolUsages& heap_pools, size_t pool) {
  if (is_in_heap(pool)) return heap_pools.pools[pool];
  const size_t used = pool == metadata ? Lifetimes::metadata_bytes() : engine->statistics().code_bytes;
  if (used > peak_outside_heap(pool)) peak_outside_heap(pool) = used;
  return usage_outside_heap(pool, used);
}

Result<Ref<Object>> make_usage(Thread& thread, heap::Usage usage, size_t initial = 0) {
  int64_t max = usage.max != 0 ? static_cast<int64_t>(usage.max) : -1;
  return construct(thread, MemoryUsage::constructor, initial, usage.used, usage.committed, max);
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
  const heap::Usage usage = usage_in(peak_heap_usage(), index);
  return make_usage(thread, is_in_heap(index) ? usage : usage_outside_heap(index, peak_outside_heap(index)));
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
    peak_outside_heap(index) = 0;
  }
  return {};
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
