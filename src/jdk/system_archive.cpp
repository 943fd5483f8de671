// The class library's questions about HotSpot's class data archive. Carafe has none, and is never making one.
#include "jni/entry.h"

namespace carafe {
namespace {

Result<void> refuse(Thread& thread) {
  return thread.raise<UnsupportedOperationException>("Carafe has no class data archive");
}

}  // namespace

CARAFE_EXPORT jboolean JVM_IsSharingEnabled(JNIEnv*) { return JNI_FALSE; }
CARAFE_EXPORT jboolean JVM_IsCDSDumpingEnabled(JNIEnv*) { return JNI_FALSE; }
CARAFE_EXPORT jboolean JVM_IsDumpingClassList(JNIEnv*) { return JNI_FALSE; }
// Since release 25 one word holds these three answers.
CARAFE_EXPORT jint JVM_GetCDSConfigStatus() {
  constexpr jint dumping = 1 << 0, using_archive = 1 << 4;
  return (JVM_IsCDSDumpingEnabled(nullptr) ? dumping : 0) | (JVM_IsSharingEnabled(nullptr) ? using_archive : 0);
}
// No class's statics are in place before it is initialised.
CARAFE_EXPORT jboolean JVM_NeedsClassInitBarrierForCDS(JNIEnv*, jclass) { return JNI_FALSE; }
// Zero lets the immutable collections choose their own salt.
CARAFE_EXPORT jlong JVM_GetRandomSeedForDumping() { return 0; }
// The class finds its archived fields null, and computes them.
CARAFE_EXPORT void JVM_InitializeFromArchive(JNIEnv*, jclass) {}

// The answers above keep the class library from calling these.
CARAFE_EXPORT void JVM_DefineArchivedModules(JNIEnv* env, jobject, jobject) { enter<refuse>(env); }
CARAFE_EXPORT void JVM_LogLambdaFormInvoker(JNIEnv* env, jstring) { enter<refuse>(env); }
CARAFE_EXPORT void JVM_DumpClassListToFile(JNIEnv* env, jstring) { enter<refuse>(env); }
CARAFE_EXPORT void JVM_DumpDynamicArchive(JNIEnv* env, jstring) { enter<refuse>(env); }

CARAFE_EXPORT void JVM_RegisterLambdaProxyClassForArchiving(JNIEnv* env, jclass, jstring, jobject, jobject, jobject,
                                                            jobject, jclass) {
  enter<refuse>(env);
}

CARAFE_EXPORT jclass JVM_LookupLambdaProxyClassFromArchive(JNIEnv*, jclass, jstring, jobject, jobject, jobject,
                                                           jobject) {
  return nullptr;
}

}  // namespace carafe
