// The native half of the kernel `jni`: a leaf function, and one that reads an array and calls back.
#include <jni.h>

jint Java_kernels_Platform_mix(JNIEnv* env, jclass type, jint a, jlong b, jdouble c) { return (a ^ b) % 1000 * c; }

jlong Java_kernels_Platform_addSlice(JNIEnv* env, jobject self, jbyteArray data, jint start) {
  static jmethodID add;
  if (add == NULL) add = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, self), "add", "(J)J");
  jbyte slice[16];
  (*env)->GetByteArrayRegion(env, data, start, sizeof slice, slice);
  return (*env)->CallLongMethod(env, self, add, (jlong)slice[0] + slice[15]);
}
