// Where the counters of compiler/profiles.h are kept: in the counter area below the card table. They are never freed.
// Once the area is full, new sites share a row that nobody reads.
#pragma once

#include "compiler/profiles.h"
#include "object/object.h"

namespace carafe::jit {

inline int32_t& counter_at(int32_t offset) { return *reinterpret_cast<int32_t*>(heap_base + offset); }

// Any thread may call these, in any state.
int32_t allocate_counters(size_t count);
compiler::ContextId context_of(compiler::ContextId caller, uint32_t bci, const Method& method);
int32_t counters_of(const compiler::ProfileSite& site);
compiler::Counts counts_at(const compiler::ProfileSite& site);

namespace functions {
// The leaf with which compiled code updates the counters of Counted::classes.
void count_class(int64_t counters, Ref<Object> object);
}  // namespace functions

}  // namespace carafe::jit
