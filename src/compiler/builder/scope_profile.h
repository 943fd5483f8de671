// The profile of one activation that is being parsed: the counters that its code updates, and the counts that guide it.
#pragma once

#include "compiler/builder/graph_builder.h"
#include "compiler/ir/emitter.h"

namespace carafe::compiler {

// Adds to the counter at that offset from heap_base, and gives its new value.
Node* add_to_counter(Emitter& emit, int32_t offset, int32_t amount);

// In a tier without profiles it counts nothing, and all its counts are zero.
class ScopeProfile {
 public:
  // `frequency` is how often the method is entered for each run of the whole code, or zero if that is unknown.
  ScopeProfile(Emitter& emit, const CompileTask& task, MethodId method, const ScopeProfile* caller, uint32_t bci,
               float frequency);

  void count(uint32_t bci, Counted what, size_t counter = 0) const;
  void count_class(uint32_t bci, Node* object) const;

  // In tier 3: how often it has run by now.
  Node* runs_of_branch(uint32_t bci) const;
  Counts counts_at(uint32_t bci, Counted what) const;
  // Of a call, in the same terms as the constructor's.
  float frequency_at(uint32_t bci) const;
  float frequency() const { return frequency_; }
  bool has_counts() const { return entries_ != 0; }
  // Whether the counts were taken in this very context, and not borrowed from a wider one.
  bool has_own_counts() const { return has_counts() && source_ == own_; }

 private:
  Emitter& emit_;
  const CompileTask& task_;
  ContextId own_ = ContextId::none;
  ContextId source_ = ContextId::none;
  uint32_t entries_ = 0;
  float frequency_;
};

}  // namespace carafe::compiler
