// What the execution layer tells a recording, by the rules of runtime/witness.h.
#pragma once

#include "compiler/explanation.h"
#include "execution/compiled/code_cache.h"

namespace carafe {

class CodeWitness {
 public:
  // Around each attempt to compile. The thread is safe.
  virtual void compilation_starting() = 0;
  virtual void compilation_ended() = 0;
  // No call enters the code yet. The explanation may be taken, and is null for stored code, or if the
  // compilation began before the recording.
  virtual void code_installed(InstalledCode& code, int tier, bool is_stored, compiler::Explanation* explanation) = 0;
  virtual void deoptimizing(const InstalledCode& code, const JavaFrame& innermost, std::string_view reason) = 0;
  // In a pause: condemned code is about to be freed, and after it the classes that are unloaded.
  virtual void code_being_freed() = 0;

 protected:
  ~CodeWitness() = default;
};

[[gnu::visibility("hidden")]] inline CodeWitness* code_witness = nullptr;

}  // namespace carafe
