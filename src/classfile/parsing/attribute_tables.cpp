// Attribute tables (JVMS 4.7), and every attribute but those of code.
//
// When an attribute's own function is called, only the first four bytes of its content are known to be in the file, so
// that an absurd length is reported as that attribute's fault.
#include "base/hash_map.h"
#include "classfile/parsing/format_checker.h"

namespace carafe {
namespace {

bool is_loadable(ConstantTag tag) {
  using enum ConstantTag;
  return (tag >= integer && tag <= string) || (tag >= method_handle && tag <= dynamic);
}

// Whether the attribute is a two-byte count and as many rows.
bool is_table(const uint8_t* content, uint32_t length, uint32_t row_size) {
  return length >= 2 && length == 2 + (read_u2(content) * row_size);
}

const char* noun_of(Place place) {
  switch (place) {
    case in_field: return "field";
    case in_method: return "method";
    case in_code: return "code";
    case in_record_component: return "Record component";
    default: return "classfile";
  }
}

}  // namespace

Result<Attributes> FormatChecker::parse_attributes(Owner& owner) {
  TRY(need(2));
  Attributes table{offset()};
  for (int count = u2(); count > 0; count--) {
    TRY(need(6));
    uint16_t name_index = u2();
    uint32_t length = u4();
    if (!is_utf8(name_index)) return refuse_attribute_name(owner.place, name_index);
    TRY(need(std::min(length, 4U)));
    const uint8_t* content = at_;

    AttributeKind kind = attribute_kind(file_.utf8(name_index));
    const AttributeFacts& facts = facts_of(kind);
    bool ignored = !(facts.places & owner.place) || file_.major_version < facts.first_version ||
                   (kind == AttributeKind::constant_value && !(owner.access & acc_static));
    if (!ignored) {
      if (owner.has(kind) && !facts.repeatable) return refuse_repetition(owner.place, kind);
      owner.seen |= 1U << static_cast<int>(kind);
      TRY(parse_attribute(owner, kind, length));
    }
    at_ = content;
    TRY(need(length));
    at_ += length;
  }
  return table;
}

Thrown FormatChecker::refuse_attribute_name(Place place, uint16_t index) {
  switch (place) {
    case in_class: return malformed("Attribute name has bad constant pool index {}", index);
    case in_field: return malformed("Invalid field attribute index {}", index);
    case in_record_component: return malformed("Invalid Record attribute name index {}", index);
    default: return malformed("Invalid {} attribute name index {}", noun_of(place), index);
  }
}

Thrown FormatChecker::refuse_repetition(Place place, AttributeKind kind) {
  const AttributeFacts& facts = facts_of(kind);
  if (kind == AttributeKind::constant_value) return malformed("Duplicate ConstantValue attribute");
  if (place == in_class || place == in_code || facts.first_version == lowest_supported_version) {
    return malformed("Multiple {} attributes", facts.name);
  }
  return malformed("Multiple {} attributes for {}", facts.name, noun_of(place));
}

Result<void> FormatChecker::parse_attribute(Owner& owner, AttributeKind kind, uint32_t length) {
  using enum AttributeKind;
  switch (kind) {
    case code: return parse_code(owner, length);
    case line_numbers:
      if (!is_table(at_, length, 4)) return malformed("LineNumberTable attribute has wrong length");
      TRY(need(length));
      return check_line_numbers();
    case local_variables:
    case local_variable_types:
      if (!is_table(at_, length, 10)) return malformed("{} has wrong length", facts_of(kind).name);
      TRY(need(length));
      return check_local_variables(kind);
    case signature: return parse_signature(owner.place, length);
    case constant_value: return parse_constant_value(owner, length);
    case annotations:
      TRY(need(length));
      owner.hints = find_hints(file_, {at_, length}, owner.place, options_.privileged);
      return {};
    case synthetic: owner.access |= acc_synthetic; [[fallthrough]];
    case deprecated:
      if (length == 0) return {};
      return malformed("Invalid {} {} attribute length {}", facts_of(kind).name, noun_of(owner.place), length);
    case method_parameters:
      if (length > 0 && length == 1 + (*at_ * 4U)) return {};
      return refuse("Invalid MethodParameters method attribute length {} in class file", length);
    case source_file:
      if (length != 2) return malformed("Wrong SourceFile attribute length");
      if (is_utf8(read_u2(at_))) return {};
      return malformed("Invalid SourceFile attribute at constant pool index {}", read_u2(at_));
    case exceptions: return parse_class_list(kind, length);
    case nest_host:
      if (owner.has(nest_members)) return malformed("Conflicting NestMembers and NestHost attributes");
      return parse_nest_host(length);
    case nest_members:
      if (owner.has(nest_host)) return malformed("Conflicting NestHost and NestMembers attributes");
      return parse_class_list(kind, length);
    case permitted_subclasses:
      if (owner.access & acc_final) return refuse("PermittedSubclasses attribute in final class file {}", name_);
      return parse_class_list(kind, length);
    case enclosing_method: return parse_enclosing_method(length);
    case inner_classes: return parse_inner_classes(length);
    case record: return parse_record(length);
    case bootstrap_methods: return parse_bootstrap_methods(length);
    default: return {};
  }
}

Result<void> FormatChecker::parse_signature(Place place, uint32_t length) {
  if (length != 2) {
    if (place == in_class) return malformed("Wrong Signature attribute length {}", length);
    if (place == in_field) return malformed("Wrong size {} for field's Signature attribute", length);
    return malformed("Invalid Signature attribute length {}{}", length,
                     place == in_method ? "" : " in Record component");
  }
  uint16_t index = u2();
  if (is_utf8(index)) return {};
  if (place == in_class) return malformed("Invalid constant pool index {} in Signature attribute", index);
  return malformed("Invalid Signature attribute at constant pool index {}", index);
}

Result<void> FormatChecker::parse_constant_value(Owner& field, uint32_t length) {
  if (length != 2) return malformed("Invalid ConstantValue field attribute length {}", length);
  uint16_t index = field.constant_value_index = u2();
  if (index == 0 || index >= file_.constant_count()) {
    return malformed("Bad initial value index {} in ConstantValue attribute", index);
  }
  std::string_view descriptor = file_.utf8(field.descriptor_index);
  ConstantTag wanted = ConstantTag::integer;
  switch (descriptor.empty() ? '[' : descriptor[0]) {
    case '[': return malformed("Unable to set initial value {}", index);
    case 'L':
      if (descriptor == "Ljava/lang/String;" && file_.tag(index) == ConstantTag::string) return {};
      return malformed("Bad string initial value");
    case 'J': wanted = ConstantTag::long_; break;
    case 'F': wanted = ConstantTag::float_; break;
    case 'D': wanted = ConstantTag::double_; break;
    default: break;
  }
  if (file_.tag(index) != wanted) return malformed("Inconsistent constant value type");
  return {};
}

Result<void> FormatChecker::parse_class_list(AttributeKind kind, uint32_t length) {
  const uint8_t* content = at_;
  TRY(need(kind == AttributeKind::exceptions ? 2 : std::max(length, 2U)));
  size_t count = u2();
  TRY(need(count * 2));
  for (; count > 0; count--) {
    uint16_t index = u2();
    if (is_class(index)) continue;
    if (kind == AttributeKind::exceptions) return malformed("Exception name has bad type at constant pool {}", index);
    return malformed("{} class_info_index {} has bad constant type",
                     kind == AttributeKind::nest_members ? "Nest member" : "Permitted subclass", index);
  }
  if (is_table(content, length, 2)) return {};
  if (kind == AttributeKind::exceptions) return malformed("Exceptions attribute has wrong length");
  return malformed("Wrong {} attribute length", facts_of(kind).name);
}

Result<void> FormatChecker::parse_nest_host(uint32_t length) {
  if (length != 2) return malformed("Wrong NestHost attribute length");
  uint16_t index = u2();
  if (!is_class(index)) return malformed("Nest-host class_info_index {} has bad constant type", index);
  return {};
}

Result<void> FormatChecker::parse_enclosing_method(uint32_t length) {
  if (length != 4) return malformed("Wrong EnclosingMethod attribute length {}", length);
  uint16_t class_index = u2();
  uint16_t method_index = u2();
  if (class_index == 0) return malformed("Invalid class index in EnclosingMethod attribute");
  if (!is_class(class_index)) return malformed("Invalid or out-of-bounds class index in EnclosingMethod attribute");
  if (method_index != 0 && file_.tag(method_index) != ConstantTag::name_and_type) {
    return malformed("Invalid or out-of-bounds method index in EnclosingMethod attribute");
  }
  return {};
}

Result<void> FormatChecker::parse_inner_classes(uint32_t length) {
  if (options_.trusted) return {};
  TRY(need(std::max(length, 2U)));
  size_t count = u2();
  TRY(need(count * 8));
  Bytes rows{at_, count * 8};
  for (; count > 0; count--) {
    uint16_t inner = u2();
    uint16_t outer = u2();
    uint16_t name = u2();
    if (!is_class(inner)) return malformed("inner_class_info_index {} has bad constant type", inner);
    if (outer != 0 && !is_class(outer)) return malformed("outer_class_info_index {} has bad constant type", outer);
    if (outer != 0 && is_array_class(outer)) return malformed("Outer class is an array class");
    if (name != 0 && !is_utf8(name)) return malformed("inner_name_index {} has bad constant type", name);
    if (inner == outer) return malformed("Class is both outer and inner class");
    TRY(check_class_modifiers(u2(), acc_private | acc_protected | acc_static));
  }
  TRY(check_nesting(rows));
  if (length != 2 + rows.size()) {
    if (since_java(5)) return malformed("Wrong InnerClasses attribute length");
    if (length < 2 + rows.size()) file_.ignores_inner_classes = true;
  }
  return {};
}

// Reflection walks outwards through these rows, so a circle or two answers for one class make the table useless.
Result<void> FormatChecker::check_nesting(Bytes rows) {
  struct Nesting {
    uint16_t outer;
    size_t walk;  // The first that came by.
  };
  std::vector<uint64_t> packed_rows;
  HashMap<std::string_view, Nesting> nestings;
  for (size_t row = 0; row < rows.size(); row += 8) {
    packed_rows.push_back(read_u8(&rows[row]));
    nestings.try_emplace(file_.class_name(read_u2(&rows[row])), Nesting{read_u2(&rows[row + 2]), 0});
  }
  if (find_duplicate(packed_rows) && since_java(5)) return malformed("Duplicate entry in InnerClasses attribute");

  for (size_t walk = 1; walk <= packed_rows.size(); walk++) {
    auto index = static_cast<uint16_t>(packed_rows[walk - 1] >> 48);
    if (walk < packed_rows.size() && packed_rows[walk] >> 48 == index) file_.ignores_inner_classes = true;
    while (index != 0) {
      auto found = nestings.find(file_.class_name(index));
      if (found == nestings.end()) break;
      Nesting& nesting = found.value();
      if (nesting.walk == walk) file_.ignores_inner_classes = true;
      if (nesting.walk != 0) break;
      nesting.walk = walk;
      index = nesting.outer;
    }
  }
  return {};
}

Result<void> FormatChecker::parse_record(uint32_t length) {
  TRY(need(length));
  const uint8_t* end = at_ + length;
  TRY(need(2));
  for (int count = u2(); count > 0; count--) {
    TRY(need(6));
    uint16_t name = u2();
    uint16_t descriptor = u2();
    if (!is_utf8(name)) return malformed("Invalid constant pool index {} for name in Record attribute", name);
    TRY(check_field_name(name));
    if (!is_utf8(descriptor)) {
      return malformed("Invalid constant pool index {} for descriptor in Record attribute", descriptor);
    }
    TRY(check_field_descriptor(file_.utf8(name), descriptor));
    Owner component{.place = in_record_component};
    TRY(parse_attributes(component));
  }
  if (at_ != end) return malformed("Record attribute has wrong length");
  return {};
}

Result<void> FormatChecker::parse_bootstrap_methods(uint32_t length) {
  TRY(need(length));
  const uint8_t* end = at_ + length;
  if (length < 2) return malformed("Invalid BootstrapMethods attribute length {}", length);
  size_t count = u2();
  if (count < bootstrap_methods_needed_) return malformed("Short length on BootstrapMethods");
  std::span<uint32_t> offsets = arena_.make_array<uint32_t>(count);
  for (uint32_t& entry : offsets) {
    entry = offset();
    TRY(need(4));
    uint16_t handle = u2();
    ptrdiff_t arguments = u2();
    if (file_.tag(handle) != ConstantTag::method_handle) {
      return malformed("bootstrap_method_index {} has bad constant type", handle);
    }
    if (arguments * 2 > end - at_) {
      return malformed("Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
    }
    for (; arguments > 0; arguments--) {
      uint16_t argument = u2();
      if (!is_loadable(file_.tag(argument))) return malformed("argument_index {} has bad constant type", argument);
    }
  }
  if (at_ != end) return malformed("Bad length on BootstrapMethods");
  file_.bootstrap_offsets = offsets;
  return {};
}

}  // namespace carafe
