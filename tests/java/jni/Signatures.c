// The native half of Signatures.java.
#include <jni.h>

jdouble Java_Signatures_many(JNIEnv* env, jclass type, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j,
                             jfloat f1, jdouble d1, jfloat f2, jdouble d2, jfloat f3, jdouble d3, jfloat f4, jdouble d4,
                             jfloat f5, jdouble d5, jintArray array, jbyte last) {
  jdouble values[] = {z,   b, c, s, i, j, f1, d1, f2, d2, f3, d3, f4, d4, f5, d5, (*env)->GetArrayLength(env, array),
                      last};
  jdouble sum = 0;
  for (int k = 0; k < sizeof values / sizeof *values; k++) sum += values[k] * (k + 1);
  return sum;
}

// The C calling convention leaves the upper bits of a narrow result undefined, so these fill them on purpose.
jint Java_Signatures_asBoolean(JNIEnv* env, jclass type, jint value) { return value; }
jint Java_Signatures_asByte(JNIEnv* env, jclass type, jint value) { return value; }
jint Java_Signatures_asChar(JNIEnv* env, jclass type, jint value) { return value; }
jint Java_Signatures_asShort(JNIEnv* env, jclass type, jint value) { return value; }

jfloat Java_Signatures_half(JNIEnv* env, jclass type, jfloat value) { return value / 2; }
jlong Java_Signatures_twice(JNIEnv* env, jclass type, jlong value) { return value * 2; }
jint Java_Signatures_overloaded___3I(JNIEnv* env, jclass type, jintArray array) { return 1; }
jint Java_Signatures_overloaded__Ljava_lang_String_2(JNIEnv* env, jclass type, jstring text) { return 2; }
jint Java_Signatures_under_1scor_000e9(JNIEnv* env, jclass type) { return 3; }

jobject Java_Signatures_choose(JNIEnv* env, jobject self, jobject first, jobject second, jint which) {
  return which == 0 ? first : which == 2 || second != NULL ? self : NULL;
}

jboolean Java_Signatures_holdsOwnLock(JNIEnv* env, jobject self, jboolean then_throw) {
  jclass thread = (*env)->FindClass(env, "java/lang/Thread");
  jmethodID holds_lock = (*env)->GetStaticMethodID(env, thread, "holdsLock", "(Ljava/lang/Object;)Z");
  jboolean held = (*env)->CallStaticBooleanMethod(env, thread, holds_lock, self);
  if (then_throw) (*env)->ThrowNew(env, (*env)->FindClass(env, "java/io/IOException"), "from C");
  return held;
}

static jint first_version(JNIEnv* env, jclass type) { return 1; }
static jint second_version(JNIEnv* env, jclass type) { return 2; }

static void bind(JNIEnv* env, jclass type, void* function) {
  (*env)->RegisterNatives(env, type, &(JNINativeMethod){"registered", "()I", function}, 1);
}

void Java_Signatures_rebind(JNIEnv* env, jclass type, jboolean again) {
  if (again) {
    bind(env, type, second_version);
  } else {
    (*env)->UnregisterNatives(env, type);
  }
}

jint JNI_OnLoad(JavaVM* vm, void* reserved) {
  JNIEnv* env;
  if ((*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_10) != JNI_OK) return JNI_ERR;
  bind(env, (*env)->FindClass(env, "Signatures"), first_version);
  return JNI_VERSION_10;
}
