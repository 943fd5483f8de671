// What the JIT needs of whoever keeps compiled code between runs.
#pragma once

#include <memory>

#include "execution/jit/records.h"

namespace carafe::jit {

class RuntimeQuery;

class CodeMemory {
 public:
  enum class Verdict : uint8_t { installed, waiting, stale };

  // Empty if no earlier run has left code for that entry.
  virtual Bytes find(Method& method, int32_t osr_bci, uint32_t lock_count) = 0;
  // Installs and adopts the entry's `stored` code, unless it would get no further than last time. The entry's status is
  // `compiling`. May reach a safepoint.
  virtual Verdict recall(Thread& thread, Entry& entry) = 0;
  // One that remembers the code, if that is worth it.
  virtual std::unique_ptr<RuntimeQuery> make_query(Thread& thread, Entry& entry) = 0;
  // Gives the keys by which stored code may depend on the class's absence. Needs hierarchy_mutex().
  virtual void class_added(Class& type, FunctionRef<void(uint64_t)> visit) = 0;
  // Other threads still run.
  virtual void vm_ends(Thread& thread) = 0;

 protected:
  ~CodeMemory() = default;
};

// Null if nothing is kept. It is set before any method runs.
inline CodeMemory* code_memory = nullptr;

}  // namespace carafe::jit
