#include "runtime/class_unloading.h"

#include "base/flags.h"
#include "base/log.h"
#include "object/class_indexes.h"
#include "runtime/class_creation.h"
#include "runtime/engine.h"
#include "runtime/garbage_collection.h"
#include "runtime/loader_constraints.h"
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

}  // namespace

Result<void> make_room_for_class(Thread& thread, const Loader& loader, size_t bytes) {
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
  reuse_retired_indexes();
}

}  // namespace carafe
