// The part of a thread that generated code and the heap address.
#pragma once

#include <atomic>

#include "object/reference.h"

struct JNINativeInterface_;

namespace carafe {

// A thread touches the heap only while it is `running`, in Java code or in the VM, and then it must poll. While it is
// `safe`, in native code or asleep, its roots and frames belong to whoever stops the world.
enum class ThreadState : uint32_t { running, safe };

// Zeroed memory that one thread allocates from.
struct AllocationBuffer {
  char* top = nullptr;
  char* end = nullptr;
};

// Every monitor that the thread's frames hold, oldest first: the only record of who owns what. An entry is a
// reference, with `reentered` set if the thread held the monitor already. Entry 0 is null, so the top can be read.
struct LockStack {
  static constexpr uint64_t reentered = uint64_t{1} << 63;

  uint64_t* entries = nullptr;
  uint32_t top = 0;    // The index of the newest entry, and so the number of entries.
  uint32_t limit = 0;  // The highest index that there is room for.
};

// JNI's local references. Around a native method, the caller saves all three words, sets `base` to `top` and `free` to
// null, and restores them afterwards.
struct LocalHandles {
  Ref<Object>* top = nullptr;
  Ref<Object>* base = nullptr;
  Ref<Object>* free = nullptr;
};

// References that the thread has overwritten during concurrent marking, and not yet handed to the marker.
struct SnapshotBuffer {
  static constexpr uint32_t capacity = 127;

  uint32_t count = 0;
  Ref<Object> entries[capacity];
};

// The link of a Rooted.
struct RootedSlot {
  Ref<Object> value;
  RootedSlot* previous;
};

// Lies in the frame that runs a jdk.internal.vm.Continuation. The newer frames are the continuation's.
struct ContinuationEntry {
  ContinuationEntry* older;
  Ref<Object> object;
  uint32_t first_lock;  // What `locks.top` was.
  uint32_t pin_count;
  bool is_virtual_thread;
};

struct ThreadContext {
  static constexpr uintptr_t poll_requested = UINTPTR_MAX;

  // First, so that a thread's address is its JNIEnv*.
  const JNINativeInterface_* jni_functions = nullptr;

  // Equal to `stack_limit`, or `poll_requested`. One comparison with the stack pointer is both check and poll.
  std::atomic<uintptr_t> poll_limit = 0;
  AllocationBuffer allocation;
  LockStack locks;
  // Whether reference stores must report the value that they overwrite.
  bool is_marking = false;
  std::atomic<ThreadState> state = ThreadState::safe;

  // The engine's link to the thread's newest Java frame while the thread is outside Java code; null if there is none.
  void* exit_frame = nullptr;
  Ref<Object> pending_exception;
  Ref<Object> thread_object;  // What Thread.currentThread() gives: the mounted virtual thread, or else the carrier.
  LocalHandles local_handles;

  // Java frames must stay above this address. The VM's and native code have ample room below it.
  uintptr_t stack_limit = 0;
  RootedSlot* newest_root = nullptr;
  // Not zero while a debugger sees each instruction that the thread runs: the distance to the dispatch tables for that.
  uint32_t observing_tables = 0;
  uint64_t allocated_bytes = 0;  // In buffers given to this thread, less what it gave back.
  SnapshotBuffer snapshot;

  Ref<Object> carrier_object;  // The platform thread's own Thread.
  Ref<Object> scoped_value_cache;
  int* error_number = nullptr;                // The thread's `errno`.
  ContinuationEntry* continuation = nullptr;  // The newest that runs on this thread.
};

}  // namespace carafe
