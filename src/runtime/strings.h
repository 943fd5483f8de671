// Java strings to and from modified UTF-8, in which the VM holds all names, and the table of interned strings.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// Ill-formed text is taken as far as it makes sense, and standard UTF-8 is understood too.
Result<Ref<String>> make_string(Thread& thread, std::string_view modified_utf8);
Result<Ref<String>> make_string(Thread& thread, std::u16string_view text);

std::string to_modified_utf8(Ref<String> string);
std::string to_modified_utf8(Ref<String> string, int32_t start, int32_t length);
void copy_chars(Ref<String> string, int32_t start, int32_t length, char16_t* to);

// The table is weak, and threads use it concurrently.
Result<Ref<String>> intern(Thread& thread, Handle<String> string);
Result<Ref<String>> intern(Thread& thread, std::string_view modified_utf8);

}  // namespace carafe
