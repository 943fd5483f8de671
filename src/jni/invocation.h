// The JavaVM through which native threads attach to the VM, leave it, and end it.
#pragma once

#include <jni.h>

namespace carafe {

JavaVM* java_vm();

// What GetEnv calls for a version of JVMTI. Start-up sets it.
inline jint (*tool_environment_maker)(void** result, jint version) = nullptr;

// JVMTI's RunAgentThread started it.
inline thread_local bool is_agent_thread = false;

bool is_supported_jni_version(jint version);

}  // namespace carafe
