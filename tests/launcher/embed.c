// Runs the class Hello in the libjvm.so that the first argument names, on the process's first thread.
#include <dlfcn.h>

#include "support/report.h"

int main(int count, char** arguments) {
  void* library = dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL);
  if (library == NULL) return puts(dlerror());
  typeof(&JNI_CreateJavaVM) create = dlsym(library, "JNI_CreateJavaVM");
  typeof(&JNI_GetCreatedJavaVMs) list = dlsym(library, "JNI_GetCreatedJavaVMs");
  typeof(&JNI_GetDefaultJavaVMInitArgs) defaults = dlsym(library, "JNI_GetDefaultJavaVMInitArgs");

  JavaVM *vm, *listed;
  JNIEnv* env;
  jsize found;
  JavaVMOption options[] = {{"-Djava.class.path=."}, {"-Xmx32m"}, {"-Xunknown"}};
  JavaVMInitArgs settings = {JNI_VERSION_10, 3, options, JNI_TRUE};
  SHOW_NUMBER(defaults(&(JavaVMInitArgs){JNI_VERSION_1_8}));
  SHOW_NUMBER((list(&listed, 1, &found), found));
  SHOW_NUMBER(create(&vm, (void**)&env, &settings));
  SHOW_NUMBER((list(&listed, 1, &found), found == 1 && listed == vm));
  SHOW_NUMBER(create(&listed, &(void*){NULL}, &settings));
  SHOW_NUMBER((*vm)->GetEnv(vm, &(void*){NULL}, 0x7fff));

  jclass hello = JNI(FindClass, "Hello");
  jobjectArray names = JNI(NewObjectArray, 1, JNI(FindClass, "java/lang/String"), JNI(NewStringUTF, "C"));
  jmethodID entry = JNI(GetStaticMethodID, hello, "main", "([Ljava/lang/String;)V");
  SHOW_THROWN(JNI(CallStaticVoidMethod, hello, entry, names));
  SHOW_THROWN(JNI(CallStaticVoidMethod, hello, entry, NULL));
  collect_garbage(env);
  SHOW_NUMBER((*vm)->DestroyJavaVM(vm));
  SHOW_NUMBER((list(&listed, 1, &found), found));
  return 0;
}
