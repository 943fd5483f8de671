// The heap's whole view of the VM.
#pragma once

#include "base/function_ref.h"
#include "heap/usage.h"
#include "object/thread_context.h"

namespace carafe::heap {

// The offsets of fields of java.lang.ref.Reference and SoftReference.
struct ReferenceLayout {
  uint32_t referent = 0;
  uint32_t next = 0;
  uint32_t discovered = 0;
  uint32_t timestamp = 0;
};

class Host {
 public:
  // Waits for other pauses to end, and then, if `is_needed`, runs `work` while no other thread touches the heap. No
  // pause comes between either of them and the return. `thread` is null on the heap's own thread.
  virtual void stop_world(ThreadContext* thread, FunctionRef<bool()> is_needed, FunctionRef<void()> work) = 0;

  // Any thread may call these three. This one is null on the heap's own threads.
  virtual ThreadContext* current_thread() = 0;
  // How much more the process may use, if Settings::has_memory_limit. Negative if it has too much.
  virtual int64_t spare_memory() = 0;
  // The program is idle: frees what can be freed outside the heap.
  virtual void trim_memory() = 0;

  // The others are called only from within `work`.
  virtual void for_each_thread(FunctionRef<void(ThreadContext&)> visit) = 0;
  // All of them, those of every loaded class included.
  virtual void visit_roots(RootVisitor& visitor) = 0;
  // The same, but slots that hold old objects may be left out, and others shown twice.
  virtual void visit_young_roots(RootVisitor& visitor) { visit_roots(visitor); }
  virtual void all_objects_became_old() {}
  // A marker starts without the roots of classes that could be unloaded. It gets those by presenting each marked object
  // whose class has `keeps_classes_alive`. If the classes that it never reached are then unloaded, their roots are
  // gone. Several workers may present objects at once, also while the program runs.
  virtual void visit_marking_roots(RootVisitor& visitor) = 0;
  virtual void visit_classes_kept_by(Ref<Object> object, RootVisitor& visitor) = 0;
  virtual void unload_unmarked_classes() = 0;
  // The roots of classes that have come into use during a concurrent marking.
  virtual void visit_running_classes(RootVisitor& visitor) = 0;
  // The visitor updates each slot, or clears it. In the young scope, slots that hold old objects may be left out.
  virtual void visit_weak_roots(RootVisitor& visitor, Scope scope) = 0;
  // The bytes that classes take outside the heap.
  virtual size_t metadata_size() = 0;
  // Need not be valid before the first Reference is made.
  virtual ReferenceLayout reference_layout() = 0;
  // Objects have moved. Soft references take their timestamps from `clock_millis` from now on.
  virtual void collection_ended(int64_t clock_millis) = 0;

 protected:
  ~Host() = default;
};

}  // namespace carafe::heap
