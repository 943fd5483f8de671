#include "runtime/boxing.h"

#include "runtime/allocation.h"
#include "runtime/field_access.h"
#include "runtime/loader.h"

namespace carafe {
namespace {

struct Wrapper {
  constexpr Wrapper(std::string_view name) : name(name), type(name), value(type, "value") {}

  std::string_view name;
  JavaClass type;
  JavaField value;
};

// In the order of BasicType.
constinit Wrapper wrappers[] = {{"java/lang/Boolean"}, {"java/lang/Character"}, {"java/lang/Float"},
                                {"java/lang/Double"},  {"java/lang/Byte"},      {"java/lang/Short"},
                                {"java/lang/Integer"}, {"java/lang/Long"}};

constexpr size_t first_type = static_cast<size_t>(BasicType::boolean);

Wrapper& wrapper_of(BasicType type) { return wrappers[static_cast<size_t>(type) - first_type]; }

}  // namespace

Result<Ref<Object>> box(Thread& thread, BasicType type, Value value) {
  Wrapper& wrapper = wrapper_of(type);
  Ref<Object> object = TRY(allocate_instance(thread, *TRY(wrapper.type.initialize(thread))));
  store_value(object, wrapper.value.offset(), type, value);
  return object;
}

BasicType boxed_type(const Class& type) {
  for (size_t i = 0; i < std::size(wrappers); i++) {
    if (type.name == wrappers[i].name && type.loader->is_bootstrap()) return static_cast<BasicType>(first_type + i);
  }
  return BasicType::reference;
}

JavaClass& wrapper_class(BasicType primitive) { return wrapper_of(primitive).type; }

bool is_widening(BasicType from, BasicType to) {
  // A type widens to those on its right. A char widens as a short does, and nothing widens to it.
  constexpr std::string_view order = "BSIJFD";
  size_t from_rank = order.find(facts_of(from == BasicType::char_ ? BasicType::short_ : from).letter);
  size_t to_rank = order.find(facts_of(to).letter);
  return from_rank < to_rank && to_rank != std::string_view::npos;
}

Value unbox(Ref<Object> wrapper) {
  BasicType type = boxed_type(wrapper->type());
  return load_value(wrapper, wrapper_of(type).value.offset(), type);
}

}  // namespace carafe
