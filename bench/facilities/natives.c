// The native half of Natives.java.
#include <jni.h>

static jclass natives;
static jclass failure;
static jmethodID constructor;
static jmethodID next;
static jfieldID count;
static jfieldID held;

jint JNI_OnLoad(JavaVM* vm, void* unused) {
  JNIEnv* env;
  (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_10);
  natives = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "facilities/Natives"));
  failure = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "java/lang/IllegalStateException"));
  constructor = (*env)->GetMethodID(env, natives, "<init>", "()V");
  next = (*env)->GetMethodID(env, natives, "next", "(I)I");
  count = (*env)->GetFieldID(env, natives, "count", "I");
  held = (*env)->GetFieldID(env, natives, "held", "Ljava/lang/Object;");
  return JNI_VERSION_10;
}

jint Java_facilities_Natives_fields(JNIEnv* env, jobject self, jint times) {
  for (int i = 0; i < times; i++) {
    (*env)->SetIntField(env, self, count, (*env)->GetIntField(env, self, count) + 1);
    jobject value = (*env)->GetObjectField(env, self, held);
    (*env)->SetObjectField(env, self, held, value);
    (*env)->DeleteLocalRef(env, value);
  }
  return (*env)->GetIntField(env, self, count);
}

jint Java_facilities_Natives_calls(JNIEnv* env, jobject self, jint times) {
  jint last = 0;
  for (int i = 0; i < times && !(*env)->ExceptionCheck(env); i++) last = (*env)->CallIntMethod(env, self, next, 1);
  return last;
}

jint Java_facilities_Natives_objects(JNIEnv* env, jobject self, jint times) {
  (*env)->PushLocalFrame(env, times + 1);
  jobjectArray all = (*env)->NewObjectArray(env, times, natives, NULL);
  for (int i = 0; i < times; i++)
    (*env)->SetObjectArrayElement(env, all, i, (*env)->NewObject(env, natives, constructor));
  return (*env)->GetArrayLength(env, (*env)->PopLocalFrame(env, all));
}

jint Java_facilities_Natives_references(JNIEnv* env, jobject self, jint times) {
  jobject strong[times];
  jweak weak[times];
  jint same = 0;
  for (int i = 0; i < times; i++) {
    strong[i] = (*env)->NewGlobalRef(env, self);
    weak[i] = (*env)->NewWeakGlobalRef(env, self);
  }
  for (int i = 0; i < times; i++) {
    same += (*env)->IsSameObject(env, strong[i], weak[i]);
    (*env)->DeleteGlobalRef(env, strong[i]);
    (*env)->DeleteWeakGlobalRef(env, weak[i]);
  }
  return same;
}

jint Java_facilities_Natives_lookups(JNIEnv* env, jobject self, jint times) {
  jint found = 0;
  for (int i = 0; i < times; i++) {
    jclass type = (*env)->FindClass(env, "java/lang/String");
    found += (*env)->GetMethodID(env, type, "isBlank", "()Z") && (*env)->GetFieldID(env, natives, "count", "I");
    found += (*env)->IsInstanceOf(env, self, type);
    (*env)->DeleteLocalRef(env, type);
  }
  return found;
}

jint Java_facilities_Natives_monitors(JNIEnv* env, jobject self, jint times) {
  jint done = 0;
  for (int i = 0; i < times; i++) done += (*env)->MonitorEnter(env, self) == 0 && (*env)->MonitorExit(env, self) == 0;
  return done;
}

jint Java_facilities_Natives_exceptions(JNIEnv* env, jobject self, jint times) {
  jint thrown = 0;
  for (int i = 0; i < times; i++) {
    (*env)->ThrowNew(env, failure, "thrown");
    thrown += (*env)->ExceptionCheck(env);
    (*env)->ExceptionClear(env);
  }
  return thrown;
}

jint Java_facilities_Natives_elements(JNIEnv* env, jclass type, jintArray data) {
  jint* elements = (*env)->GetIntArrayElements(env, data, NULL);
  jint first = ++elements[0];
  (*env)->ReleaseIntArrayElements(env, data, elements, 0);
  return first;
}

jint Java_facilities_Natives_regions(JNIEnv* env, jclass type, jintArray data) {
  jint length = (*env)->GetArrayLength(env, data);
  jint elements[length];
  (*env)->GetIntArrayRegion(env, data, 0, length, elements);
  elements[0]++;
  (*env)->SetIntArrayRegion(env, data, 0, length, elements);
  return elements[0];
}

jint Java_facilities_Natives_criticals(JNIEnv* env, jclass type, jintArray data) {
  jint* elements = (*env)->GetPrimitiveArrayCritical(env, data, NULL);
  jint first = ++elements[0];
  (*env)->ReleasePrimitiveArrayCritical(env, data, elements, 0);
  return first;
}

jint Java_facilities_Natives_strings(JNIEnv* env, jclass type, jstring data) {
  const char* bytes = (*env)->GetStringUTFChars(env, data, NULL);
  jstring copy = (*env)->NewStringUTF(env, bytes);
  (*env)->ReleaseStringUTFChars(env, data, bytes);
  const jchar* chars = (*env)->GetStringChars(env, copy, NULL);
  jstring again = (*env)->NewString(env, chars, (*env)->GetStringLength(env, copy));
  (*env)->ReleaseStringChars(env, copy, chars);
  return (*env)->GetStringUTFLength(env, again);
}

jint Java_facilities_Natives_buffers(JNIEnv* env, jclass type, jobject data) {
  void* address = (*env)->GetDirectBufferAddress(env, data);
  jobject view = (*env)->NewDirectByteBuffer(env, address, (*env)->GetDirectBufferCapacity(env, data));
  return (jint)(*env)->GetDirectBufferCapacity(env, view);
}
