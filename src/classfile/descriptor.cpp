#include "classfile/descriptor.h"

#include <algorithm>

namespace carafe {
namespace {

std::string replaced(std::string_view name, char from, char to) {
  std::string result(name);
  std::replace(result.begin(), result.end(), from, to);
  return result;
}

}  // namespace

std::string dotted(std::string_view name) { return replaced(name, '/', '.'); }
std::string slashed(std::string_view name) { return replaced(name, '.', '/'); }

std::string source_type_name(std::string_view descriptor) {
  size_t dimensions = descriptor.find_first_not_of('[');
  std::string_view element = descriptor.substr(dimensions);
  std::string result =
      element[0] == 'L' ? dotted(class_name_of(element)) : std::string(facts_of(basic_type_of(element[0])).name);
  for (size_t i = 0; i < dimensions; i++) result += "[]";
  return result;
}

std::string source_parameter_list(std::string_view method_descriptor) {
  std::string result;
  for (std::string_view parameter : Parameters(method_descriptor)) {
    if (!result.empty()) result += ", ";
    result += source_type_name(parameter);
  }
  return result;
}

std::string source_method_name(std::string_view holder, std::string_view name, std::string_view descriptor) {
  std::string result = source_type_name(result_of(descriptor));
  return result.append(" ").append(holder).append(".").append(name) + "(" + source_parameter_list(descriptor) + ")";
}

}  // namespace carafe
