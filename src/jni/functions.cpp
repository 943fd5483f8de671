#include "jni/functions.h"

#include "base/flags.h"
#include "jni/checks/checks.h"
#include "jni/invocation.h"

namespace carafe {

const JniTable& jni_table() {
  // Filled at run time, which costs less than relocating as many pointers.
  static const JniTable table = [] {
    JniTable table{};
    table.GetVersion = [](JNIEnv*) -> jint { return newest_jni_version(); };
    table.GetJavaVM = [](JNIEnv*, JavaVM** result) -> jint {
      *result = java_vm();
      return JNI_OK;
    };
    add_class_functions(table);
    add_call_functions(table);
    add_field_functions(table);
    add_object_functions(table);
    add_exception_functions(table);
    add_string_functions(table);
    add_array_functions(table);
    if (flags.check_jni_calls) jni_checks::wrap(table);
    return table;
  }();
  return table;
}

}  // namespace carafe
