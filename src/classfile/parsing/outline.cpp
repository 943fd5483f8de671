// The outline of a class file (JVMS 4.1), its fields (4.5) and its methods (4.6).
#include "classfile/parser.h"

#include <tuple>

#include "classfile/parsing/format_checker.h"
#include "classfile/parsing/modifiers.h"

namespace carafe {
namespace {

constexpr uint32_t magic_number = 0xcafebabe;
constexpr uint16_t preview_minor_version = 0xffff;
constexpr std::string_view object_name = "java/lang/Object";

constexpr uint16_t class_modifiers =
    acc_public | acc_final | acc_super | acc_interface | acc_abstract | acc_synthetic | acc_annotation | acc_enum;
constexpr uint16_t member_modifiers = acc_public | acc_private | acc_protected | acc_static | acc_final | acc_synthetic;
constexpr uint16_t field_modifiers = member_modifiers | acc_volatile | acc_transient | acc_enum;
constexpr uint16_t method_modifiers =
    member_modifiers | acc_synchronized | acc_bridge | acc_varargs | acc_native | acc_abstract | acc_strict;

// Empty if the version is supported.
std::string version_complaint(std::string_view name, uint16_t major, uint16_t minor, bool preview_enabled) {
  auto version = [&] { return format("(class file version {}.{})", major, minor); };
  if (major < lowest_supported_version) {
    return format("{} {} was compiled with an invalid major version", name, version());
  }
  if (major > highest_supported_version) {
    return format(
        "{} has been compiled by a more recent version of the Java Runtime {}, this version of the Java Runtime only "
        "recognizes class file versions up to {}.0",
        name, version(), highest_supported_version);
  }
  if (major < version_of_java(12) || minor == 0) return {};
  if (minor != preview_minor_version) {
    return format("{} {} was compiled with an invalid non-zero minor version", name, version());
  }
  if (major != highest_supported_version) {
    return format(
        "{} {} was compiled with preview features that are unsupported. This version of the Java Runtime only "
        "recognizes preview features for class file version {}.{}",
        name, version(), highest_supported_version, preview_minor_version);
  }
  if (preview_enabled) return {};
  return format("Preview features are not enabled for {} {}. Try running with '--enable-preview'", name, version());
}

}  // namespace

FormatChecker::FormatChecker(Bytes bytes, const ParseOptions& options, Arena& arena, ClassFileError& error)
    : at_(bytes.data()),
      end_(bytes.data() + bytes.size()),
      options_(options),
      arena_(arena),
      error_(error),
      name_(options.expected_name.empty() ? "<Unknown>" : options.expected_name) {
  file_.bytes = bytes;
}

Result<ClassFile> FormatChecker::parse() {
  TRY(parse_version());
  TRY(parse_constant_pool());
  TRY(parse_this_class());
  TRY(parse_supertypes());
  file_.fields = TRY(parse_members("field", &FormatChecker::parse_field));
  file_.methods = TRY(parse_members("method", &FormatChecker::parse_method));

  Owner owner{.place = in_class, .access = file_.access};
  file_.attributes = TRY(parse_attributes(owner));
  file_.access = owner.access;
  file_.hints = owner.hints.flags;
  if (file_.bootstrap_offsets.size() < bootstrap_methods_needed_)
    return malformed("Missing BootstrapMethods attribute");
  if (remaining() != 0) return refuse("Extra bytes at the end of class file {}", name_);

  if (file_.name() == object_name && file_.interfaces().size() != 0) {
    return malformed("java.lang.Object cannot implement an interface");
  }
  if (is_interface() && file_.super_index != 0 && file_.class_name(file_.super_index) != object_name) {
    return malformed("Interfaces must have java.lang.Object as superclass");
  }
  return file_;
}

Result<void> FormatChecker::parse_version() {
  TRY(need(8));
  if (uint32_t magic = u4(); magic != magic_number) return malformed("Incompatible magic value {}", magic);
  file_.minor_version = u2();
  file_.major_version = u2();
  std::string complaint = version_complaint(name_, file_.major_version, file_.minor_version, options_.preview_enabled);
  if (!complaint.empty()) return error_.raise(ClassFileError::Kind::unsupported_class_version, std::move(complaint));
  return {};
}

// An inner class has more modifiers, which `recognized` adds.
Result<uint16_t> FormatChecker::check_class_modifiers(uint16_t access, uint16_t recognized) {
  if (since_java(9) && (access & acc_module)) {
    return error_.raise(ClassFileError::Kind::no_class_def_found,
                        format("{} is not a class because access_flag ACC_MODULE is set", name_));
  }
  access &= class_modifiers | recognized;
  if ((access & acc_interface) && !since_java(6)) access |= acc_abstract;
  if (!options_.trusted && !are_legal_class_modifiers(access, file_.major_version)) {
    return refuse("Illegal class modifiers in class {}: 0x{:X}", name_, access);
  }
  return access;
}

Result<void> FormatChecker::parse_this_class() {
  TRY(need(8));
  file_.access = TRY(check_class_modifiers(u2(), 0));
  if (module_tag_ != ConstantTag::unusable) return malformed("Unknown constant tag {}", static_cast<int>(module_tag_));
  file_.this_index = u2();
  if (!is_class(file_.this_index)) return malformed("Invalid this class index {} in constant pool", file_.this_index);
  if (is_array_class(file_.this_index)) return malformed("Bad class name");
  if (!options_.expected_name.empty() && file_.name() != name_) {
    return error_.raise(ClassFileError::Kind::no_class_def_found, format("{} (wrong name: {})", name_, file_.name()));
  }
  name_ = file_.name();
  return {};
}

Result<void> FormatChecker::parse_supertypes() {
  file_.super_index = u2();
  if (file_.super_index == 0 ? name_ != object_name : !is_class(file_.super_index)) {
    return malformed("Invalid superclass index {}", file_.super_index);
  }
  if (file_.super_index != 0 && is_array_class(file_.super_index)) return malformed("Bad superclass name");

  file_.interfaces_offset = offset();
  size_t count = u2();
  std::vector<std::string_view> names;
  for (size_t i = 0; i < count; i++) {
    TRY(need(2));
    uint16_t index = u2();
    if (!is_class(index)) return malformed("Interface name has bad constant pool index {}", index);
    if (is_array_class(index)) return malformed("Bad interface name");
    if (!options_.trusted && count > 1) names.push_back(file_.class_name(index));
  }
  if (const auto* name = find_duplicate(names)) return malformed("Duplicate interface name \"{}\"", *name);
  return {};
}

template <typename Member>
Result<std::span<const Member>> FormatChecker::parse_members(const char* noun,
                                                             Result<void> (FormatChecker::*parse_one)(Member&)) {
  TRY(need(2));
  size_t count = u2();
  std::span<Member> members = arena_.make_array<Member>(count);
  for (Member& member : members) {
    TRY(need(8));
    member.access = u2();
    member.name_index = u2();
    member.descriptor_index = u2();
    TRY((this->*parse_one)(member));
  }
  if (options_.trusted || count < 2) return members;

  std::vector<std::tuple<uint32_t, std::string_view, std::string_view>> identities;
  identities.reserve(count);
  for (const Member& member : members) {
    identities.emplace_back(member.key, file_.utf8(member.name_index), file_.utf8(member.descriptor_index));
  }
  if (const auto* twice = find_duplicate(identities)) {
    return malformed(R"(Duplicate {} name "{}" with signature "{}")", noun, std::get<1>(*twice), std::get<2>(*twice));
  }
  return members;
}

Result<FormatChecker::Owner> FormatChecker::parse_member_attributes(MemberInfo& member, Place place) {
  Owner owner{.place = place, .access = member.access, .descriptor_index = member.descriptor_index};
  member.attributes = TRY(parse_attributes(owner));
  member.access = owner.access;
  member.hints = owner.hints.flags;
  member.key = member_key(file_.utf8(member.name_index), file_.utf8(member.descriptor_index));
  return owner;
}

Result<void> FormatChecker::parse_field(FieldInfo& field) {
  field.access &= field_modifiers;
  if (!options_.trusted && !are_legal_field_modifiers(field.access, file_.major_version, is_interface())) {
    return refuse("Illegal field modifiers in class {}: 0x{:X}", name_, field.access);
  }
  if (!is_utf8(field.name_index)) return malformed("Invalid constant pool index {} for field name", field.name_index);
  TRY(check_field_name(field.name_index));
  if (!is_utf8(field.descriptor_index)) {
    return malformed("Invalid constant pool index {} for field signature", field.descriptor_index);
  }
  TRY(check_field_descriptor(file_.utf8(field.name_index), field.descriptor_index));

  Owner owner = TRY(parse_member_attributes(field, in_field));
  field.constant_value_index = owner.constant_value_index;
  field.contended_group = owner.hints.contended_group;
  return {};
}

Result<uint16_t> FormatChecker::check_method_modifiers(uint16_t access, std::string_view name) {
  if (name == "<clinit>") {
    if (!since_java(7)) return acc_static;
    if (!(access & acc_static)) return malformed("Method <clinit> is not static");
    return access & (acc_static | (since_java(17) ? 0 : acc_strict));
  }
  bool is_constructor = name == "<init>";
  bool legal = options_.trusted ||
               (is_interface() ? are_legal_interface_method_modifiers(access, file_.major_version)
                               : are_legal_class_method_modifiers(access, file_.major_version, is_constructor));
  if (!legal) return refuse("Method {} in class {} has illegal modifiers: 0x{:X}", name, name_, access);
  if (is_constructor && is_interface()) {
    return refuse("Interface cannot have a method named <init>, class file {}", name_);
  }
  return access & method_modifiers;
}

Result<void> FormatChecker::parse_method(MethodInfo& method) {
  if (!is_utf8(method.name_index)) {
    return malformed("Illegal constant pool index {} for method name", method.name_index);
  }
  TRY(check_method_name(method.name_index));
  if (!is_utf8(method.descriptor_index)) {
    return malformed("Illegal constant pool index {} for method signature", method.descriptor_index);
  }
  std::string_view name = file_.utf8(method.name_index);
  method.access = TRY(check_method_modifiers(method.access, name));
  TRY(check_method_descriptor(name, method.descriptor_index));
  argument_slots_ =
      options_.trusted ? 0 : checked_[method.descriptor_index].parameter_slots + (method.access & acc_static ? 0 : 1);
  if (argument_slots_ > max_argument_slots) return malformed("Too many arguments in method signature");

  method.code_offset = TRY(parse_member_attributes(method, in_method)).code_offset;
  if (method.code_offset != 0 || (method.access & (acc_native | acc_abstract))) return {};
  return malformed("Absent Code attribute in method that is not native or abstract");
}

Result<ClassFile> parse_class_file(Bytes bytes, const ParseOptions& options, Arena& arena, ClassFileError& error) {
  return FormatChecker(bytes, options, arena, error).parse();
}

}  // namespace carafe
