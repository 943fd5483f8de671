// Format checking (JVMS 4.8): turns untrusted bytes into a ClassFile, or says what is wrong with them.
#pragma once

#include <string>

#include "base/arena.h"
#include "base/result.h"
#include "classfile/class_file.h"

namespace carafe {

// Why a class was refused, as the Java error to throw.
struct ClassFileError {
  enum class Kind : uint8_t {
    class_format,
    unsupported_class_version,
    no_class_def_found,
    incompatible_class_change,
    verify,
    from_hierarchy,  // The verifier's ClassHierarchy failed, and holds the error.
  };

  Thrown raise(Kind raised, std::string text) {
    kind = raised;
    message = std::move(text);
    return {};
  }

  Kind kind = Kind::class_format;
  std::string message;
  bool has_malformed_stack_map = false;  // Type inference then gets no second try, as on HotSpot.
};

struct ParseOptions {
  std::string_view expected_name;  // Empty accepts any name.
  bool trusted = false;            // Only indexes the file: it is the JDK's, or has passed the checks before.
  bool privileged = false;         // The JDK's annotations are obeyed.
  bool preview_enabled = false;
};

// The ClassFile points into `bytes` and `arena`.
Result<ClassFile> parse_class_file(Bytes bytes, const ParseOptions& options, Arena& arena, ClassFileError& error);

}  // namespace carafe
