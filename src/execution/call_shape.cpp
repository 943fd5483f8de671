#include "execution/call_shape.h"

namespace carafe {

CallShape::CallShape(const Method& method)
    : slots(method.argument_slots),
      result(method.result_type),
      is_static(method.is_static()),
      is_synchronized(method.is_synchronized()) {
  if (!is_static) arguments += 'L';
  for (std::string_view parameter : Parameters(method.descriptor())) {
    BasicType type = basic_type_of(parameter[0]);
    arguments += facts_of(size_of(type) < size_of(BasicType::int_) ? BasicType::int_ : type).letter;
  }
}

}  // namespace carafe
