#include "runtime/supertype_loading.h"

#include "runtime/class_loading.h"
#include "runtime/monitors.h"

namespace carafe {
namespace {

// A class whose definition waits for a supertype.
struct Wait {
  const Thread* thread;
  const Loader* loader;
  std::string_view name;
  std::string_view supertype;
};

std::mutex waits_mutex;
std::vector<const Wait*> waits;

const Wait* find_wait(const Loader& loader, std::string_view name, const Thread* thread = nullptr) {
  for (const Wait* wait : waits) {
    if (wait->loader == &loader && wait->name == name && (!thread || wait->thread == thread)) return wait;
  }
  return nullptr;
}

// Follows the waits within one loader. A cycle through several comes back to the same definition on this thread.
bool closes_cycle(const Wait& wait) {
  if (find_wait(*wait.loader, wait.name, wait.thread)) return true;
  const Wait* link = &wait;
  for (size_t steps = waits.size(); link && steps > 0 && link->supertype != wait.name; steps--) {
    link = find_wait(*wait.loader, link->supertype);
  }
  return link && link->supertype == wait.name;
}

bool try_begin(const Wait& wait) {
  std::scoped_lock lock(waits_mutex);
  if (closes_cycle(wait)) return false;
  waits.push_back(&wait);
  return true;
}

}  // namespace

Result<Class*> load_supertype(Thread& thread, const Class& outline, std::string_view name, Handle<Object> domain) {
  Loader& loader = *outline.loader;
  Wait wait{.thread = &thread, .loader = &loader, .name = outline.name, .supertype = name};
  if (!try_begin(wait)) {
    // Another thread can be inside such a loader only by waiting on it, and expects the VM to wake it.
    if (!loader.is_parallel_capable() && owns_monitor(thread, loader.object().get())) {
      TRY(notify_monitor(thread, loader.object(), true));
    }
    return thread.raise<ClassCircularityError>("{}", name);
  }
  Result<Class*> loaded = load_class(thread, loader, name, domain);
  std::scoped_lock lock(waits_mutex);
  std::erase(waits, &wait);
  return loaded;
}

}  // namespace carafe
