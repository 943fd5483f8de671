// jdk.internal.misc.ScopedMemoryAccess: closing memory that threads share.
//
// The class library marks the session as closing first, and each @Scoped method checks that mark before its access. So
// a thread can no longer reach the memory once it has been seen outside all such methods, provided that it reads the
// mark afresh. Compiled code reads it again after any call, but may have moved the check out of a loop that has none.
// So each other thread's newest frame goes on in the interpreter.
#include <algorithm>

#include "jni/entry.h"
#include "runtime/engine.h"
#include "runtime/safepoint.h"

namespace carafe {
namespace {

bool is_in_scoped_access(Thread& thread) {
  // An access calls nothing but Unsafe and its own checks.
  constexpr int deepest_access = 16;
  bool found = false;
  int depth = 0;
  engine->walk_frames(thread, [&](const JavaFrame& frame) {
    found = frame.method->has_hint(hint_scoped);
    return !found && ++depth < deepest_access;
  });
  return found;
}

// Those of the suspects, or at first of all other threads, that are in the middle of an access.
std::vector<Thread*> find_accessors(Thread& thread, const std::vector<Thread*>* suspects) {
  StoppedWorld world{thread};
  std::vector<Thread*> accessors;
  for (Thread* other : world.threads()) {
    bool is_suspect = suspects ? std::count(suspects->begin(), suspects->end(), other) != 0 : other != &thread;
    if (!is_suspect) continue;
    if (!suspects) other->must_deoptimize = true;
    if (is_in_scoped_access(*other)) accessors.push_back(other);
  }
  return accessors;
}

// Names neither the session nor the error that some releases pass, as it waits for all accesses alike.
bool close_scope(Thread& thread, Unused) {
  constexpr int64_t pause_nanos = 100'000;
  for (auto accessors = find_accessors(thread, nullptr); !accessors.empty();
       accessors = find_accessors(thread, &accessors)) {
    thread.sleep(thread.sleep_ticket(), os::monotonic_nanos() + pause_nanos);
  }
  return true;
}

const char* close_descriptor() {
  if (jdk_has(Change::unconditional_close)) {
    return "(Ljdk/internal/foreign/MemorySessionImpl;Ljdk/internal/misc/ScopedMemoryAccess$ScopedAccessError;)V";
  }
  if (jdk_has(Change::foreign_functions)) return "(Ljdk/internal/foreign/MemorySessionImpl;)Z";
  return "(Ljdk/internal/misc/ScopedMemoryAccess$Scope;Ljdk/internal/misc/"
         "ScopedMemoryAccess$Scope$ScopedAccessError;)Z";
}

}  // namespace

CARAFE_EXPORT void Java_jdk_internal_misc_ScopedMemoryAccess_registerNatives(JNIEnv* env, jclass type) {
  register_natives(env, type, {native<close_scope>("closeScope0", close_descriptor())});
}

}  // namespace carafe
