#include <jni.h>

JNIEXPORT jboolean JNICALL Java_NewerJni_isVirtual(JNIEnv* env, jclass holder, jobject thread) {
  return (*env)->IsVirtualThread(env, thread);
}

JNIEXPORT jlong JNICALL Java_NewerJni_encodedLength(JNIEnv* env, jclass holder, jstring text) {
  return (*env)->GetStringUTFLengthAsLong(env, text);
}
