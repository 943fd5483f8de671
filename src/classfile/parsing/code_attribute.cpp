// The Code attribute (JVMS 4.7.3) and its debugging tables. The instructions and the stack map are the verifier's.
#include "classfile/parsing/format_checker.h"

namespace carafe {

Result<void> FormatChecker::parse_code(Owner& method, uint32_t length) {
  if (method.access & (acc_native | acc_abstract)) return malformed("Code attribute in native or abstract methods");
  size_t end = size_t{offset()} + length;
  TRY(need(8));
  at_ += 2;  // Any max_stack will do.
  max_locals_ = u2();
  code_length_ = u4();
  if (argument_slots_ > max_locals_) return malformed("Arguments can't fit into locals");
  if (code_length_ == 0 || code_length_ > UINT16_MAX) return malformed("Invalid method Code length {}", code_length_);
  TRY(need(code_length_));
  method.code_offset = offset();
  if (options_.trusted) return {};
  at_ += code_length_;
  TRY(parse_exception_table());

  variables_.clear();
  generic_variables_.clear();
  Owner code{.place = in_code};
  TRY(parse_attributes(code));
  if (offset() != end) return malformed("Code segment has wrong length");
  return match_local_variables();
}

Result<void> FormatChecker::parse_exception_table() {
  TRY(need(2));
  size_t count = u2();
  TRY(need(count * 8));
  for (; count > 0; count--) {
    ExceptionHandler row{.start = u2(), .end = u2(), .handler = u2(), .catch_type = u2()};
    if (row.start >= row.end || row.end > code_length_) return malformed("Illegal exception table range");
    if (row.handler >= code_length_) return malformed("Illegal exception table handler");
    if (row.catch_type != 0 && !is_class(row.catch_type)) {
      return malformed("Catch type in exception table has bad constant type");
    }
  }
  return {};
}

Result<void> FormatChecker::check_line_numbers() {
  for (int count = u2(); count > 0; count--) {
    if (u4() >> 16 >= code_length_) return malformed("Invalid pc in LineNumberTable");
  }
  return {};
}

Result<void> FormatChecker::check_local_variables(AttributeKind kind) {
  std::string_view table = facts_of(kind).name;
  bool generic = kind == AttributeKind::local_variable_types;
  for (int count = u2(); count > 0; count--) {
    uint64_t start = u2();
    uint64_t length = u2();
    uint16_t name = u2();
    uint16_t type = u2();
    uint64_t slot = u2();
    if (start >= code_length_) return malformed("Invalid start_pc {} in {}", start, table);
    if (start + length > code_length_) return malformed("Invalid length {} in {}", length, table);
    if (!is_utf8(name)) return malformed("Name index {} in {} has bad constant type", name, table);
    if (!is_utf8(type)) return malformed("Signature index {} in {} has bad constant type", type, table);
    TRY(check_field_name(name));
    if (!generic) TRY(check_field_descriptor(file_.utf8(name), type));
    int slots = generic ? 1 : slots_of(basic_type_of(file_.utf8(type)[0]));
    if (slot + slots > max_locals_) return malformed("Invalid index {} in {}", slot, table);
    (generic ? generic_variables_ : variables_).push_back((start << 48) | (slot << 32) | (length << 16) | name);
  }
  return {};
}

Result<void> FormatChecker::match_local_variables() {
  if (variables_.empty() || !since_java(5)) return {};
  auto name_of = [&](uint64_t variable) { return file_.utf8(static_cast<uint16_t>(variable)); };
  if (const uint64_t* twice = find_duplicate(variables_)) {
    return malformed("Duplicated LocalVariableTable attribute entry for '{}'", name_of(*twice));
  }
  for (uint64_t variable : generic_variables_) {
    if (!std::binary_search(variables_.begin(), variables_.end(), variable)) {
      return refuse("LVTT entry for '{}' in class file {} does not match any LVT entry", name_of(variable), name_);
    }
  }
  if (const uint64_t* twice = find_duplicate(generic_variables_)) {
    return malformed("Duplicated LocalVariableTypeTable attribute entry for '{}'", name_of(*twice));
  }
  return {};
}

}  // namespace carafe
