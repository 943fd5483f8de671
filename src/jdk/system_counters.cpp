// jdk.internal.perf.Perf. The class library's counters are plain memory, which no other process can see.
#include <mutex>

#include "base/hash_map.h"
#include "jni/functions.h"
#include "runtime/strings.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

constexpr int32_t constant = 1, monotonic = 2, variable = 3;
constexpr int32_t first_unit = 1, string_unit = 5, last_unit = 6;

bool claim_name(const std::string& name) {
  static std::mutex mutex;
  [[clang::no_destroy]] static HashSet<std::string> names;
  std::lock_guard lock{mutex};
  return names.insert(name).second;
}

// The counter lives as long as the process, and starts with `initial`.
Result<Ref<Object>> create_counter(Thread& thread, Ref<String> string, std::span<const std::byte> initial,
                                   size_t size) {
  if (!string) return thread.raise<NullPointerException>();
  std::string name = to_modified_utf8(string);
  if (!claim_name(name)) return thread.raise<IllegalArgumentException>("The counter {} exists already", name);
  auto* memory = new std::byte[size]{};
  std::memcpy(memory, initial.data(), std::min(initial.size(), size));
  return make_direct_buffer(thread, memory, static_cast<int64_t>(size));
}

Result<Ref<Object>> create_long(Thread& thread, Unused, Ref<String> name, int32_t variability, int32_t unit,
                                int64_t value) {
  bool is_known = variability == constant || variability == monotonic || variability == variable;
  if (!is_known || unit < first_unit || unit > last_unit) return thread.raise<IllegalArgumentException>();
  return create_counter(thread, name, std::as_bytes(std::span(&value, 1)), sizeof value);
}

Result<Ref<Object>> create_text(Thread& thread, Unused, Ref<String> name, int32_t variability, int32_t unit,
                                Ref<ByteArray> value, int32_t max_length) {
  if (!value) return thread.raise<NullPointerException>();
  if ((variability != constant && variability != variable) || unit != string_unit || max_length < 0) {
    return thread.raise<IllegalArgumentException>();
  }
  size_t length = variability == constant ? value->length() : max_length;
  auto text = std::as_bytes(value->elements());
  return create_counter(thread, name, text.first(std::min(text.size(), length)), length + 1);
}

// Takes the place of both attach and detach, and so names none of their parameters.
Result<Ref<Object>> refuse_sharing(Thread& thread, Unused) {
  return thread.raise<UnsupportedOperationException>("Carafe does not share performance counters");
}

int64_t ticks(Thread&, Unused) { return os::monotonic_nanos() - vm.start_nanos; }
int64_t ticks_per_second(Thread&, Unused) { return 1'000'000'000; }

}  // namespace

CARAFE_EXPORT void Java_jdk_internal_perf_Perf_registerNatives(JNIEnv* env, jclass type) {
  register_natives(env, type,
                   {native<create_long>("createLong", "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;"),
                    native<create_text>("createByteArray", "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;"),
                    jdk_has(Change::attach_by_process_id)
                        ? native<refuse_sharing>("attach0", "(I)Ljava/nio/ByteBuffer;")
                        : native<refuse_sharing>("attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;"),
                    native<refuse_sharing>("detach", "(Ljava/nio/ByteBuffer;)V"),
                    native<ticks>("highResCounter", "()J"), native<ticks_per_second>("highResFrequency", "()J")});
}

}  // namespace carafe
