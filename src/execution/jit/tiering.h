// When methods are compiled, and when their code is given up. This is all that the engine sees of the JIT.
#pragma once

#include "execution/compiled/code_cache.h"

namespace carafe::jit {

// The method's `calls_left` has run out, and is reset here. May reach a safepoint.
void on_hot_method(Thread& thread, Method& method);
// The same for `loops_left`, at a loop's header with an empty stack, in a frame that holds `lock_count` monitors.
// Gives code that can take over the frame, if there is any.
InstalledCode* on_hot_loop(Thread& thread, Method& method, uint32_t bci, uint32_t lock_count);

// These two need a stopped world.
// Retires and invalidates the code that is chosen.
void discard_code(FunctionRef<bool(InstalledCode&)> is_chosen, std::string_view why);
// For a method that is about to get other bytecode and a new MethodState, while the compilers are paused.
void forget_record(Method& method);

// As in Engine.
void visit_code_roots(RootVisitor& visitor);
void class_added(Thread& thread, Class& type);
void classes_unloaded();
void call_site_changed(Thread& thread, Handle<CallSite> site);
Result<void> start(Thread& thread);
void stop();
Engine::Statistics statistics();

}  // namespace carafe::jit
