// The state of one run of the parser, private to this folder.
//
// It reads the file once, front to back. Every read follows a need() that covers it, and a constant is only looked at
// after its tag. The wording of each refusal is HotSpot's, because programs and tests compare it.
#pragma once

#include <algorithm>
#include <vector>

#include "classfile/parser.h"
#include "classfile/parsing/hints.h"
#include "classfile/parsing/syntax.h"

namespace carafe {

class FormatChecker {
 public:
  FormatChecker(Bytes bytes, const ParseOptions& options, Arena& arena, ClassFileError& error);

  Result<ClassFile> parse();

 private:
  // The class, field, method, code or record component whose attributes are being read, and what they said.
  struct Owner {
    Place place;
    uint16_t access = 0;
    uint16_t descriptor_index = 0;
    uint32_t seen = 0;
    Hints hints;
    uint16_t constant_value_index = 0;
    uint32_t code_offset = 0;

    bool has(AttributeKind kind) const { return (seen >> static_cast<int>(kind)) & 1; }
  };

  // What a UTF-8 constant has been found to be, so that none is scanned twice for the same thing.
  struct CheckedText {
    bool class_name : 1;
    bool field_name : 1;
    bool method_name : 1;
    bool field_descriptor : 1;
    bool method_descriptor : 1;
    uint16_t parameter_slots : 9;  // Saturates above the limit.
  };

  // outline.cpp
  Result<void> parse_version();
  Result<uint16_t> check_class_modifiers(uint16_t access, uint16_t recognized);
  Result<void> parse_this_class();
  Result<void> parse_supertypes();
  Result<void> parse_field(FieldInfo& field);
  Result<void> parse_method(MethodInfo& method);
  Result<uint16_t> check_method_modifiers(uint16_t access, std::string_view name);
  Result<Owner> parse_member_attributes(MemberInfo& member, Place place);
  template <typename Member>
  Result<std::span<const Member>> parse_members(const char* noun, Result<void> (FormatChecker::*parse_one)(Member&));

  // constant_pool.cpp
  Result<void> parse_constant_pool();
  Result<void> index_constants(std::span<uint32_t> offsets);
  Result<size_t> measure_constant(ConstantTag tag);
  Result<void> check_references(size_t index);
  Result<void> check_method_handle_reference(size_t index);
  Result<void> check_meaning(size_t index);
  Result<void> check_member_meaning(size_t index);
  Result<void> check_name_and_type(uint16_t name_index, uint16_t descriptor_index);
  Result<void> check_class_name(uint16_t index);
  Result<void> check_field_name(uint16_t index);
  Result<void> check_method_name(uint16_t index);
  Result<void> check_field_descriptor(std::string_view name, uint16_t index);
  Result<void> check_method_descriptor(std::string_view name, uint16_t index);
  Thrown refuse_descriptor(Syntax::Fault fault, const char* noun, std::string_view name, std::string_view descriptor);

  // attribute_tables.cpp
  Result<Attributes> parse_attributes(Owner& owner);
  Result<void> parse_attribute(Owner& owner, AttributeKind kind, uint32_t length);
  Thrown refuse_attribute_name(Place place, uint16_t index);
  Thrown refuse_repetition(Place place, AttributeKind kind);
  Result<void> parse_signature(Place place, uint32_t length);
  Result<void> parse_constant_value(Owner& field, uint32_t length);
  Result<void> parse_class_list(AttributeKind kind, uint32_t length);
  Result<void> parse_nest_host(uint32_t length);
  Result<void> parse_enclosing_method(uint32_t length);
  Result<void> parse_inner_classes(uint32_t length);
  Result<void> check_nesting(Bytes rows);
  Result<void> parse_record(uint32_t length);
  Result<void> parse_bootstrap_methods(uint32_t length);

  // code_attribute.cpp
  Result<void> parse_code(Owner& method, uint32_t length);
  Result<void> parse_exception_table();
  Result<void> check_line_numbers();
  Result<void> check_local_variables(AttributeKind kind);
  Result<void> match_local_variables();

  size_t remaining() const { return end_ - at_; }
  uint32_t offset() const { return static_cast<uint32_t>(at_ - file_.bytes.data()); }
  Result<void> need(size_t size) {
    if (remaining() < size) [[unlikely]]
      return refuse("Truncated class file");
    return {};
  }
  uint16_t u2() { return read_u2(std::exchange(at_, at_ + 2)); }
  uint32_t u4() { return read_u4(std::exchange(at_, at_ + 4)); }

  bool is_utf8(size_t index) const { return file_.tag(index) == ConstantTag::utf8; }
  bool is_class(size_t index) const { return file_.tag(index) == ConstantTag::class_; }
  bool is_array_class(size_t index) const { return file_.class_name(index).starts_with('['); }
  bool is_interface() const { return (file_.access & acc_interface) != 0; }
  bool since_java(int release) const { return file_.major_version >= version_of_java(release); }
  Syntax syntax() const { return Syntax(file_.major_version); }

  // Raises a ClassFormatError.
  template <typename... Args>
  [[gnu::cold, gnu::noinline]] Thrown refuse(fmt::format_string<Args...> pattern, Args... arguments) {
    return error_.raise(ClassFileError::Kind::class_format, fmt::vformat(pattern, fmt::make_format_args(arguments...)));
  }
  // The same, and the message goes on to name the file.
  template <typename... Args>
  [[gnu::cold, gnu::noinline]] Thrown malformed(fmt::format_string<Args...> pattern, Args... arguments) {
    return refuse("{} in class file {}", fmt::vformat(pattern, fmt::make_format_args(arguments...)), name_);
  }

  // Sorts the items.
  template <typename T>
  static const T* find_duplicate(std::vector<T>& items) {
    std::sort(items.begin(), items.end());
    auto duplicate = std::adjacent_find(items.begin(), items.end());
    return duplicate == items.end() ? nullptr : &*duplicate;
  }

  const uint8_t* at_;
  const uint8_t* end_;
  const ParseOptions& options_;
  Arena& arena_;
  ClassFileError& error_;
  ClassFile file_{};
  std::string_view name_;
  std::vector<CheckedText> checked_;  // By constant; empty for a trusted file.
  size_t bootstrap_methods_needed_ = 0;
  ConstantTag module_tag_ = ConstantTag::unusable;  // Of a constant that only a module descriptor may hold.

  // Of the method that is being read. A variable is its range, name and slot, packed.
  int argument_slots_ = 0;
  uint32_t code_length_ = 0;
  uint16_t max_locals_ = 0;
  std::vector<uint64_t> variables_;
  std::vector<uint64_t> generic_variables_;
};

}  // namespace carafe
