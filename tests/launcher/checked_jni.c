// Each mistake that -Xcheck:jni must find, chosen by its name.
#include <jni.h>
#include <pthread.h>
#include <string.h>

#define CALL(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define MISTAKE(name) if (strcmp(which, name) == 0)

static jobject kept;

static void* use_foreign_env(void* foreign) {
  JNIEnv* env = foreign;
  CALL(GetVersion);
  return NULL;
}

static void misuse_references(JNIEnv* env, const char* which, jobject self) {
  jobject local = CALL(NewLocalRef, self);
  MISTAKE("stale") {
    if (kept) CALL(GetObjectClass, kept);
    for (int i = 0; i < 10; i++) kept = CALL(NewLocalRef, self);
  }
  MISTAKE("deleted") {
    jobject global = CALL(NewGlobalRef, self);
    CALL(DeleteGlobalRef, global);
    CALL(GetObjectClass, global);
  }
  MISTAKE("not global") CALL(DeleteGlobalRef, local);
  MISTAKE("not local") CALL(DeleteLocalRef, CALL(NewGlobalRef, self));
  MISTAKE("null class") CALL(GetMethodID, NULL, "run", "()V");
  MISTAKE("not a class") CALL(GetMethodID, self, "run", "()V");
  MISTAKE("not a string") CALL(GetStringLength, self);
  MISTAKE("not a throwable") CALL(ThrowNew, CALL(GetObjectClass, self), "");
  MISTAKE("thread") {
    pthread_t other;
    pthread_create(&other, NULL, use_foreign_env, env);
    pthread_join(other, NULL);
  }
}

static void misuse_members(JNIEnv* env, const char* which, jobject self) {
  jclass type = CALL(GetObjectClass, self);
  jfieldID number = CALL(GetFieldID, type, "number", "I");
  jfieldID shared = CALL(GetStaticFieldID, type, "shared", "I");
  jmethodID take = CALL(GetMethodID, type, "take", "(DLjava/lang/Object;)V");
  MISTAKE("field type") CALL(GetLongField, self, number);
  MISTAKE("static field") CALL(GetIntField, self, shared);
  MISTAKE("instance field") CALL(GetStaticIntField, type, number);
  MISTAKE("null object") CALL(GetIntField, NULL, number);
  MISTAKE("receiver") CALL(CallVoidMethod, type, take, 1.0, self);
  MISTAKE("no method") CALL(CallVoidMethod, self, NULL, 1.0, self);
  MISTAKE("argument") CALL(CallVoidMethod, self, take, 1.0, (jobject)64);
  MISTAKE("pending") {
    CALL(ThrowNew, CALL(FindClass, "java/lang/Error"), "");
    CALL(GetIntField, self, number);
    CALL(ExceptionClear);
  }
  MISTAKE("unchecked") {
    CALL(CallVoidMethod, self, take, 1.0, self);
    CALL(GetIntField, self, number);
  }
}

static void misuse_arrays(JNIEnv* env, const char* which, jobject self) {
  jintArray ints = CALL(NewIntArray, 4);
  jint elsewhere[64] = {0};
  MISTAKE("not an array") CALL(GetArrayLength, self);
  MISTAKE("element type") CALL(GetByteArrayElements, ints, NULL);
  MISTAKE("foreign memory") CALL(ReleaseIntArrayElements, ints, elsewhere + 32, 0);
  MISTAKE("overrun") {
    jint* elements = CALL(GetIntArrayElements, ints, NULL);
    elements[4] = 1;
    CALL(ReleaseIntArrayElements, ints, elements, 0);
  }
  MISTAKE("critical") {
    void* elements = CALL(GetPrimitiveArrayCritical, ints, NULL);
    CALL(GetArrayLength, ints);
    CALL(ReleasePrimitiveArrayCritical, ints, elements, 0);
  }
}

// A native method may leave an exception to its caller without asking for it.
JNIEXPORT void Java_Careless_err(JNIEnv* env, jobject self, jstring name) {
  char which[32] = {0};
  CALL(GetStringUTFRegion, name, 0, CALL(GetStringLength, name), which);
  misuse_references(env, which, self);
  misuse_members(env, which, self);
  misuse_arrays(env, which, self);
  CALL(CallIntMethod, self, CALL(GetMethodID, CALL(GetObjectClass, self), "hashCode", "()I"));
}
