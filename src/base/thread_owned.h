// A thread's own object, in place of a `thread_local` that has a destructor. Those die before the destructors of
// pthread keys run, from which native libraries still call Java. One of these is made again if it is asked for that
// late.
#pragma once

#include <pthread.h>

#include <utility>

#include "base/check.h"

namespace carafe {

// Each `Tag` has its own.
template <typename T, typename Tag = T>
T& thread_owned() {
  [[gnu::tls_model("initial-exec")]] thread_local T* object = nullptr;
  if (!object) [[unlikely]] {
    static const pthread_key_t key = [] {
      pthread_key_t made{};
      CHECK(pthread_key_create(&made, [](void*) { delete std::exchange(object, nullptr); }) == 0);
      return made;
    }();
    object = new T();
    CHECK(pthread_setspecific(key, object) == 0);
  }
  return *object;
}

}  // namespace carafe
