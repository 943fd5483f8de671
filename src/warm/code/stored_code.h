// A compiled method as a record of the store: a head, and then arrays that are used where they lie.
#pragma once

#include "warm/code/journal.h"

namespace carafe::warm {

struct StoredCode {
  struct Head {
    uint32_t cpu_features;  // Those that the code may use.
    uint32_t frame_size;
    uint32_t gate_count;
    compiler::Tier tier;
    bool expects_exceptions;
    bool withholds_constants;
    uint8_t debugging;  // As debugging_settings() gave them.
  };

  // The bytes are 8-aligned, and outlive the result.
  static StoredCode read(Bytes record);
  std::vector<uint8_t> write() const;

  Head head;
  std::span<const Step> steps;
  std::span<const GateRow> gates;
  std::span<const ClassRow> classes;
  std::span<const MethodRow> methods;  // The second is the one that was compiled.
  std::span<const FieldRow> fields;
  std::span<const ObjectRow> objects;
  CodeView code;
};

// What the compiler does for a debugger, which may change during a run.
uint8_t debugging_settings(int32_t osr_bci);

// The key of the code or the profile for a method's start, or for one of its loops.
Digest key_of(const Method& method, int32_t osr_bci, uint32_t lock_count);
inline Digest key_of(const jit::Entry& entry) { return key_of(entry.record.method, entry.osr_bci, entry.lock_count); }

}  // namespace carafe::warm
