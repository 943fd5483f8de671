// Lets the native half of a test call JNI briefly and print what it gets.
#pragma once

#include <jni.h>
#include <stdio.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define SHOW_NUMBER(expression) (printf("%s = %.17g\n", #expression, (double)(expression)), fflush(stdout))
#define SHOW_OBJECT(expression) show_object(env, #expression, expression)
#define SHOW_THROWN(expression) ((void)(expression), show_thrown(env, #expression))

static inline void show_object(JNIEnv* env, const char* label, jobject object) {
  jclass string = JNI(FindClass, "java/lang/String");
  jmethodID value_of = JNI(GetStaticMethodID, string, "valueOf", "(Ljava/lang/Object;)Ljava/lang/String;");
  jstring text = JNI(CallStaticObjectMethod, string, value_of, object);
  const char* bytes = JNI(GetStringUTFChars, text, NULL);
  printf("%s = %s\n", label, bytes);
  fflush(stdout);
  JNI(ReleaseStringUTFChars, text, bytes);
  JNI(DeleteLocalRef, text);
  JNI(DeleteLocalRef, string);
}

static inline void show_thrown(JNIEnv* env, const char* label) {
  jthrowable thrown = JNI(ExceptionOccurred);
  JNI(ExceptionClear);
  show_object(env, label, thrown ? JNI(GetObjectClass, thrown) : NULL);
}

static inline void collect_garbage(JNIEnv* env) {
  jclass system = JNI(FindClass, "java/lang/System");
  JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
}
