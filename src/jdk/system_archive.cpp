// The class library's questions about HotSpot's class data archive. Only its archived objects have a counterpart, in
// the JDK image.
#include "base/flags.h"
#include "jni/entry.h"
#include "warm/image/image.h"

namespace carafe {
namespace {

Result<void> refuse(Thread& thread) {
  return thread.raise<UnsupportedOperationException>("Carafe has no class data archive");
}

Result<void> initialize_from_archive(Thread& thread, Handle<ClassMirror> mirror) {
  return image::hand_over_archived_objects(thread, *mirror->mirrored);
}

}  // namespace

CARAFE_EXPORT jboolean JVM_IsSharingEnabled(JNIEnv*) { return JNI_FALSE; }
CARAFE_EXPORT jboolean JVM_IsCDSDumpingEnabled(JNIEnv*) { return JNI_FALSE; }
CARAFE_EXPORT jboolean JVM_IsDumpingClassList(JNIEnv*) { return JNI_FALSE; }
// Since release 25 one word holds these three answers.
CARAFE_EXPORT jint JVM_GetCDSConfigStatus() { return 0; }
// No class's statics are in place before it is initialised.
CARAFE_EXPORT jboolean JVM_NeedsClassInitBarrierForCDS(JNIEnv*, jclass) { return JNI_FALSE; }
// Zero lets the immutable collections choose their own salt, which decides only the order of iteration.
CARAFE_EXPORT jlong JVM_GetRandomSeedForDumping() { return flags.make_jdk_image ? 1 : 0; }
CARAFE_EXPORT void JVM_InitializeFromArchive(JNIEnv* env, jclass type) { enter<initialize_from_archive>(env, type); }
// The image's modules are defined from the start.
CARAFE_EXPORT void JVM_DefineArchivedModules(JNIEnv*, jobject, jobject) {}

// The answers above keep the class library from calling these.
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
