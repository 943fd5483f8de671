#include "runtime/old_verifier.h"

#include <jni.h>

#include "runtime/native_linking.h"

namespace carafe {
namespace {

// What libverify's entry point returns.
enum class Verdict : jboolean { rejected, verified, out_of_memory, malformed };

using VerifyClass = Verdict(JNIEnv*, jclass, char* message, jint capacity, jint major_version);

constexpr size_t room_for_reason = 1024;
constexpr jint local_references = 16;

struct Verification {
  const Class* type;
  std::vector<Class*>* loaded;
};

// Loading a class may verify another. A virtual thread stays on its carrier while the library is on its stack.
thread_local Verification innermost;

Verdict run_library(Thread& thread, Class& type, std::string& message) {
  SafeRegion safe{thread};
  static auto* verify = reinterpret_cast<VerifyClass*>(jdk_library_symbol("verify", "VerifyClassForMajorVersion"));
  JNIEnv* env = thread.jni_env();
  if (env->PushLocalFrame(local_references) != JNI_OK) return Verdict::out_of_memory;
  // The address of a root is a JNI reference.
  auto mirror = reinterpret_cast<jclass>(&type.mirror);
  Verdict verdict = verify(env, mirror, message.data(), static_cast<jint>(message.size()), type.file.major_version);
  env->PopLocalFrame(nullptr);
  return verdict;
}

}  // namespace

void note_load_for_verifier(const Class* accessor, Class& loaded) {
  if (innermost.loaded && accessor == innermost.type) innermost.loaded->push_back(&loaded);
}

Result<void> verify_by_type_inference(Thread& thread, Class& type, std::vector<Class*>* loaded) {
  std::string message(type.name.size() + room_for_reason, '\0');
  Verification outer = std::exchange(innermost, {.type = &type, .loaded = loaded});
  Verdict verdict = run_library(thread, type, message);
  innermost = outer;
  // A class that the library needed could not be loaded, which says more than the library does.
  if (thread.pending_exception) return Thrown{};
  switch (verdict) {
    case Verdict::verified: return {};
    case Verdict::out_of_memory: return thread.raise<OutOfMemoryError>("{}", message.c_str());
    case Verdict::malformed: return thread.raise<ClassFormatError>("{}", message.c_str());
    case Verdict::rejected: return thread.raise<VerifyError>("{}", message.c_str());
  }
  UNREACHABLE();
}

}  // namespace carafe
