// The native methods that are a piece of machine code each, which takes its arguments by the compiled convention.
#pragma once

#include "object/member.h"

namespace carafe {

using NativeStub = const void* (*)(Method & method);

// What generates the method's stub. Null for most methods.
NativeStub find_native_stub(const Method& method);

}  // namespace carafe
