// What the parser and the verifier report, as Java exceptions.
#pragma once

#include "classfile/parser.h"
#include "runtime/thread.h"

namespace carafe {

inline Thrown raise_class_file_error(Thread& thread, const ClassFileError& error) {
  using enum ClassFileError::Kind;
  switch (error.kind) {
    case class_format: return thread.raise(ClassFormatError::java_class, error.message);
    case unsupported_class_version: return thread.raise(UnsupportedClassVersionError::java_class, error.message);
    case no_class_def_found: return thread.raise(NoClassDefFoundError::java_class, error.message);
    case incompatible_class_change: return thread.raise(IncompatibleClassChangeError::java_class, error.message);
    case verify: return thread.raise(VerifyError::java_class, error.message);
    case from_hierarchy: return {};
  }
  UNREACHABLE();
}

}  // namespace carafe
