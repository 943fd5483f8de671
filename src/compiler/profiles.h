// The counters of the profiling tiers. They are kept for each context, which is a method as reached through one chain
// of inlined calls, so that code which many callers share has a clean profile for each of them.
#pragma once

#include <array>
#include <optional>

#include "compiler/ids.h"

namespace carafe::compiler {

enum class ContextId : uint32_t { none };

// What a site counts, and so what its counters are.
enum class Counted : uint8_t {
  entries,      // One, of the method's calls.
  calls,        // One.
  switch_edge,  // One. The bci is the target's.
  branch,       // Not taken, then taken.
  classes,      // All objects, nulls too; then for each of the first classes that were seen its index and its count.
};

inline constexpr size_t counted_classes = 3;
using Counts = std::array<uint32_t, 1 + (2 * counted_classes)>;

constexpr size_t counter_count(Counted what) {
  return what == Counted::classes ? Counts().size() : what == Counted::branch ? 2 : 1;
}

struct ProfileSite {
  ContextId context;
  uint32_t bci;
  Counted what;
};

// Counters are 32 bits wide and lie at an offset from heap_base. Threads update them without a lock.
class Profiles {
 public:
  // With no caller, the method as it is compiled on its own.
  virtual ContextId context_of(ContextId caller, uint32_t bci, MethodId method) = 0;
  // The same each time that it is asked for.
  virtual int32_t counters_of(const ProfileSite& site) = 0;
  // All zero if there are none.
  virtual Counts counts_at(const ProfileSite& site) = 0;
  // Nothing if the class has gone.
  virtual ClassId class_with_index(uint32_t index) = 0;

 protected:
  ~Profiles() = default;
};

}  // namespace carafe::compiler
