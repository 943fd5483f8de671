// jdk.internal.misc.ScopedMemoryAccess: closing memory that threads share.
//
// The class library marks the scope as closing first, and each @Scoped method checks that mark before its access. So a
// thread can no longer reach the memory once it has been seen outside all such methods.
#include <algorithm>

#include "jni/entry.h"
#include "runtime/engine.h"
#include "runtime/safepoint.h"

namespace carafe {
namespace {

bool is_in_scoped_access(Thread& thread) {
  bool found = false;
  engine->walk_frames(thread, [&](const JavaFrame& frame) {
    found = frame.method->has_hint(hint_scoped);
    return !found;
  });
  return found;
}

// Those of the suspects, or at first of all other threads, that are in the middle of an access.
std::vector<Thread*> find_accessors(Thread& thread, const std::vector<Thread*>* suspects) {
  StoppedWorld world{thread};
  std::vector<Thread*> accessors;
  for (Thread* other : world.threads()) {
    bool is_suspect = suspects ? std::count(suspects->begin(), suspects->end(), other) != 0 : other != &thread;
    if (is_suspect && is_in_scoped_access(*other)) accessors.push_back(other);
  }
  return accessors;
}

bool close_scope(Thread& thread, Unused, Unused, Unused) {
  constexpr int64_t pause_nanos = 100'000;
  for (auto accessors = find_accessors(thread, nullptr); !accessors.empty();
       accessors = find_accessors(thread, &accessors)) {
    thread.sleep(thread.sleep_ticket(), os::monotonic_nanos() + pause_nanos);
  }
  return true;
}

}  // namespace

CARAFE_EXPORT void Java_jdk_internal_misc_ScopedMemoryAccess_registerNatives(JNIEnv* env, jclass type) {
  register_natives(env, type,
                   {native<close_scope>("closeScope0",
                                        "(Ljdk/internal/misc/ScopedMemoryAccess$Scope;"
                                        "Ljdk/internal/misc/ScopedMemoryAccess$Scope$ScopedAccessError;)Z")});
}

}  // namespace carafe
