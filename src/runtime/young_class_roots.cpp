#include "runtime/young_class_roots.h"

#include <mutex>
#include <vector>

#include "runtime/garbage_collection_heap.h"
#include "runtime/lifetime.h"

namespace carafe::young_class_roots {
namespace {

// Never destroyed, as other threads may outlive the one that exits.
std::mutex mutex;
[[clang::no_destroy]] std::vector<Ref<Object>*> young;
[[clang::no_destroy]] std::vector<Ref<Object>*> changing;
// Otherwise the next collection reads all roots to make the list. So start-up notes nothing.
bool is_complete = false;

}  // namespace

void note(Ref<Object>& slot) {
  if (!is_complete || !java_heap->is_young(slot)) return;
  std::scoped_lock lock(mutex);
  young.push_back(&slot);
}

void always_visit(Ref<Object>& slot) {
  std::scoped_lock lock(mutex);
  changing.push_back(&slot);
}

void invalidate() {
  young.clear();
  is_complete = false;
}

void clear() {
  young.clear();
  is_complete = true;
}

void visit(RootVisitor& visitor) {
  auto stays_young = [&](Ref<Object>& slot) {
    visitor(slot);
    return java_heap->is_young(slot);
  };
  if (std::exchange(is_complete, true)) {
    for (Ref<Object>* slot : changing) visitor(*slot);
    std::erase_if(young, [&](Ref<Object>* slot) { return !stays_young(*slot); });
    return;
  }
  RootsTo listing([&](Ref<Object>& slot) {
    if (stays_young(slot)) young.push_back(&slot);
  });
  Lifetimes::visit_all_roots(listing);
}

}  // namespace carafe::young_class_roots
