// The attributes that the VM knows (JVMS 4.7): where each may stand, since when, and whether it may be repeated.
#pragma once

#include <cstdint>
#include <string_view>

#include "classfile/class_file.h"

namespace carafe {

enum Place : uint8_t {
  in_class = 1 << 0,
  in_field = 1 << 1,
  in_method = 1 << 2,
  in_code = 1 << 3,
  in_record_component = 1 << 4,
  in_member = in_class | in_field | in_method,
  in_declaration = in_member | in_record_component,
};

// The most frequent come first.
//  kind, name, release of Java, places, may be repeated
// clang-format off
#define CARAFE_ATTRIBUTES(X) \
  X(code,                            "Code",                                 1,  in_method,      false) \
  X(line_numbers,                    "LineNumberTable",                      1,  in_code,        true) \
  X(local_variables,                 "LocalVariableTable",                   1,  in_code,        true) \
  X(stack_map,                       "StackMapTable",                        6,  in_code,        false) \
  X(signature,                       "Signature",                            5,  in_declaration, false) \
  X(local_variable_types,            "LocalVariableTypeTable",               5,  in_code,        true) \
  X(exceptions,                      "Exceptions",                           1,  in_method,      false) \
  X(constant_value,                  "ConstantValue",                        1,  in_field,       false) \
  X(annotations,                     "RuntimeVisibleAnnotations",            5,  in_declaration, false) \
  X(source_file,                     "SourceFile",                           1,  in_class,       false) \
  X(inner_classes,                   "InnerClasses",                         1,  in_class,       false) \
  X(nest_host,                       "NestHost",                             11, in_class,       false) \
  X(nest_members,                    "NestMembers",                          11, in_class,       false) \
  X(enclosing_method,                "EnclosingMethod",                      5,  in_class,       false) \
  X(bootstrap_methods,               "BootstrapMethods",                     7,  in_class,       false) \
  X(method_parameters,               "MethodParameters",                     1,  in_method,      false) \
  X(deprecated,                      "Deprecated",                           1,  in_member,      true) \
  X(synthetic,                       "Synthetic",                            1,  in_member,      true) \
  X(record,                          "Record",                               16, in_class,       false) \
  X(permitted_subclasses,            "PermittedSubclasses",                  17, in_class,       false) \
  X(source_debug_extension,          "SourceDebugExtension",                 1,  in_class,       false) \
  X(annotation_default,              "AnnotationDefault",                    5,  in_method,      false) \
  X(invisible_annotations,           "RuntimeInvisibleAnnotations",          5,  in_declaration, false) \
  X(parameter_annotations,           "RuntimeVisibleParameterAnnotations",   5,  in_method,      false) \
  X(invisible_parameter_annotations, "RuntimeInvisibleParameterAnnotations", 5,  in_method,      false) \
  X(type_annotations,                "RuntimeVisibleTypeAnnotations",        5,  in_declaration, false) \
  X(invisible_type_annotations,      "RuntimeInvisibleTypeAnnotations",      5,  in_declaration, false)
// clang-format on

enum class AttributeKind : uint8_t {
#define X(kind, name, release, places, repeatable) kind,
  CARAFE_ATTRIBUTES(X)
#undef X
      unknown,
};

struct AttributeFacts {
  std::string_view name;
  uint16_t first_version;
  uint8_t places;
  bool repeatable;
};

inline constexpr AttributeFacts attribute_facts[] = {
#define X(kind, name, release, places, repeatable) {name, version_of_java(release), places, repeatable},
    CARAFE_ATTRIBUTES(X)
#undef X
        {"", 0, 0, true}};

constexpr const AttributeFacts& facts_of(AttributeKind kind) { return attribute_facts[static_cast<int>(kind)]; }

constexpr AttributeKind attribute_kind(std::string_view text) {
#define X(kind, name, release, places, repeatable) \
  if (text == std::string_view(name)) return AttributeKind::kind;
  CARAFE_ATTRIBUTES(X)
#undef X
  return AttributeKind::unknown;
}

}  // namespace carafe
