// Links the call sites of the bootstrap methods that compilers use, without running java.lang.invoke.
//
// A site becomes a static call into a class that the VM writes. A program sees what the bootstrap method would have
// shown it, and its loaders get the same requests in the same order. A site that is unusual or invalid is declined,
// having done only what the bootstrap repeats unseen, so the errors are the class library's own.
#pragma once

#include "object/linked_call.h"
#include "runtime/thread.h"

namespace carafe::call_sites {

// Empty if the site is declined.
using Linkage = Result<std::optional<LinkedCall>>;

// For the invokedynamic instruction at `bci`, whose constant has that index. A quiet thread links the site only if
// that runs no Java code and nothing watches the loading of classes.
Linkage link_known_site(Thread& thread, Method& caller, uint32_t bci, uint16_t index);

}  // namespace carafe::call_sites
