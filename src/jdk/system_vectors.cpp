// jdk.internal.vm.vector.VectorSupport. No compiler here has vector intrinsics, so the Vector API runs its Java code.
#include "jni/entry.h"

namespace carafe {

// Nothing needs registering, as the one other native is found by its name.
CARAFE_EXPORT jint Java_jdk_internal_vm_vector_VectorSupport_registerNatives(JNIEnv*, jclass) { return JNI_OK; }

// The class library then takes its smallest shape as the preferred one.
CARAFE_EXPORT jint Java_jdk_internal_vm_vector_VectorSupport_getMaxLaneCount(JNIEnv*, jclass, jclass) { return -1; }

}  // namespace carafe
