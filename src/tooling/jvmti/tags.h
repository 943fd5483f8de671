// An environment's tags. Each is found by its object's identity hash and holds the object by a weak reference, so the
// collector knows nothing of them. The calling thread is running, and nothing here reaches a safepoint.
#pragma once

#include <unordered_map>

#include <mutex>
#include <vector>

#include "base/function_ref.h"
#include "tooling/jvmti/environment.h"

namespace carafe::jvmti {

class TagTable {
 public:
  static TagTable& of(Environment& environment);

  jlong get(Ref<Object> object);
  // Zero takes the tag off.
  void set(Ref<Object> object, jlong tag);
  void for_each(FunctionRef<void(Ref<Object>, jlong)> visit);
  // The tags of the objects that have died since this was last asked.
  std::vector<jlong> take_freed();

 private:
  struct Entry {
    jobject object;
    jlong tag;
  };
  using Entries = std::unordered_multimap<int32_t, Entry>;

  explicit TagTable(const Environment& environment) : environment_(environment) {}
  Entries::iterator find(Ref<Object> object);
  void drop_dead();

  const Environment& environment_;
  std::mutex mutex_;
  Entries entries_;
  size_t next_sweep_size_ = 0;
  std::vector<jlong> freed_;
};

// A collection has ended. May be called in its pause.
void note_objects_may_be_freed();
// Tells of them now.
void post_freed_objects(Thread& thread);

}  // namespace carafe::jvmti
