// Resolving a class's symbolic references (JVMS 5.4.3), lazily and with access checks. Nothing here initialises the
// class that it finds. Results and linkage errors are remembered, so asking again is cheap and gives the same answer.
#pragma once

#include "classfile/stack_effect.h"
#include "object/linked_call.h"
#include "object/value.h"
#include "runtime/thread.h"

namespace carafe {

Result<Class*> resolve_class(Thread& thread, Class& accessor, uint16_t index);

// For the field instruction `code` in `method`.
Result<Field*> resolve_field(Thread& thread, Method& method, uint16_t index, Bytecode code);

// For the invoke instruction at `bci`, of any of the five kinds.
Result<const LinkedCall*> resolve_call(Thread& thread, Method& method, uint32_t bci);

// A class, string, method type, method handle or dynamic constant, as a root that never changes. A dynamic constant of
// a primitive type is boxed.
Result<const Ref<Object>*> resolve_object_constant(Thread& thread, Class& accessor, uint16_t index);

// What `ldc` pushes for any loadable constant, whose type constant_type() gives.
Result<Value> resolve_constant(Thread& thread, Class& accessor, uint16_t index);

// For a caller that takes a step of a constant's resolution without making its object. An earlier failure of the
// constant is thrown again, and the step's becomes the constant's.
Result<void> resolve_partly(Thread& thread, Class& accessor, uint16_t index, FunctionRef<Result<void>()> step);
// Decides what a class constant means, without asking the loader.
void preset_class(Class& accessor, uint16_t index, Class& type);

// The same for the compiler: null unless resolution has happened, or would succeed now without loading a class or
// running Java code. The thread is running and may reach a safepoint, but nothing is thrown.
Class* resolve_class_quietly(Thread& thread, Class& accessor, uint16_t index);
Field* resolve_field_quietly(Thread& thread, Method& method, uint16_t index, Bytecode code);
const LinkedCall* resolve_call_quietly(Thread& thread, Method& method, uint32_t bci);
const Ref<Object>* resolve_object_constant_quietly(Thread& thread, Class& accessor, uint16_t index);

// As resolve_call_quietly(), but a call site that the VM links itself is linked now if nobody can tell. The caller is a
// Java thread that holds no lock of the VM's, since this may add a class.
const LinkedCall* resolve_call_ahead(Thread& thread, Method& method, uint32_t bci);

// The method that the call runs on a receiver of that class. It checks the receiver's bound, fills the dispatch table's
// slot, and reaches a safepoint only when it throws.
Result<Method*> select_method(Thread& thread, const LinkedCall& call, Class& receiver);
// Null where that would throw.
Method* select_method_quietly(Method& method, Class& receiver);

// The method of that name and descriptor that `type` declares or inherits, as resolution finds it. No access check.
Method* lookup_method(Class& type, std::string_view name, std::string_view descriptor);

}  // namespace carafe
