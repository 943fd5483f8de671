// The JavaVM through which native threads attach to the VM, leave it, and end it.
#pragma once

#include <jni.h>

namespace carafe {

JavaVM* java_vm();

bool is_supported_jni_version(jint version);

}  // namespace carafe
