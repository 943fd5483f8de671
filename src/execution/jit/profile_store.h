// Where the counters of compiler/profiles.h are kept: in the counter area below the card table.
// While the area is full, new sites share a row that nobody reads.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "compiler/profiles.h"
#include "object/object.h"

namespace carafe::jit {

inline int32_t& counter_at(int32_t offset) { return *reinterpret_cast<int32_t*>(heap_base + offset); }

// Any thread may call these, in any state.
int32_t allocate_counters(size_t count);
void free_counters(int32_t offset, size_t count);
compiler::ContextId context_of(compiler::ContextId caller, uint32_t bci, const Method& method);
int32_t counters_of(const compiler::ProfileSite& site);
compiler::Counts counts_at(const compiler::ProfileSite& site);

struct CountedContext {
  compiler::ContextId id;
  compiler::ContextId caller;
  uint32_t bci;
  const Method* method;
  const Method* root;
  std::vector<compiler::ProfileSite> sites;
};
// Each comes after its caller.
std::vector<CountedContext> contexts_under(FunctionRef<bool(const Method& root)> is_wanted);

// In a pause. Frees the counters of each context that has a method for which `is_gone` holds, or such a caller. A root
// is a method as it is compiled on its own.
void forget_profiles(FunctionRef<bool(const Method& method, bool is_root)> is_gone);
// In a pause. Unloaded classes make room in the counters of Counted::classes.
void forget_counts_of_unloaded_classes();

namespace functions {
// The leaf with which compiled code updates the counters of Counted::classes.
void count_class(int64_t counters, Ref<Object> object);
}  // namespace functions

}  // namespace carafe::jit
