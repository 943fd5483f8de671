// Whether JNI functions are called in a right order: with no exception pending or overlooked, outside critical
// sections, and releasing only what was lent, with nothing written beyond it.
#include <csignal>
#include <cstring>
#include <mutex>

#include "base/flags.h"
#include "base/hash_map.h"
#include "base/text.h"
#include "jni/checks/checks.h"
#include "runtime/backtrace.h"
#include "runtime/strings.h"

namespace carafe::jni_checks {
namespace {

thread_local int critical_depth = 0;

// A call into Java after which nobody has asked for an exception. The native method may have returned since, and
// nothing tells of that but the end of its local references, so one of those marks the call.
struct UncheckedCall {
  std::string_view name;
  jobject mark = nullptr;
};

thread_local UncheckedCall unchecked;

Ref<Object> marking_object() { return OutOfMemoryError::java_class.get().mirror; }

void print_with_stack(Thread* thread, std::string_view kind, std::string_view reason) {
  std::string text = format("{} in native method: {}\n", kind, reason);
  if (thread) {
    for (CodePosition frame : capture_frames(*thread)) text += format("\tat {}\n", frame_text(frame));
  }
  print("{}", text);
}

void warn_of(Thread& thread, std::string_view reason) { print_with_stack(&thread, "WARNING", reason); }

void check_exceptions(Thread& thread, std::string_view name) {
  // The specification allows these with an exception pending.
  if (starts_with_any(name, {"Delete", "Release"}) ||
      is_among(name, {"MonitorExit", "PushLocalFrame", "PopLocalFrame"})) {
    return;
  }
  bool asks = name.starts_with("Exception");
  if (thread.pending_exception && !asks) warn_of(thread, "JNI call made with exception pending");
  auto [earlier, mark] = std::exchange(unchecked, {});
  if (!mark || !is_live_handle(thread, mark) || resolve_handle(mark) != marking_object()) return;
  delete_local_handle(thread, mark);
  if (!asks) warn_of(thread, format("JNI call made without checking exceptions when required to from {}", earlier));
}

// Native code gets a copy between two guards of what the VM lends.
struct Loan {
  static constexpr size_t guard_size = 16;
  static constexpr char guard_byte = '\xab';

  char* copy() { return bytes.data() + guard_size; }
  size_t size() const { return bytes.size() - (2 * guard_size); }
  bool is_intact() const {
    return bytes.find_first_not_of(guard_byte) >= guard_size &&
           bytes.find_first_not_of(guard_byte, guard_size + size()) == std::string::npos;
  }

  std::string_view subject;  // What follows "Get" and "Release" in the names of the two functions.
  void* original;
  std::string bytes;  // Too long to lie within the string, so it does not move with it.
};

std::mutex loans_mutex;
HashMap<const void*, Loan>& loans() {
  static auto* all = new HashMap<const void*, Loan>;
  return *all;
}

size_t size_of_loan(const Call& call, const void* original) {
  Ref<Object> source = resolve_handle(call.arguments[0].as<jobject>());
  if (call.name == "GetStringUTFChars") return std::strlen(static_cast<const char*>(original)) + 1;
  if (call.arguments[0].kind == Kind::string) return (size_t{1} + source.as<String>()->length()) * sizeof(jchar);
  return static_cast<size_t>(source.as<Array>()->length()) << source->type().element_shift;
}

void* lend(const Call& call, void* original) {
  size_t size = size_of_loan(call, original);
  Loan loan{.subject = *carafe::after(call.name, "Get"),
            .original = original,
            .bytes = std::string(size + (2 * Loan::guard_size), Loan::guard_byte)};
  void* copy = std::memcpy(loan.copy(), original, size);
  if (auto* is_copy = call.arguments[1].as<jboolean*>()) *is_copy = JNI_TRUE;
  std::scoped_lock lock(loans_mutex);
  loans().emplace(copy, std::move(loan));
  return copy;
}

void take_back(Thread& thread, const Call& call, std::string_view subject) {
  Argument& pointer = call.arguments[1];
  bool is_string = call.arguments[0].kind == Kind::string;
  if (is_string && pointer.bits == 0) return;
  std::scoped_lock lock(loans_mutex);
  auto found = loans().find(pointer.as<const void*>());
  if (found == loans().end() || found->second.subject != subject) {
    refuse(&thread, format("{} called on something not allocated by Get{}", call.name, subject));
  }
  Loan& loan = found.value();
  if (!loan.is_intact()) refuse(&thread, format("{}: failed bounds check", call.name));
  auto mode = is_string ? JNI_ABORT : static_cast<jint>(call.arguments[2].bits);
  if (mode < 0 || mode > JNI_ABORT) refuse(&thread, format("{}: Unrecognized array release mode", call.name));
  bool is_critical = subject.ends_with("Critical");
  if (mode != JNI_ABORT) std::memcpy(loan.original, loan.copy(), loan.size());
  pointer.bits = reinterpret_cast<uintptr_t>(loan.original);
  if (mode != JNI_COMMIT || is_critical) loans().erase(found);
  if (is_critical) critical_depth--;
}

}  // namespace

void refuse(Thread* thread, std::string_view reason) {
  print_with_stack(thread, "FATAL ERROR", reason);
  // The fault is known, so there is no crash report.
  if (!flags.dump_core_on_crash) std::_Exit(1);
  std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

void before(const Call& call) {
  Thread* thread = Thread::current();
  if (!thread) refuse(nullptr, "Using JNIEnv in non-Java thread");
  RunningRegion running{*thread};
  if (thread->jni_env() != call.env) refuse(thread, "Using JNIEnv in the wrong thread");
  if (critical_depth > 0 && !call.name.ends_with("Critical")) {
    print(
        "Warning: Calling other JNI functions in the scope of Get/ReleasePrimitiveArrayCritical or "
        "Get/ReleaseStringCritical\n");
  }
  check_exceptions(*thread, call.name);
  check_arguments(*thread, call);
  if (auto subject = carafe::after(call.name, "Release")) take_back(*thread, call, *subject);
  if (call.name != "FindClass" || call.arguments[0].bits == 0) return;
  if (std::string_view name = call.arguments[0].as<const char*>(); name.starts_with('L') && name.ends_with(';')) {
    warn_of(*thread, format("JNI FindClass received class descriptor \"{}\" in place of a class name", name));
  }
}

void* after(const Call& call, void* result) {
  Thread& thread = Thread::of(call.env);
  RunningRegion running{thread};
  if (call.name.starts_with("Call"))
    unchecked = {.name = call.name, .mark = make_local_handle(thread, marking_object())};
  bool is_critical = call.name.ends_with("Critical");
  bool lends = is_critical || call.name.ends_with("Elements") || call.name.ends_with("Chars");
  if (!result || !lends) return result;
  if (is_critical) critical_depth++;
  return lend(call, result);
}

}  // namespace carafe::jni_checks
