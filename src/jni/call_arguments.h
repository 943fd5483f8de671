// The arguments that native code passes for a Java method.
#pragma once

#include <cstdarg>

#include "object/value.h"
#include "runtime/native_handles.h"

namespace carafe {

// An array of jvalues, or else a va_list.
struct CallArguments {
  template <typename T>
  T next() {
    if (!list) return load_unaligned<T>(array++);
    if constexpr (std::is_pointer_v<T>) {
      return va_arg(*list, T);
    } else {
      using Promoted = std::conditional_t<std::is_floating_point_v<T>, double, std::common_type_t<T, int>>;
      return static_cast<T>(va_arg(*list, Promoted));
    }
  }

  Value next(BasicType type) {
    switch (type) {
      case BasicType::boolean: return next<jboolean>() != 0;
      case BasicType::byte: return next<jbyte>();
      case BasicType::char_: return next<jchar>();
      case BasicType::short_: return next<jshort>();
      case BasicType::int_: return next<jint>();
      case BasicType::long_: return next<jlong>();
      case BasicType::float_: return next<jfloat>();
      case BasicType::double_: return next<jdouble>();
      default: return resolve_handle(next<jobject>());
    }
  }

  const jvalue* array = nullptr;
  va_list* list = nullptr;
};

// Ends the list that its owner has started or copied.
struct ArgumentList {
  ~ArgumentList() { va_end(items); }
  va_list items;
};

}  // namespace carafe
