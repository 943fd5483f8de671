// java.lang.Throwable's stack trace, and the message that says what was null.
#include "base/flags.h"
#include "classfile/null_message.h"
#include "jni/entry.h"
#include "runtime/backtrace.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

Result<void> describe_frames(Thread& thread, Handle<ObjectArray> elements, Handle<Object> source) {
  if (!elements || !source) return thread.raise<NullPointerException>();
  std::vector<CodePosition> frames =
      remembered_frames(jdk_has(Change::bare_backtraces) ? source.get() : source.as<Throwable>()->backtrace());
  if (std::cmp_not_equal(frames.size(), elements->length())) return thread.raise<IndexOutOfBoundsException>();
  for (int32_t i = 0; i < elements->length(); i++) {
    Rooted<StackTraceElement> element{thread, elements->get<StackTraceElement>(i)};
    if (!element) return thread.raise<NullPointerException>();
    TRY(describe_frame(thread, element, frames[i]));
  }
  return {};
}

Result<Ref<String>> null_message(Thread& thread, Ref<Throwable> exception) {
  std::optional<CodePosition> origin = origin_of(exception);
  if (!flags.helpful_null_messages || !origin || !origin->method->has_code()) return nullptr;
  std::optional<std::string> text =
      describe_null_access(origin->method->holder->file, *origin->method->info, origin->bci);
  return text ? make_string(thread, *text) : nullptr;
}

}  // namespace

CARAFE_EXPORT void JVM_FillInStackTrace(JNIEnv* env, jobject throwable) { enter<fill_in_stack_trace>(env, throwable); }
CARAFE_EXPORT void JVM_InitStackTraceElementArray(JNIEnv* env, jobjectArray elements, jobject source) {
  enter<describe_frames>(env, elements, source);
}
CARAFE_EXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv* env, jthrowable exception) {
  return enter<null_message>(env, exception);
}

}  // namespace carafe
