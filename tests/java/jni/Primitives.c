// The native half of Primitives.java.
#include <stdarg.h>

#include "support/report.h"

#define WITH_LIST(expression) \
  va_start(list, shared);     \
  SHOW_NUMBER(expression);    \
  va_end(list)

#define FAMILY(Type, type, letter, member)                                                                          \
  static void through_list_##type(JNIEnv* env, jclass holder, jobject self, jmethodID own, jmethodID shared, ...) { \
    va_list list;                                                                                                   \
    WITH_LIST(JNI(Call##Type##MethodV, self, own, list));                                                           \
    WITH_LIST(JNI(CallNonvirtual##Type##MethodV, self, holder, own, list));                                         \
    WITH_LIST(JNI(CallStatic##Type##MethodV, holder, shared, list));                                                \
  }                                                                                                                 \
  static void test_##type(JNIEnv* env, jclass holder, jobject self, type value) {                                   \
    jfieldID field = JNI(GetFieldID, holder, letter, letter);                                                       \
    jfieldID shared_field = JNI(GetStaticFieldID, holder, "shared" letter, letter);                                 \
    JNI(Set##Type##Field, self, field, value);                                                                      \
    JNI(SetStatic##Type##Field, holder, shared_field, value);                                                       \
    SHOW_NUMBER(JNI(Get##Type##Field, self, field));                                                                \
    SHOW_NUMBER(JNI(GetStatic##Type##Field, holder, shared_field));                                                 \
    jmethodID own = JNI(GetMethodID, holder, "own", "(" letter ")" letter);                                         \
    jmethodID shared = JNI(GetStaticMethodID, holder, "shared", "(" letter ")" letter);                             \
    jvalue argument = {.member = value};                                                                            \
    SHOW_NUMBER(JNI(Call##Type##Method, self, own, value));                                                         \
    SHOW_NUMBER(JNI(Call##Type##MethodA, self, own, &argument));                                                    \
    SHOW_NUMBER(JNI(CallNonvirtual##Type##Method, self, holder, own, value));                                       \
    SHOW_NUMBER(JNI(CallNonvirtual##Type##MethodA, self, holder, own, &argument));                                  \
    SHOW_NUMBER(JNI(CallStatic##Type##Method, holder, shared, value));                                              \
    SHOW_NUMBER(JNI(CallStatic##Type##MethodA, holder, shared, &argument));                                         \
    through_list_##type(env, holder, self, own, shared, value);                                                     \
    type##Array array = JNI(New##Type##Array, 3);                                                                   \
    JNI(Set##Type##ArrayRegion, array, 1, 1, &value);                                                               \
    type* elements = JNI(Get##Type##ArrayElements, array, NULL);                                                    \
    collect_garbage(env);                                                                                           \
    elements[2] = elements[1];                                                                                      \
    JNI(Release##Type##ArrayElements, array, elements, JNI_COMMIT);                                                 \
    elements[0] = 1;                                                                                                \
    JNI(Release##Type##ArrayElements, array, elements, JNI_ABORT);                                                  \
    type copy[3];                                                                                                   \
    JNI(Get##Type##ArrayRegion, array, 0, 3, copy);                                                                 \
    SHOW_NUMBER(copy[0] + 2.0 * copy[1] + 4.0 * copy[2]);                                                           \
    SHOW_THROWN(JNI(Get##Type##ArrayRegion, array, 2, 2, copy));                                                    \
    SHOW_THROWN(JNI(Set##Type##ArrayRegion, array, -1, 1, copy));                                                   \
    SHOW_THROWN(JNI(New##Type##Array, -1));                                                                         \
  }

FAMILY(Boolean, jboolean, "Z", z)
FAMILY(Byte, jbyte, "B", b)
FAMILY(Char, jchar, "C", c)
FAMILY(Short, jshort, "S", s)
FAMILY(Int, jint, "I", i)
FAMILY(Long, jlong, "J", j)
FAMILY(Float, jfloat, "F", f)
FAMILY(Double, jdouble, "D", d)

void Java_Primitives_run(JNIEnv* env, jclass holder, jobject self) {
  test_jboolean(env, holder, self, JNI_TRUE);
  test_jbyte(env, holder, self, -128);
  test_jchar(env, holder, self, 0xfffe);
  test_jshort(env, holder, self, -32768);
  test_jint(env, holder, self, -123456789);
  test_jlong(env, holder, self, -(1L << 40));
  test_jfloat(env, holder, self, 0.1f);
  test_jdouble(env, holder, self, -1e10 / 3);
}
