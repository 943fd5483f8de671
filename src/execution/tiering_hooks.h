// The tiering policy of a VM without a compiler: hot code stays in the interpreter.
#pragma once

#include "execution/method_state.h"
#include "runtime/engine.h"

namespace carafe::jit {

inline void on_hot_method(Thread&, Method& method) { state_of(method).calls_left = INT32_MAX; }
inline InstalledCode* on_hot_loop(Thread&, Method& method, uint32_t, uint32_t) {
  state_of(method).loops_left = INT32_MAX;
  return nullptr;
}
inline void visit_code_roots(RootVisitor&) {}
inline void class_added(Thread&, Class&) {}
inline void call_site_changed(Thread&, Handle<CallSite>) {}
inline Result<void> start(Thread&) { return {}; }
inline void stop() {}

}  // namespace carafe::jit
