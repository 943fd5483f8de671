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

Result<void> verify_by_type_inference(Thread& thread, Class& type) {
  std::string message(type.name.size() + room_for_reason, '\0');
  Verdict verdict = run_library(thread, type, message);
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
