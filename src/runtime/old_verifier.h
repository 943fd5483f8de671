// Verification by type inference (JVMS 4.10.2), for class files that have no stack maps. The JDK's libverify does the
// work, and reads the class through the functions of jdk/verifier_queries.cpp.
#pragma once

#include "runtime/thread.h"

namespace carafe {

Result<void> verify_by_type_inference(Thread& thread, Class& type);

}  // namespace carafe
