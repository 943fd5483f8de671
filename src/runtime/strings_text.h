// The content of a string as java.lang.String holds it: Latin-1 if every character fits, and UTF-16 otherwise.
#pragma once

#include "runtime/thread.h"

namespace carafe {

struct CompactText {
  // Good until the next safepoint.
  static CompactText of(Ref<String> string) {
    Ref<ByteArray> value = string->value();
    return {.bytes = {value->raw_elements(), static_cast<size_t>(value->length())}, .coder = string->coder()};
  }
  // The result points into `modified_utf8` if that is ASCII, and into `storage` otherwise.
  static CompactText decode(std::string_view modified_utf8, std::u16string& storage);

  bool operator==(const CompactText&) const = default;

  std::string_view bytes;
  int8_t coder;
};

// The text is outside the heap.
Result<Ref<String>> make_string(Thread& thread, CompactText text);

}  // namespace carafe
