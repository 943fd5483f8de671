#include "jni/entry.h"

#include "runtime/native_linking.h"

namespace carafe {
namespace {

Result<void> bind_all(Thread& thread, Class& type, std::initializer_list<Native> natives) {
  for (const Native& native : natives)
    TRY(bind_native_method(thread, type, native.name, native.descriptor, native.code));
  return {};
}

}  // namespace

void register_natives(JNIEnv* env, jclass type, std::initializer_list<Native> natives) {
  enter<bind_all>(env, type, natives);
}

}  // namespace carafe
