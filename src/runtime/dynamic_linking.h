// The calls up into java.lang.invoke that link call sites and make constants (JVMS 5.4.3.5, 5.4.3.6). Nothing is
// cached.
#pragma once

#include <vector>

#include "object/linked_call.h"
#include "runtime/thread.h"

namespace carafe {

// The classes of a method's descriptor.
struct Signature {
  std::string_view descriptor;
  std::vector<Class*> parameters;
  Class* result;
};

// What a method handle constant names. It has a method or a field.
struct HandleTarget {
  ReferenceKind kind;
  Class* referenced;
  Method* method;
  Field* field;
};

// The steps of resolution that come before any call into java.lang.invoke. They load classes and check access.
Result<Class*> load_accessible_type(Thread& thread, Class& accessor, std::string_view descriptor);
Result<Signature> load_signature(Thread& thread, Class& accessor, std::string_view descriptor);
Result<HandleTarget> look_up_handle_target(Thread& thread, Class& accessor, uint16_t index);

Result<Ref<MethodType>> make_method_type(Thread& thread, Class& accessor, std::string_view descriptor);
Result<Ref<Object>> link_method_handle_constant(Thread& thread, Class& accessor, uint16_t index);
// A primitive comes boxed.
Result<Ref<Object>> link_dynamic_constant(Thread& thread, Class& accessor, uint16_t index);

// For the invokedynamic instruction at `bci`, whose constant has that index.
Result<LinkedCall> link_call_site(Thread& thread, Method& caller, uint32_t bci, uint16_t index);
// `declared` is signature-polymorphic, and `descriptor` is the call's.
Result<LinkedCall> link_polymorphic_call(Thread& thread, Class& accessor, Method& declared,
                                         std::string_view descriptor);

}  // namespace carafe
