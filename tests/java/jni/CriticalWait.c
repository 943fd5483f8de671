// The native half of CriticalWait.java.
#include <unistd.h>

#include "support/report.h"

void Java_CriticalWait_hold(JNIEnv* env, jclass type, jintArray signals) {
  jint* elements = JNI(GetPrimitiveArrayCritical, signals, NULL);
  __atomic_store_n(&elements[0], 1, __ATOMIC_RELEASE);
  while (__atomic_load_n(&elements[1], __ATOMIC_ACQUIRE) == 0) usleep(1000);
  elements[2] = 1;
  JNI(ReleasePrimitiveArrayCritical, signals, elements, 0);
}
