// What differs between the releases of the JDK. One library serves them all, and learns at start-up which it is in.
//
// Each difference has one row here, and no other code compares a release's number. A native that only some releases
// have needs no row, since the others never link it; nor does a leaf, which is bound by its exact descriptor.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace carafe {

inline constexpr int supported_releases[] = {17, 21, 25};

// Each row's value is the first supported release that has the change.
enum class Change : uint8_t {  // NOLINT(readability-enum-initial-value)
  // Thread keeps a platform thread's fields in a FieldHolder, sleeps in nanoseconds and cannot be stopped, a
  // ThreadGroup no longer lists its threads, and the stack walker's natives take a continuation.
  virtual_threads = 21,
  // MethodHandleNatives is given no constant's index with a bootstrap method, and a call site has no context.
  bootstraps_without_index = 21,
  // StackTraceElement's native is given a Throwable's `backtrace`, and not the Throwable.
  bare_backtraces = 21,
  // Unsafe.loadFence and storeFence are written in Java.
  fences_in_java = 21,
  // Perf.attach takes only a process's id.
  attach_by_process_id = 21,
  // The constructor of DirectByteBuffer that JNI uses takes its capacity as a long.
  long_buffer_capacity = 21,
  // StringUTF16.compress gives how far it came, and not zero, when it stops early. Older callers take either.
  compress_counts = 21,
  // The management libraries' table of functions has one more in the middle.
  management_version_4 = 21,
  // A NoSuchFieldError names the class and the field's type.
  described_missing_fields = 21,
  // java.lang.foreign, whose memory has a session where the incubator's had a scope.
  foreign_functions = 21,
  // The name of a lambda's class has no number.
  unnumbered_lambdas = 21,
  // SwitchBootstraps is no longer a preview, and checks the index at which a switch restarts.
  pattern_switches = 21,
  // StringConcatHelper.prepend is given an empty prefix for none, and not null.
  concatenation_needs_prefixes = 21,

  // A virtual thread that holds, enters or waits on a monitor leaves its carrier.
  monitors_unmount = 25,
  // A session is marked as closed before the VM is told, so closing cannot fail.
  unconditional_close = 25,
  // A Class has its modifiers and whether it is primitive in fields.
  mirror_facts = 25,
  // There is no security manager.
  no_security_manager = 25,
  // ClassLoader.findNative checks that the method's module has native access.
  restricted_natives = 25,
  // The stack walker's natives count frames instead of indexes, and fill in ClassFrameInfos.
  class_frame_infos = 25,
  // The error for a class that a sealed one does not list says so.
  explained_sealing = 25,
  // The ids below 3 mean something else to a monitor, so the first thread has that one.
  reserved_thread_ids = 25,
};

// Of the JDK that the VM runs in.
[[gnu::visibility("hidden")]] extern int jdk_release;

inline bool jdk_has(Change change) { return jdk_release >= static_cast<int>(change); }

// What JNI's GetVersion gives.
int32_t newest_jni_version();

// Reads the `release` file of the JDK in that folder, and sets jdk_release. Gives the reason if that fails.
std::optional<std::string> choose_release(const std::string& java_home);

}  // namespace carafe
