// What is remembered between runs: a map from a kind and a key to bytes.
//
// A run reads the layers that were there when it started, in this order: the user's cache, shipped caches, the JDK
// image's records. What it puts is for later runs. Every record was written by this build of Carafe on this JDK, and
// any of them may be missing. Any thread may call anything here, and nothing reaches a safepoint.
#pragma once

#include <atomic>
#include <optional>

#include "base/digest.h"
#include "classfile/class_file.h"

namespace carafe::store {

enum class Kind : uint8_t { program, parsed, verification, linkage, profile, code };

// Once the options are read, and before anything else here. The store closes itself when the VM stops.
void open();

enum class ProgramId : uint64_t;
ProgramId program_id();
// A VM with this property stands in for the program with that number; see warm/code/rehearsal.h.
inline constexpr std::string_view rehearsal_property = "carafe.rehearsal.program";

// False with -XX:-WarmCache.
bool is_on();
// False also if the cache cannot be written, so that making a record would be wasted.
bool is_saving();

// The bytes have passed their checksum, which each call computes anew. They are 8-aligned and stay mapped for good,
// but are resident only while they are in use. A miss takes no lock and reads a cache line in each of a few files.
std::optional<Bytes> find(Kind kind, Digest key);
// Copies the bytes, and now and then writes to a file. The last put of a key wins.
void put(Kind kind, Digest key, Bytes bytes);

// For a class that is worth storing and has no records. Returns whether those of a related program were added.
bool look_for_relative(Digest content);

// The hook is called before each save, to put what has changed. While the program runs, that happens on a thread that
// the VM does not know. The last call is at exit, on the exiting thread, with all other Java threads stopped. Hooks
// run in the reverse of the order in which they were added.
void before_each_save(void (*hook)(bool is_last));

// Covers the flags that change what the compiler makes of a method. It belongs in the key of compiled code.
Digest compiler_settings();

// One line of `carafe cache explain`:
//   constinit store::Counter stale{"Compiled methods", "not reused: a class that they inline has changed"};
class Counter {
 public:
  constexpr Counter(const char* subject, const char* outcome) : subject_(subject), outcome_(outcome) {}

  // The first few examples, such as a class's name, are shown with the count.
  void add(std::string_view example = {});

 private:
  friend struct Counters;

  const char* subject_;
  const char* outcome_;
  std::atomic<uint32_t> count_ = 0;
};

}  // namespace carafe::store
