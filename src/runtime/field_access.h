// Reading and writing a field or an element whose type is known only at run time.
#pragma once

#include "heap/barrier.h"
#include "object/value.h"

namespace carafe {

// Calls `visit` with a zero of the C++ type that stores the primitive type.
template <typename Visit>
decltype(auto) with_primitive_type(BasicType type, Visit&& visit) {
  switch (type) {
    case BasicType::boolean: return visit(uint8_t{});
    case BasicType::byte: return visit(int8_t{});
    case BasicType::char_: return visit(uint16_t{});
    case BasicType::short_: return visit(int16_t{});
    case BasicType::int_: return visit(int32_t{});
    case BasicType::long_: return visit(int64_t{});
    case BasicType::float_: return visit(float{});
    case BasicType::double_: return visit(double{});
    default: UNREACHABLE();
  }
}

inline Value load_value(Ref<Object> object, size_t offset, BasicType type) {
  if (type == BasicType::reference) return object->reference_at(offset);
  return with_primitive_type(type, [&]<typename T>(T) { return Value(object->at<volatile T>(offset)); });
}

inline void store_value(Ref<Object> object, size_t offset, BasicType type, Value value) {
  if (type == BasicType::reference) {
    heap::store_reference(object, offset, value.as<Ref<Object>>());
  } else if (type == BasicType::boolean) {
    object->at<volatile uint8_t>(offset) = value.as<uint8_t>() & 1;
  } else {
    with_primitive_type(type, [&]<typename T>(T) { object->at<volatile T>(offset) = value.as<T>(); });
  }
}

// For a static field, `object` is the holder's mirror.
inline Value load_field(Ref<Object> object, const Field& field) {
  Value value = load_value(object, field.offset, field.type);
  if (field.is_volatile()) std::atomic_thread_fence(std::memory_order_acquire);
  return value;
}

inline void store_field(Ref<Object> object, const Field& field, Value value) {
  if (field.is_volatile()) std::atomic_thread_fence(std::memory_order_release);
  store_value(object, field.offset, field.type, value);
  if (field.is_volatile()) std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace carafe
