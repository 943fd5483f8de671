#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static JavaVM* vm;
static jclass test;
static pthread_key_t key;

static void visit(JNIEnv* env, jboolean is_ending) {
  (*env)->CallStaticVoidMethod(env, test, (*env)->GetStaticMethodID(env, test, "visit", "(Z)V"), is_ending);
}

static void end(void* env) {
  visit(env, JNI_TRUE);
  (*vm)->DetachCurrentThread(vm);
}

static void* run(void* blocks_signals) {
  sigset_t all;
  sigfillset(&all);
  if (blocks_signals) pthread_sigmask(SIG_BLOCK, &all, NULL);
  void* env = NULL;
  (*vm)->AttachCurrentThread(vm, &env, NULL);
  pthread_setspecific(key, env);
  visit(env, JNI_FALSE);
  return NULL;
}

JNIEXPORT void Java_ForeignThreads_runThread(JNIEnv* env, jclass type, jboolean blocks_signals) {
  (*env)->GetJavaVM(env, &vm);
  test = (*env)->NewGlobalRef(env, type);
  pthread_key_create(&key, end);
  pthread_t thread;
  pthread_create(&thread, NULL, run, blocks_signals ? &thread : NULL);
  pthread_join(thread, NULL);
}

// Deletes every other one, and gives how many of the rest are still right.
JNIEXPORT jint Java_ForeignThreads_deleteLocals(JNIEnv* env, jclass type, jint count) {
  jobject* locals = malloc(count * sizeof(jobject));
  for (int i = 0; i < count; i++) locals[i] = (*env)->NewLocalRef(env, type);
  for (int i = 0; i < count; i += 2) (*env)->DeleteLocalRef(env, locals[i]);
  for (int i = 0; i < count; i += 2) locals[i] = (*env)->NewStringUTF(env, "other");
  jint right = 0;
  for (int i = 1; i < count; i += 2) right += (*env)->IsSameObject(env, locals[i], type);
  free(locals);
  return right;
}
