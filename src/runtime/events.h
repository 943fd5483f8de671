// What the runtime tells tools. `observer` is null until an agent asks for an environment, so an event costs one test.
//
// Each function is called on the thread concerned, which is running and holds no lock of the VM's. It may run Java code
// and reach a safepoint unless it says otherwise, and it leaves a pending exception as it is.
#pragma once

#include "base/function_ref.h"
#include "runtime/thread.h"

namespace carafe {

struct ClassDefinition;

enum class MonitorEvent : uint8_t {
  blocking,  // Another thread holds the monitor, and this one is about to sleep.
  entered,   // That sleep is over, and the monitor is in the lock stack.
  waiting,   // Object.wait() begins. The detail is its timeout.
  waited,    // It has the monitor again. The detail is whether it timed out.
};

class Observer {
 public:
  // `vm.phase` has just moved, up to `live`. `starting` is told before any bytecode has run.
  virtual void phase_reached(Thread& thread) = 0;
  // No more Java code will run after this.
  virtual void vm_ending(Thread& thread) = 0;

  // Calls `define` with the definition as the agents have rewritten it.
  virtual Result<Class*> rewrite_class(Thread& thread, Loader& loader, const ClassDefinition& definition,
                                       FunctionRef<Result<Class*>(const ClassDefinition&)> define) = 0;
  virtual void class_loaded(Thread& thread, Class& type) = 0;
  virtual void class_linked(Thread& thread, Class& type) = 0;

  // The name that a native method had before agents put their prefixes on it. Reaches no safepoint.
  virtual std::string_view unprefixed_name(const Method& method) = 0;
  // The code to bind the method to.
  virtual void* binding_native(Thread& thread, Method& method, void* code) = 0;
  // Null unless an agent's library has the function.
  virtual void* find_agent_function(const char* name) = 0;

  // Only for a thread that has an object. It is alive during both.
  virtual void thread_started(Thread& thread) = 0;
  virtual void thread_ending(Thread& thread) = 0;
  virtual void monitor_used(Thread& thread, Handle<Object> object, MonitorEvent event, int64_t detail = 0) = 0;

  // An OutOfMemoryError is about to be thrown for the Java heap or for classes.
  virtual void memory_exhausted(Thread& thread, std::string_view message) = 0;

  // In the pause. They reach no safepoint.
  virtual void collection_starting() = 0;
  virtual void collection_ended() = 0;

 protected:
  ~Observer() = default;
};

[[gnu::visibility("hidden")]] inline Observer* observer = nullptr;

}  // namespace carafe
