// The methods that a run was still profiling when it ended, with what it takes to optimise them in a VM that does not
// run the program; see rehearsal.h. All of it is a hint, since a later run checks the code as it does any other.
#pragma once

#include <vector>

#include "compiler/ir/operations.h"
#include "runtime/thread.h"
#include "warm/store/folder.h"

namespace carafe::warm {

struct Unfinished {
  struct MethodName {
    uint64_t holder;  // As content_key_of() gives it.
    uint64_t position;
  };
  struct Entry {
    MethodName method;
    int32_t osr_bci;
    uint32_t lock_count;
    Digest key;  // Of its code and its profile.
  };
  struct Trap {
    MethodName method;
    uint32_t bci;
    uint32_t reason;
  };
  struct LoadedClass {
    uint64_t name_key;
    uint32_t version;  // See version_of().
    uint32_t is_initialized;
  };

  static Digest key_for(store::ProgramId program);
  // No record gives no entries.
  static Unfinished read(Bytes record);
  std::vector<uint8_t> write() const;
  // Tells classes of one name apart.
  static uint32_t version_of(Class& type);

  uint64_t reference_size = 0;
  std::span<const Entry> entries;
  std::span<const Trap> traps;
  std::span<const LoadedClass> classes;
  // Lines that each number a code source, as "=URL", or name a class in one, as "2 a/B". Number 0 is the JDK.
  std::span<const char> sources;
};

// As the VM ends. Stores that record, and the counts that no compilation has read yet.
void store_unfinished(Thread& thread);

}  // namespace carafe::warm
