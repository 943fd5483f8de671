#include "runtime/vm_flags.h"

#include <algorithm>

#include "runtime/vm.h"

namespace carafe {
namespace {

FlagValue shown(std::string_view name, flag_type::Switch value) {
  return {name, "bool", value ? "true" : "false", false};
}
FlagValue shown(std::string_view name, flag_type::Number value) { return {name, "intx", std::to_string(value), false}; }
FlagValue shown(std::string_view name, flag_type::Bytes value) {
  return {name, "size_t", std::to_string(value), false};
}
FlagValue shown(std::string_view name, flag_type::Percent value) {
  return {name, "double", std::to_string(value), false};
}

FlagValue shown(std::string_view name, const flag_type::Text& value) { return {name, "ccstr", value, false}; }

FlagValue shown(std::string_view name, const flag_type::Texts& values) {
  std::string text;
  for (const std::string& value : values) text += (text.empty() ? "" : " ") + value;
  return {name, "ccstrlist", text, false};
}

}  // namespace

std::vector<FlagValue> flag_values() {
  std::vector<FlagValue> rows = {
      shown("UseCompressedOops", sizeof(HeapReference) < sizeof(void*)),
      shown("UseCompressedClassPointers", true),
      shown("ObjectAlignmentInBytes", flag_type::Number{object_alignment}),
      shown("CompactStrings", true),
      shown("HeapDumpOnOutOfMemoryError", false),
      shown("OnError", flag_type::Text{}),
  };
  for_each_flag(flags, [&](std::string_view name, const auto& value) __attribute__((noinline)) {
    rows.push_back(shown(name, value));
    rows.back().is_given = vm.is_given(name);
  });
  std::sort(rows.begin(), rows.end(),
            [](const FlagValue& left, const FlagValue& right) { return left.name < right.name; });
  return rows;
}

}  // namespace carafe
