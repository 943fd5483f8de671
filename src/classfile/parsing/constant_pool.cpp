// The constant pool (JVMS 4.4). Constants may refer forwards, so it is indexed first, then each reference is checked
// for its kind, and last the names and descriptors for their syntax.
#include <array>

#include "classfile/parsing/format_checker.h"

namespace carafe {
namespace {

using enum ConstantTag;

struct ConstantFacts {
  uint8_t size;     // With the tag, and without the text of a UTF-8 constant. Zero for an unknown tag.
  uint8_t release;  // Of Java.
};

constexpr ConstantFacts facts_of(ConstantTag tag) {
  switch (tag) {
    case utf8:
    case class_:
    case string: return {3, 1};
    case integer:
    case float_:
    case field:
    case method:
    case interface_method:
    case name_and_type: return {5, 1};
    case long_:
    case double_: return {9, 1};
    case method_handle: return {4, 7};
    case method_type: return {3, 7};
    case invoke_dynamic: return {5, 7};
    case module:
    case package: return {3, 9};
    case dynamic: return {5, 11};
    default: return {0, 1};
  }
}

}  // namespace

Result<void> FormatChecker::parse_constant_pool() {
  TRY(need(3));
  size_t count = u2();
  if (count == 0) return malformed("Illegal constant pool size 0");
  std::span<uint32_t> offsets = arena_.make_array<uint32_t>(count);
  file_.constant_offsets = offsets;
  if (options_.trusted) return index_constants(offsets);
  for (size_t index = 1; index < count; index++) {
    ConstantTag tag{*at_};
    offsets[index] = offset();
    if ((tag == long_ || tag == double_) && ++index == count) {
      return malformed("Invalid constant pool entry {}", index - 1);
    }
    at_ += TRY(measure_constant(tag));
  }
  // What a module descriptor is refused with depends on the access flags, which come next.
  if (module_tag_ != unusable) return {};

  for (size_t index = 1; index < count; index++) TRY(check_references(index));
  checked_.resize(count);
  for (size_t index = 1; index < count; index++) TRY(check_meaning(index));
  return {};
}

// The order of the tags is irregular, so this looks sizes up and does not branch on them.
Result<void> FormatChecker::index_constants(std::span<uint32_t> offsets) {
  static constexpr auto sizes = [] {
    std::array<uint8_t, 256> table{};
    for (size_t tag = 0; tag < table.size(); tag++) table[tag] = facts_of(static_cast<ConstantTag>(tag)).size;
    return table;
  }();
  const uint8_t* start = file_.bytes.data();
  size_t at = offset();
  for (size_t index = 1; index < offsets.size(); index++) {
    if (at + 3 > file_.bytes.size()) return refuse("Truncated class file");
    ConstantTag tag{start[at]};
    offsets[index] = at;
    size_t text_size = read_u2(start + at + 1) & -size_t{tag == utf8};
    at += sizes[start[at]] + text_size;
    if (tag == long_ || tag == double_) index++;
    if (tag == module || tag == package) module_tag_ = tag;
  }
  TRY(need(at - offset()));
  at_ = start + at;
  return {};
}

// Makes sure of one more byte, which is the next constant's tag.
inline Result<size_t> FormatChecker::measure_constant(ConstantTag tag) {
  if (tag == utf8) {
    TRY(need(3));
    size_t length = read_u2(at_ + 1);
    TRY(need(3 + length + 1));
    if (!syntax().is_utf8({reinterpret_cast<const char*>(at_ + 3), length})) {
      return malformed("Illegal UTF8 string in constant pool");
    }
    return 3 + length;
  }
  ConstantFacts facts = facts_of(tag);
  bool of_module = tag == module || tag == package;
  if (facts.size == 0 || (of_module && !since_java(facts.release))) {
    return malformed("Unknown constant tag {}", static_cast<int>(tag));
  }
  if (!since_java(facts.release)) {
    return malformed("Class file version does not support constant tag {}", static_cast<int>(tag));
  }
  if (of_module && module_tag_ == unusable) module_tag_ = tag;
  TRY(need(facts.size + 1));
  return facts.size;
}

inline Result<void> FormatChecker::check_references(size_t index) {
  auto expect = [&](uint16_t target, ConstantTag tag) -> Result<void> {
    if (file_.tag(target) != tag) return malformed("Invalid constant pool index {}", target);
    return {};
  };
  switch (file_.tag(index)) {
    case class_:
    case string:
    case method_type: return expect(file_.first_operand(index), utf8);
    case field:
    case method:
    case interface_method:
      TRY(expect(file_.first_operand(index), class_));
      return expect(file_.second_operand(index), name_and_type);
    case name_and_type: TRY(expect(file_.first_operand(index), utf8)); return expect(file_.second_operand(index), utf8);
    case dynamic:
    case invoke_dynamic:
      bootstrap_methods_needed_ = std::max<size_t>(bootstrap_methods_needed_, file_.first_operand(index) + 1);
      return expect(file_.second_operand(index), name_and_type);
    case method_handle: return check_method_handle_reference(index);
    default: return {};
  }
}

Result<void> FormatChecker::check_method_handle_reference(size_t index) {
  uint16_t target = file_.method_handle_member_index(index);
  if (target == 0 || target >= file_.constant_count()) return malformed("Invalid constant pool index {}", target);
  auto expect = [&](bool fits, const char* noun) -> Result<void> {
    if (!fits) return refuse("Invalid constant pool index {} in class file {} (not {})", target, name_, noun);
    return {};
  };
  ConstantTag tag = file_.tag(target);
  switch (file_.method_handle_kind(index)) {
    case ReferenceKind::get_field:
    case ReferenceKind::get_static:
    case ReferenceKind::put_field:
    case ReferenceKind::put_static: return expect(tag == field, "a field");
    case ReferenceKind::invoke_virtual:
    case ReferenceKind::new_invoke_special: return expect(tag == method, "a method");
    case ReferenceKind::invoke_static:
    case ReferenceKind::invoke_special:
      return expect(tag == method || (tag == interface_method && since_java(8)), "a method");
    case ReferenceKind::invoke_interface: return expect(tag == interface_method, "an interface method");
    default: return malformed("Bad method handle kind at constant pool index {}", index);
  }
}

inline Result<void> FormatChecker::check_meaning(size_t index) {
  switch (file_.tag(index)) {
    case class_: return check_class_name(file_.first_operand(index));
    case name_and_type: return check_name_and_type(file_.first_operand(index), file_.second_operand(index));
    case method_type: return check_method_descriptor("type", file_.first_operand(index));
    case field:
    case method:
    case interface_method:
    case dynamic:
    case invoke_dynamic: return check_member_meaning(index);
    case method_handle: {
      ReferenceKind kind = file_.method_handle_kind(index);
      if (kind < ReferenceKind::invoke_virtual || kind == ReferenceKind::invoke_interface) return {};
      uint16_t name_index = file_.first_operand(file_.second_operand(file_.method_handle_member_index(index)));
      bool constructs = kind == ReferenceKind::new_invoke_special;
      if (constructs == (file_.utf8(name_index) == "<init>")) return {};
      return malformed("Bad {} name at constant pool index {}", constructs ? "constructor" : "method", name_index);
    }
    default: return {};
  }
}

Result<void> FormatChecker::check_member_meaning(size_t index) {
  ConstantTag tag = file_.tag(index);
  auto [name, descriptor] = file_.member(index);
  bool wants_method = tag != field && tag != dynamic;
  if (descriptor.starts_with('(') != wants_method) {
    const char* variable_noun = tag == field ? "Field" : "CONSTANT_Dynamic";
    return refuse_descriptor(Syntax::Fault::malformed, wants_method ? "Method" : variable_noun, name, descriptor);
  }
  if (tag == method && name.starts_with('<') && name != "<init>") {
    return malformed("Bad method name at constant pool index {}", file_.first_operand(file_.second_operand(index)));
  }
  return {};
}

Result<void> FormatChecker::check_name_and_type(uint16_t name_index, uint16_t descriptor_index) {
  for (uint16_t index : {descriptor_index, name_index}) {
    if (file_.utf8(index).empty()) {
      return refuse("Illegal zero length constant pool entry at {} in class {}", index, name_);
    }
  }
  if (file_.utf8(descriptor_index).starts_with('(')) {
    TRY(check_method_name(name_index));
    return check_method_descriptor(file_.utf8(name_index), descriptor_index);
  }
  TRY(check_field_name(name_index));
  return check_field_descriptor(file_.utf8(name_index), descriptor_index);
}

Result<void> FormatChecker::check_class_name(uint16_t index) {
  if (checked_[index].class_name) return {};
  std::string_view name = file_.utf8(index);
  Syntax::Fault fault = Syntax::Fault::none;
  if (name.starts_with('[')) {
    fault = syntax().check_field_descriptor(name);
  } else if (!syntax().is_class_name(name)) {
    fault = Syntax::Fault::malformed;
  }
  if (fault == Syntax::Fault::malformed) return malformed("Illegal class name \"{}\"", name);
  if (fault != Syntax::Fault::none) return refuse_descriptor(fault, "Class", name, name);
  checked_[index].class_name = true;
  return {};
}

Result<void> FormatChecker::check_field_name(uint16_t index) {
  if (options_.trusted || checked_[index].field_name) return {};
  std::string_view name = file_.utf8(index);
  if (!syntax().is_field_name(name)) return refuse("Illegal field name \"{}\" in class {}", name, name_);
  checked_[index].field_name = true;
  return {};
}

Result<void> FormatChecker::check_method_name(uint16_t index) {
  if (options_.trusted || checked_[index].method_name) return {};
  std::string_view name = file_.utf8(index);
  if (!syntax().is_method_name(name)) return refuse("Illegal method name \"{}\" in class {}", name, name_);
  checked_[index].method_name = true;
  return {};
}

Result<void> FormatChecker::check_field_descriptor(std::string_view name, uint16_t index) {
  if (options_.trusted || checked_[index].field_descriptor) return {};
  Syntax::Fault fault = syntax().check_field_descriptor(file_.utf8(index));
  if (fault != Syntax::Fault::none) return refuse_descriptor(fault, "Field", name, file_.utf8(index));
  checked_[index].field_descriptor = true;
  return {};
}

Result<void> FormatChecker::check_method_descriptor(std::string_view name, uint16_t index) {
  if (options_.trusted) return {};
  std::string_view descriptor = file_.utf8(index);
  if (!checked_[index].method_descriptor) {
    int slots = 0;
    Syntax::Fault fault = syntax().check_method_descriptor(descriptor, slots);
    if (fault != Syntax::Fault::none) return refuse_descriptor(fault, "Method", name, descriptor);
    checked_[index].method_descriptor = true;
    checked_[index].parameter_slots = std::min(slots, max_argument_slots + 1);
  }
  if (!name.starts_with('<')) return {};
  bool suits_initializer = name == "<clinit>" && since_java(7) ? descriptor == "()V" : descriptor.ends_with('V');
  if (!suits_initializer) return refuse_descriptor(Syntax::Fault::malformed, "Method", name, descriptor);
  return {};
}

Thrown FormatChecker::refuse_descriptor(Syntax::Fault fault, const char* noun, std::string_view name,
                                        std::string_view descriptor) {
  switch (fault) {
    case Syntax::Fault::bad_class_name:
      return malformed("Class name is empty or contains illegal character in descriptor");
    case Syntax::Fault::too_many_dimensions: return malformed("Array type descriptor has more than 255 dimensions");
    default: return refuse(R"({} "{}" in class {} has illegal signature "{}")", noun, name, name_, descriptor);
  }
}

}  // namespace carafe
