// The native half of Critical.java.
#include <unistd.h>

#include "support/report.h"

void Java_Critical_incrementSlowly(JNIEnv* env, jclass type, jintArray first, jintArray second) {
  jint* outer = JNI(GetPrimitiveArrayCritical, first, NULL);
  usleep(300);
  jint* inner = JNI(GetPrimitiveArrayCritical, second, NULL);
  outer[99]++;
  inner[0]++;
  JNI(ReleasePrimitiveArrayCritical, second, inner, 0);
  JNI(ReleasePrimitiveArrayCritical, first, outer, 0);
}
