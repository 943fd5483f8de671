#include "runtime/class_unloading.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "classfile/text_hash.h"
#include "object/class_indexes.h"
#include "runtime/class_creation.h"
#include "runtime/class_loading.h"
#include "runtime/engine.h"
#include "runtime/garbage_collection.h"
#include "runtime/loader_constraints.h"
#include "runtime/mapped_class_files.h"
#include "runtime/memory_budget.h"
#include "runtime/modules.h"

namespace carafe {
namespace {

// Finding the inline caches that hold an index means reading all code, so indexes are reused in batches.
constexpr size_t least_reused_indexes = 1024;

std::atomic<int64_t> unloaded_classes = 0;
std::atomic<size_t> bytes_at_last_request = 0;

// The next collection is due once metadata has doubled from the least that it has been since the last one.
bool is_collection_due() {
  const size_t bytes = Lifetimes::unloadable_bytes();
  size_t least = bytes_at_last_request;
  const bool is_due = bytes > std::max(flags.metaspace_size, 2 * least);
  return (is_due || bytes < least) && bytes_at_last_request.compare_exchange_strong(least, bytes) && is_due;
}

// A name that is defined again and again is the sign of redeployment. Each dead loader then holds its objects in the
// old generation, so a small heap is collected long before its metadata has doubled. The step is one of bytes, so the
// garbage does not grow as the program gets faster; only in the extreme is the share of the time a bound.
class Redeployments {
 public:
  void note_definition(Thread& thread, std::string_view name) {
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !recurs(name)) return;
    const size_t before = Lifetimes::unloadable_bytes();
    left_bytes_ = std::min(left_bytes_, before);
    if (before - left_bytes_ < (flags.metaspace_size + left_heap_) / step_divisor) return;
    if (os::monotonic_nanos() < next_nanos_) return;
    if (heap_usage()[heap::Pool::old].used > largest_old_generation) return;
    const int64_t start = os::monotonic_nanos();
    const int64_t start_cpu = os::process_cpu_nanos();
    collect_for_metadata(thread, false);
    trim_native_memory();
    const size_t after = Lifetimes::unloadable_bytes();
    // Loaders that stay alive are leaks, or twins on purpose.
    const bool was_futile = 4 * after > (3 * before) + left_bytes_;
    rest_factor_ = was_futile ? 2 * rest_factor_ : least_rest_factor;
    left_bytes_ = after;
    left_heap_ = heap_usage()[heap::Pool::old].used;
    const int64_t end = os::monotonic_nanos();
    // One slow collection, as on a busy machine, must not let the garbage pile up.
    usual_nanos_ += (std::min(end - start, os::process_cpu_nanos() - start_cpu) - usual_nanos_) / 8;
    next_nanos_ = end + (rest_factor_ * usual_nanos_);
  }

 private:
  static constexpr uint8_t least_definitions = 8;
  static constexpr size_t step_divisor = 32;
  static constexpr size_t largest_old_generation = 64 * mib;
  static constexpr int64_t least_rest_factor = 3;

  bool recurs(std::string_view name) {
    const size_t hash = TextHash{}(name);
    Name& row = names_[hash % std::size(names_)];
    const auto check = static_cast<uint16_t>(hash >> 32);
    if (row.check != check) row = {.check = check, .count = 0};
    row.count = std::min<uint8_t>(row.count + 1, least_definitions);
    return row.count == least_definitions;
  }

  struct Name {
    uint16_t check;
    uint8_t count;
  };

  std::mutex mutex_;  // Nobody waits for it.
  Name names_[1024] = {};
  size_t left_bytes_ = 0;
  size_t left_heap_ = 0;
  int64_t usual_nanos_ = 0;
  int64_t next_nanos_ = 0;
  int64_t rest_factor_ = least_rest_factor;
};

}  // namespace

Result<void> make_room_for_class(Thread& thread, const Loader& loader, const ClassDefinition& definition) {
  const size_t bytes = definition.bytes.size();
  if (!loader.lifetime().is_permanent() && !definition.is_hidden && !definition.name.empty()) {
    static Redeployments redeployments;
    redeployments.note_definition(thread, definition.name);
  }
  // The bootstrap loader's classes are few, and a program needs some of them to deal with the error.
  auto fits = [&] { return loader.is_bootstrap() || Lifetimes::metadata_bytes() + bytes <= flags.max_metaspace_size; };
  if (is_collection_due()) collect_for_metadata(thread, false);
  if (!fits()) collect_for_metadata(thread, true);
  if (!fits()) return thread.raise_out_of_memory("Metaspace");
  return loader.is_bootstrap() ? Result<void>{} : make_room(thread, bytes, "class metadata");
}

int64_t unloaded_class_count() { return unloaded_classes; }

void forget_unloaded_classes() {
  std::vector<Class*> unloaded;
  for (Class* type : registered_classes()) {
    if (type->is_unloaded || !type->lifetime->is_unloaded()) continue;
    if (is_logged(LogTopic::class_unload)) log_line(LogTopic::class_unload, "unloading class " + type->external_name());
    type->mirror = nullptr;
    type->is_unloaded = true;
    unloaded.push_back(type);
    unloaded_classes += type->has_class_file() ? 1 : 0;
  }
  remove_from_hierarchy(unloaded);
  forget_constraints_of_unloaded_classes();
  forget_unloaded_modules();
  engine->classes_unloaded();
  for (const Class* type : unloaded) retire_index_of(*type);
  if (retired_index_count() < least_reused_indexes) return;
  engine->forget_unloaded_indexes();
  release_all_mapped_class_files();
  reuse_retired_indexes();
}

}  // namespace carafe
