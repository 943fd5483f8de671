// Calls within java.lang.invoke that the VM answers in place of the class library.
#pragma once

#include "object/linked_call.h"
#include "runtime/thread.h"

namespace carafe::call_sites {

// For a method that takes and returns only references. `code` is a static native method's, and gets the receiver, if
// there is one, as its first argument. It may call the method itself.
struct StandIn {
  std::string_view holder;
  std::string_view name;
  void* code;
};

// Before any Java code runs. They last for good.
void offer_stand_ins(std::span<const StandIn> stand_ins);

// The call, or that of its method's stand-in.
Result<LinkedCall> with_stand_in(Thread& thread, const LinkedCall& call);

}  // namespace carafe::call_sites
