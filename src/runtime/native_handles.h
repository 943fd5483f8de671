// JNI's references. A jobject is the address of a root slot, or null; a weak global one has its lowest bit set. So a
// native method's arguments may simply point into its caller's frame.
#pragma once

#include <jni.h>

#include "runtime/thread.h"

namespace carafe {

inline constexpr uintptr_t weak_handle_tag = 1;

// Nothing here reaches a safepoint, and the thread must be running.
template <typename T = Object>
Ref<T> resolve_handle(jobject handle) {
  auto bits = reinterpret_cast<uintptr_t>(handle);
  if (bits == 0) return nullptr;
  Ref<T> object = *reinterpret_cast<Ref<T>*>(bits & ~weak_handle_tag);
  if (heap::DirectEmitter emit; (bits & weak_handle_tag) != 0) heap::after_weak_load(emit, object);
  return object;
}

jobject make_local_handle(Thread& thread, Ref<Object> object);
jobject make_global_handle(Ref<Object> object);
jobject make_weak_handle(Ref<Object> object);
// A native method's argument is left as it is, since its slot belongs to a frame.
void delete_local_handle(Thread& thread, jobject handle);
void delete_global_handle(jobject handle);
void delete_weak_handle(jobject handle);
jobjectRefType kind_of_handle(Thread& thread, jobject handle);
// Whether the thread may use the handle: it is of some kind, and has not been deleted.
bool is_live_handle(Thread& thread, jobject handle);

void push_local_frame(Thread& thread);
// Does nothing if the running native method has pushed no frame.
void pop_local_frame(Thread& thread);

void create_local_handles(Thread& thread);
void destroy_local_handles(Thread& thread);
void visit_local_handles(Thread& thread, RootVisitor& visitor);
void visit_global_handles(RootVisitor& visitor);
// The visitor updates each slot, or clears it.
void visit_weak_handles(RootVisitor& visitor);

}  // namespace carafe
