// The calls up into java.lang.invoke that link call sites and make constants (JVMS 5.4.3.5, 5.4.3.6). Nothing is
// cached.
#pragma once

#include "object/linked_call.h"
#include "runtime/thread.h"

namespace carafe {

Result<Ref<MethodType>> make_method_type(Thread& thread, Class& accessor, std::string_view descriptor);
Result<Ref<Object>> link_method_handle_constant(Thread& thread, Class& accessor, uint16_t index);
// A primitive comes boxed.
Result<Ref<Object>> link_dynamic_constant(Thread& thread, Class& accessor, uint16_t index);

Result<LinkedCall> link_call_site(Thread& thread, Class& accessor, uint16_t index);
// `declared` is signature-polymorphic, and `descriptor` is the call's.
Result<LinkedCall> link_polymorphic_call(Thread& thread, Class& accessor, Method& declared,
                                         std::string_view descriptor);

}  // namespace carafe
