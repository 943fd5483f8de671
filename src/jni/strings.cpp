// JNI's functions for strings. Native code always gets a copy, as most strings are not stored as UTF-16.
#include "runtime/strings.h"

#include "jni/functions.h"

namespace carafe {
namespace {

Result<Ref<String>> new_string(Thread& thread, const jchar* chars, jsize length) {
  if (length < 0) return thread.raise<NegativeArraySizeException>("{}", length);
  return make_string(thread, std::u16string_view(reinterpret_cast<const char16_t*>(chars), length));
}

Result<Ref<String>> new_utf8_string(Thread& thread, const char* text) {
  if (!text) return nullptr;
  return make_string(thread, text);
}

// AllocObject makes a string with no value. Native code finds it empty, and gets null for its characters.
jsize length_of(Thread&, Ref<String> string) { return string->value() ? string->length() : 0; }

template <typename Length>
Length utf8_length_of(Thread&, Ref<String> string) {
  return string->value() ? static_cast<Length>(to_modified_utf8(string).size()) : 0;
}

Result<const jchar*> get_chars(Thread& thread, Ref<String> string, jboolean* is_copy) {
  if (!string->value()) return nullptr;
  size_t length = string->length();
  char16_t* chars = TRY(allocate_copy<char16_t>(thread, length + 1, is_copy));
  copy_chars(string, 0, string->length(), chars);
  chars[length] = 0;
  return reinterpret_cast<const jchar*>(chars);
}

Result<const char*> get_utf8(Thread& thread, Ref<String> string, jboolean* is_copy) {
  if (!string->value()) return nullptr;
  std::string text = to_modified_utf8(string);
  return std::strcpy(TRY(allocate_copy<char>(thread, text.size() + 1, is_copy)), text.c_str());
}

template <typename Char>
void release(JNIEnv*, jstring, const Char* chars) {
  std::free(const_cast<Char*>(chars));
}

template <typename Char>
Result<void> get_region(Thread& thread, Ref<String> string, jsize start, jsize length, Char* to) {
  if (start < 0 || length < 0 || start > length_of(thread, string) - length) {
    return thread.raise<StringIndexOutOfBoundsException>();
  }
  if constexpr (std::is_same_v<Char, jchar>) {
    if (length > 0) copy_chars(string, start, length, reinterpret_cast<char16_t*>(to));
  } else if (to) {
    std::strcpy(to, length > 0 ? to_modified_utf8(string, start, length).c_str() : "");
  }
  return {};
}

}  // namespace

void add_string_functions(JniTable& table) {
  table.NewString = entered<new_string>;
  table.NewStringUTF = entered<new_utf8_string>;
  table.GetStringLength = entered<length_of>;
  table.GetStringUTFLength = entered<utf8_length_of<jsize>>;
  table.GetStringUTFLengthAsLong = entered<utf8_length_of<jlong>>;
  table.GetStringChars = table.GetStringCritical = entered<get_chars>;
  table.GetStringUTFChars = entered<get_utf8>;
  table.ReleaseStringChars = table.ReleaseStringCritical = release<jchar>;
  table.ReleaseStringUTFChars = release<char>;
  table.GetStringRegion = entered<get_region<jchar>>;
  table.GetStringUTFRegion = entered<get_region<char>>;
}

}  // namespace carafe
