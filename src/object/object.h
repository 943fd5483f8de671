// Objects as they lie in the heap. References are stored through heap/barrier.h.
#pragma once

#include "object/class.h"
#include "object/header.h"

namespace carafe {

struct Object {
  uint32_t header;

  uint32_t class_index() const { return header >> header::class_shift; }
  Class& type() const { return class_at(class_index()); }
  bool is_instance_of(const Class& other) const { return type().is_subtype_of(other); }

  // A primitive field.
  template <typename T>
  T& at(size_t offset) {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(this) + offset);
  }
  ReferenceSlot slot_at(size_t offset) { return ReferenceSlot(&at<char>(offset)); }
  template <typename T = Object>
  Ref<T> reference_at(size_t offset) {
    return slot_at(offset).load().as<T>();
  }

  // Where the fields or elements end: not aligned, and without a stored hash.
  size_t data_size() const;
};

struct Array : Object {
  static constexpr int length_offset = 4;
  static constexpr int elements_offset = 8;
  static constexpr int32_t max_length = INT32_MAX - 2;

  int32_t length() const { return stored_length; }
  char* raw_elements() { return reinterpret_cast<char*>(this) + elements_offset; }

  int32_t stored_length;
};

template <typename T>
struct PrimitiveArray : Array {
  using Element = T;
  // Good until the next safepoint.
  std::span<T> elements() { return {reinterpret_cast<T*>(raw_elements()), static_cast<size_t>(length())}; }
};

using BooleanArray = PrimitiveArray<bool>;
using ByteArray = PrimitiveArray<int8_t>;
using CharArray = PrimitiveArray<char16_t>;
using ShortArray = PrimitiveArray<int16_t>;
using IntArray = PrimitiveArray<int32_t>;
using LongArray = PrimitiveArray<int64_t>;
using FloatArray = PrimitiveArray<float>;
using DoubleArray = PrimitiveArray<double>;

struct ObjectArray : Array {
  static size_t offset_of(size_t index) { return elements_offset + (index * reference_size); }

  template <typename T = Object>
  Ref<T> get(int32_t index) {
    DCHECK(index >= 0 && index < length());
    return reference_at<T>(offset_of(index));
  }
};

// How a java.lang.Class object starts. Its Java fields follow, and then the static fields of the class that it mirrors.
struct MirrorHeader : Object {
  uint32_t stored_size;
  Class* mirrored;
};

// The size of an object from its class and its second four bytes, which a collector reads together with the header.
inline size_t data_size_of(const Class& type, uint32_t second_word) {
  if (type.is_array()) return Array::elements_offset + (size_t{second_word} << type.element_shift);
  return type.kind == ClassKind::mirror ? second_word : type.data_size;
}

inline size_t Object::data_size() const { return data_size_of(type(), static_cast<const Array*>(this)->length()); }

}  // namespace carafe
