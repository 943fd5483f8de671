// The native half of Objects.java.
#include <pthread.h>
#include <string.h>

#include "support/report.h"

static void classes(JNIEnv* env, jclass own, jbyteArray file, jobject loader) {
  jclass list = JNI(FindClass, "java/util/List"), array_list = JNI(FindClass, "java/util/ArrayList");
  SHOW_NUMBER(JNI(GetVersion));
  SHOW_OBJECT(JNI(FindClass, "[[LObjects;"));
  SHOW_THROWN(JNI(FindClass, "java.lang.String"));
  SHOW_OBJECT(JNI(GetSuperclass, array_list));
  SHOW_OBJECT(JNI(GetSuperclass, list));
  SHOW_OBJECT(JNI(GetModule, list));
  SHOW_NUMBER(JNI(IsAssignableFrom, array_list, list) * 2 + JNI(IsAssignableFrom, list, array_list));
  SHOW_NUMBER(JNI(IsInstanceOf, NULL, list) * 2 + JNI(IsInstanceOf, own, list));
  SHOW_THROWN(JNI(GetMethodID, own, "fromThread", "()V"));
  SHOW_THROWN(JNI(GetStaticFieldID, own, "field", "Ljava/lang/Object;"));
  SHOW_THROWN(JNI(RegisterNatives, own, &(JNINativeMethod){"down", "(I)I", classes}, 1));
  jmethodID stream = JNI(GetMethodID, array_list, "stream", "()Ljava/util/stream/Stream;");
  SHOW_OBJECT(JNI(ToReflectedMethod, array_list, stream, JNI_FALSE));
  jbyte* bytes = JNI(GetByteArrayElements, file, NULL);
  SHOW_OBJECT(JNI(DefineClass, "Objects$Defined", loader, bytes, JNI(GetArrayLength, file)));
  SHOW_THROWN(JNI(DefineClass, NULL, loader, bytes, 20));
  JNI(ReleaseByteArrayElements, file, bytes, 0);
}

static void objects(JNIEnv* env, jclass own) {
  jstring text = JNI(NewStringUTF, "made ");
  jmethodID constructor = JNI(GetMethodID, own, "<init>", "(ILjava/lang/String;)V");
  jfieldID field = JNI(GetFieldID, own, "field", "Ljava/lang/Object;");
  jfieldID shared = JNI(GetStaticFieldID, own, "shared", "Ljava/lang/Object;");
  SHOW_OBJECT(JNI(GetObjectField, JNI(NewObject, own, constructor, 1, text), field));
  SHOW_THROWN(JNI(NewObjectA, own, constructor, (jvalue[]){{.i = 0}, {.l = text}}));
  SHOW_THROWN(JNI(AllocObject, JNI(FindClass, "java/lang/Number")));
  jobject raw = JNI(AllocObject, own);
  SHOW_OBJECT(JNI(GetObjectField, raw, field));
  JNI(CallNonvirtualVoidMethod, raw, own, JNI(FromReflectedMethod, JNI(ToReflectedMethod, own, constructor, 0)), -1,
      text);
  JNI(SetStaticObjectField, own, shared, JNI(GetObjectField, raw, field));
  JNI(SetObjectField, raw, JNI(FromReflectedField, JNI(ToReflectedField, own, field, 0)), own);
  SHOW_OBJECT(JNI(GetStaticObjectField, own, shared));
  SHOW_OBJECT(JNI(GetObjectField, raw, field));
  jobjectArray array = JNI(NewObjectArray, 2, JNI(GetObjectClass, text), text);
  SHOW_OBJECT(JNI(GetObjectArrayElement, array, 1));
  SHOW_THROWN(JNI(GetObjectArrayElement, array, 2));
  SHOW_THROWN(JNI(SetObjectArrayElement, array, 0, raw));
  SHOW_NUMBER(JNI(MonitorEnter, raw) + JNI(MonitorEnter, raw) + JNI(MonitorExit, raw) + JNI(MonitorExit, raw));
  SHOW_THROWN(JNI(MonitorExit, raw));
}

static void strings_and_buffers(JNIEnv* env) {
  jstring text = JNI(NewString, (jchar[]){'a', 0, 0xe9, 0x4e16, 0xd83c, 0xdf77}, 6);
  SHOW_OBJECT(text);
  SHOW_NUMBER(JNI(GetStringLength, text) * 100 + JNI(GetStringUTFLength, text));
  char bytes[16] = "";
  JNI(GetStringUTFRegion, text, 1, 2, bytes);
  jstring narrow = JNI(NewStringUTF, bytes);
  jchar units[2];
  JNI(GetStringRegion, narrow, 0, 2, units);
  SHOW_NUMBER(strlen(bytes) * 1000 + units[0] + units[1]);
  SHOW_THROWN(JNI(GetStringRegion, narrow, 1, 2, units));
  const jchar* chars = JNI(GetStringChars, narrow, NULL);
  const jchar* pinned = JNI(GetStringCritical, text, NULL);
  SHOW_NUMBER(chars[1] + pinned[3]);
  JNI(ReleaseStringCritical, text, pinned);
  JNI(ReleaseStringChars, narrow, chars);
  jobject buffer = JNI(NewDirectByteBuffer, bytes, sizeof bytes);
  SHOW_OBJECT(buffer);
  SHOW_NUMBER(JNI(GetDirectBufferAddress, buffer) == bytes && JNI(GetDirectBufferAddress, text) == NULL);
  SHOW_NUMBER(JNI(GetDirectBufferCapacity, buffer) * JNI(GetDirectBufferCapacity, text));
}

static void references(JNIEnv* env) {
  JNI(PushLocalFrame, 4);
  jobject global = JNI(NewGlobalRef, JNI(NewStringUTF, "global"));
  jweak kept = JNI(NewWeakGlobalRef, global), lost = JNI(NewWeakGlobalRef, JNI(NewStringUTF, "lost"));
  jobject local = JNI(PopLocalFrame, JNI(NewStringUTF, "local"));
  SHOW_NUMBER(JNI(EnsureLocalCapacity, 3000));
  jobject many[3000];
  for (int i = 0; i < 3000; i++) many[i] = JNI(NewIntArray, i % 10);
  collect_garbage(env);
  int lengths = 0;
  for (int i = 0; i < 3000; i++) lengths += JNI(GetArrayLength, many[i]);
  SHOW_NUMBER(lengths);
  SHOW_OBJECT(local);
  SHOW_OBJECT(JNI(NewLocalRef, kept));
  SHOW_NUMBER(JNI(IsSameObject, lost, NULL) && JNI(NewLocalRef, lost) == NULL);
  SHOW_NUMBER(JNI(GetObjectRefType, local) * 100 + JNI(GetObjectRefType, global) * 10 + JNI(GetObjectRefType, kept));
  JNI(DeleteGlobalRef, global);
  JNI(DeleteWeakGlobalRef, lost);
}

static void exceptions(JNIEnv* env) {
  JNI(ThrowNew, JNI(FindClass, "java/lang/IllegalStateException"), "from C");
  jthrowable thrown = JNI(ExceptionOccurred);
  SHOW_NUMBER(JNI(ExceptionCheck));
  JNI(ExceptionDescribe);
  SHOW_NUMBER(JNI(ExceptionCheck));
  SHOW_THROWN(JNI(Throw, thrown));
}

static void* visit(void* argument) {
  JavaVM* vm = argument;
  JNIEnv* env;
  for (int daemon = 0; daemon < 2; daemon++) {
    SHOW_NUMBER((*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_10));
    JavaVMAttachArgs options = {JNI_VERSION_10, "visitor", NULL};
    (daemon ? (*vm)->AttachCurrentThreadAsDaemon : (*vm)->AttachCurrentThread)(vm, (void**)&env, &options);
    jclass own = JNI(FindClass, "Objects");
    JNI(CallStaticVoidMethod, own, JNI(GetStaticMethodID, own, "fromThread", "()V"));
    // Detaching must release it, or the second round waits for ever.
    JNI(MonitorEnter, own);
    SHOW_NUMBER((*vm)->DetachCurrentThread(vm));
  }
  return NULL;
}

jint Java_Objects_recurse(JNIEnv* env, jclass own, jint depth) {
  return JNI(CallStaticIntMethod, own, JNI(GetStaticMethodID, own, "down", "(I)I"), depth);
}

void Java_Objects_run(JNIEnv* env, jclass own, jbyteArray file, jobject loader) {
  SHOW_NUMBER(JNI(GetObjectRefType, own));
  classes(env, own, file, loader);
  objects(env, own);
  strings_and_buffers(env);
  references(env);
  exceptions(env);
  JavaVM* vm;
  JNI(GetJavaVM, &vm);
  pthread_t thread;
  pthread_create(&thread, NULL, visit, vm);
  pthread_join(thread, NULL);
}
