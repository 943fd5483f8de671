// jdk.internal.vm.vector.VectorSupport. Its other methods have Java code, and intrinsics in the compiler.
#include "compiler/vector_widths.h"
#include "jni/entry.h"

namespace carafe {
namespace {

// Without vectors, the class library takes its smallest shape as the preferred one.
jint max_lane_count(Thread&, Class& type) {
  const int bytes = compiler::widest_vector_value();
  const int size = type.is_primitive() ? size_of(type.element_type) : 0;
  return bytes == 0 || size == 0 ? -1 : bytes / size;
}

}  // namespace

// Nothing needs registering, as the other natives are found by their names.
CARAFE_EXPORT jint Java_jdk_internal_vm_vector_VectorSupport_registerNatives(JNIEnv*, jclass) { return JNI_OK; }

CARAFE_EXPORT jint Java_jdk_internal_vm_vector_VectorSupport_getMaxLaneCount(JNIEnv* env, jclass, jclass element) {
  return enter<max_lane_count>(env, element);
}

// The class library looks up a math routine for each shape by these, and fails if they do not fit the widest. Its Java
// code runs all the same.
CARAFE_EXPORT jstring Java_jdk_internal_vm_vector_VectorSupport_getCPUFeatures(JNIEnv* env, jclass) {
  return env->NewStringUTF(compiler::widest_vector_value() >= 32 ? "avx avx2" : "");
}

}  // namespace carafe
