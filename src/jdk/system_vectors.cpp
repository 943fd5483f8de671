// jdk.internal.vm.vector.VectorSupport. No compiler here has vector intrinsics, so the Vector API runs its Java code.
#include "jni/entry.h"

namespace carafe {

// Nothing needs registering, as the other natives are found by their names.
CARAFE_EXPORT jint Java_jdk_internal_vm_vector_VectorSupport_registerNatives(JNIEnv*, jclass) { return JNI_OK; }

// The class library then takes its smallest shape as the preferred one.
CARAFE_EXPORT jint Java_jdk_internal_vm_vector_VectorSupport_getMaxLaneCount(JNIEnv*, jclass, jclass) { return -1; }

// The class library would choose its vector math routines by these.
CARAFE_EXPORT jstring Java_jdk_internal_vm_vector_VectorSupport_getCPUFeatures(JNIEnv* env, jclass) {
  return env->NewStringUTF("");
}

}  // namespace carafe
