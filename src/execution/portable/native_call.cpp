#include "execution/portable/native_call.h"

#include <ffi.h>

#include "runtime/field_access.h"
#include "runtime/native_handles.h"
#include "runtime/native_linking.h"

namespace carafe::portable {
namespace {

ffi_type* ffi_type_of(BasicType type) {
  switch (type) {
    case BasicType::boolean: return &ffi_type_uint8;
    case BasicType::byte: return &ffi_type_sint8;
    case BasicType::char_: return &ffi_type_uint16;
    case BasicType::short_: return &ffi_type_sint16;
    case BasicType::int_: return &ffi_type_sint32;
    case BasicType::long_: return &ffi_type_sint64;
    case BasicType::float_: return &ffi_type_float;
    case BasicType::double_: return &ffi_type_double;
    case BasicType::reference: return &ffi_type_pointer;
    case BasicType::void_: return &ffi_type_void;
  }
  UNREACHABLE();
}

class NativeArguments {
 public:
  NativeArguments(Thread& thread, Frame& frame) {
    Method& method = *frame.method;
    add(BasicType::reference, reinterpret_cast<uintptr_t>(thread.jni_env()));
    Value* slot = frame.locals();
    add_reference(method.is_static() ? reinterpret_cast<Value*>(&method.holder->mirror) : slot++);
    for (std::string_view parameter : Parameters(method.descriptor())) {
      BasicType type = basic_type_of(parameter[0]);
      slot += slots_of(type);
      if (type == BasicType::reference) {
        add_reference(slot - 1);
      } else {
        add(type, slot[-1]);
      }
    }
  }

  Value call(void* function, BasicType result_type) {
    ffi_cif interface;
    CHECK(ffi_prep_cif(&interface, FFI_DEFAULT_ABI, count_, ffi_type_of(result_type), types_) == FFI_OK);
    uint64_t result = 0;
    ffi_call(&interface, reinterpret_cast<void (*)()>(function), &result, addresses_);
    return result;
  }

 private:
  static constexpr size_t capacity = 257;

  // A narrower value is at the start of its word on a little-endian machine.
  void add(BasicType type, Value value) {
    static_assert(std::endian::native == std::endian::little);
    types_[count_] = ffi_type_of(type);
    values_[count_] = value;
    addresses_[count_] = &values_[count_];
    count_++;
  }
  void add_reference(Value* slot) {
    add(BasicType::reference, slot->as<Ref<Object>>() ? reinterpret_cast<uintptr_t>(slot) : 0);
  }

  unsigned count_ = 0;
  ffi_type* types_[capacity];
  Value values_[capacity];
  void* addresses_[capacity];
};

}  // namespace

Value narrow(BasicType type, Value value) {
  if (type == BasicType::reference || type == BasicType::void_) return value;
  if (type == BasicType::boolean) return value.as<int32_t>() & 1;
  return with_primitive_type(type, [&]<typename T>(T) { return Value(value.as<T>()); });
}

Result<Value> call_native(Thread& thread, Frame& frame) {
  Method& method = *frame.method;
  void* function = TRY(link_native_method(thread, method));
  NativeArguments arguments(thread, frame);
  LocalHandles outer = thread.local_handles;
  thread.local_handles.base = outer.top;
  thread.local_handles.free = nullptr;
  thread.become_safe();
  Value result = arguments.call(function, method.result_type);
  thread.become_running();

  if (!thread.pending_exception) (void)thread.poll_in_java();
  if (method.result_type == BasicType::boolean) result = result.as<bool>();
  if (method.result_type == BasicType::reference && !thread.pending_exception) {
    result = resolve_handle(reinterpret_cast<jobject>(result.as<uintptr_t>()));
  }
  thread.local_handles = outer;
  if (thread.pending_exception) return Thrown{};
  return narrow(method.result_type, result);
}

}  // namespace carafe::portable
