// Verification by type inference (JVMS 4.10.2), for class files that have no stack maps. The JDK's libverify does the
// work, and reads the class through the functions of jdk/verifier_queries.cpp.
#pragma once

#include <vector>

#include "runtime/thread.h"

namespace carafe {

// Adds to `loaded` each class that the library asked for, in order.
Result<void> verify_by_type_inference(Thread& thread, Class& type, std::vector<Class*>* loaded = nullptr);

// What JVM_FindClassFromClass has found.
void note_load_for_verifier(const Class* accessor, Class& loaded);

}  // namespace carafe
