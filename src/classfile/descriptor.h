// Field and method descriptors (JVMS 4.3). Everything here expects a descriptor that the parser has checked.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/reference_width.h"

namespace carafe {

inline constexpr size_t max_dimensions = 255;
// The receiver counts.
inline constexpr int max_argument_slots = 255;

// The primitive values are the operands of `newarray`.
enum class BasicType : uint8_t { boolean = 4, char_, float_, double_, byte, short_, int_, long_, reference, void_ };

struct BasicTypeFacts {
  char letter;
  uint8_t size;  // Of a primitive in a field or an array element.
  uint8_t slots;
  std::string_view name;
};

inline constexpr BasicTypeFacts basic_type_facts[] = {
    {'Z', 1, 1, "boolean"}, {'C', 2, 1, "char"}, {'F', 4, 1, "float"}, {'D', 8, 2, "double"}, {'B', 1, 1, "byte"},
    {'S', 2, 1, "short"},   {'I', 4, 1, "int"},  {'J', 8, 2, "long"},  {'L', 0, 1, "object"}, {'V', 0, 0, "void"}};

constexpr const BasicTypeFacts& facts_of(BasicType type) {
  return basic_type_facts[static_cast<int>(type) - static_cast<int>(BasicType::boolean)];
}
constexpr int size_of(BasicType type) {
  return type == BasicType::reference ? static_cast<int>(reference_size) : facts_of(type).size;
}
constexpr int slots_of(BasicType type) { return facts_of(type).slots; }

// The type of a descriptor that starts with `letter`.
constexpr BasicType basic_type_of(char letter) {
  switch (letter) {
    case 'Z': return BasicType::boolean;
    case 'C': return BasicType::char_;
    case 'F': return BasicType::float_;
    case 'D': return BasicType::double_;
    case 'B': return BasicType::byte;
    case 'S': return BasicType::short_;
    case 'I': return BasicType::int_;
    case 'J': return BasicType::long_;
    case 'V': return BasicType::void_;
    default: return BasicType::reference;
  }
}

// The field descriptor with which `text` starts.
constexpr std::string_view first_type_of(std::string_view text) {
  size_t last = text.find_first_not_of('[');
  if (text[last] == 'L') last = text.find(';', last);
  return text.substr(0, last + 1);
}

// Iterates over the field descriptors of a method's parameters.
class Parameters {
 public:
  struct End {};
  constexpr explicit Parameters(std::string_view method_descriptor) : rest_(method_descriptor.substr(1)) {}

  constexpr Parameters begin() const { return *this; }
  constexpr End end() const { return {}; }
  constexpr bool operator==(End) const { return rest_[0] == ')'; }
  constexpr std::string_view operator*() const { return first_type_of(rest_); }
  constexpr void operator++() { rest_.remove_prefix((**this).size()); }

  // A class name may hold a ')', so the result is found by passing over the parameters.
  constexpr std::string_view result() const {
    Parameters walk = *this;
    while (walk != End{}) ++walk;
    return walk.rest_.substr(1);
  }

 private:
  std::string_view rest_;
};

constexpr std::string_view result_of(std::string_view method_descriptor) {
  return Parameters(method_descriptor).result();
}

// Without the receiver.
constexpr int parameter_slots(std::string_view method_descriptor) {
  int slots = 0;
  for (std::string_view parameter : Parameters(method_descriptor)) slots += slots_of(basic_type_of(parameter[0]));
  return slots;
}

// "Ljava/lang/String;" gives "java/lang/String"; an array's descriptor is its name.
constexpr std::string_view class_name_of(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

// "java/lang/String" gives "java/lang".
constexpr std::string_view package_of(std::string_view class_name) {
  size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// "java/lang/String" gives "java.lang.String", and back.
std::string dotted(std::string_view name);
std::string slashed(std::string_view name);

// As in Java source: "[Ljava/lang/String;" gives "java.lang.String[]".
std::string source_type_name(std::string_view descriptor);

// "(JI)V" gives "long, int".
std::string source_parameter_list(std::string_view method_descriptor);

// As HotSpot's messages show a method: "void java.lang.Thread.sleep(long, int)". `holder` is dotted already.
std::string source_method_name(std::string_view holder, std::string_view name, std::string_view descriptor);

}  // namespace carafe
