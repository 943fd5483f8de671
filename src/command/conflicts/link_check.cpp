#include "command/conflicts/link_check.h"

#include <algorithm>

#include "classfile/instruction.h"
#include "classfile/verifier.h"

namespace carafe::command {
namespace {

constexpr std::string_view incompatible = "IncompatibleClassChangeError";

bool has(const Definition& type, uint16_t flags) { return (type.file->access & flags) != 0; }

std::string_view nest_host_of(const ClassFile& file) {
  const std::optional<Bytes> host = file.find_attribute(file.attributes, "NestHost");
  return host ? file.class_name(read_u2(host->data())) : file.name();
}

bool permits(const ClassFile& file, std::string_view subclass) {
  const std::optional<Bytes> content = file.find_attribute(file.attributes, "PermittedSubclasses");
  if (!content) return true;
  const IndexList permitted(content->data());
  for (size_t i = 0; i < permitted.size(); i++) {
    if (file.class_name(permitted[i]) == subclass) return true;
  }
  return false;
}

struct Wanted {
  std::string text(const Definition& holder) const {
    const std::string owner = dotted(holder.name());
    return is_field() ? format("{} {}.{}", source_type_name(member.descriptor), owner, member.name)
                      : source_method_name(owner, member.name, member.descriptor);
  }
  bool is_field() const { return !member.descriptor.starts_with('('); }

  const MemberInfo* declared_in(const ClassFile& file) const {
    const bool may_be_polymorphic =
        file.name() == "java/lang/invoke/MethodHandle" || file.name() == "java/lang/invoke/VarHandle";
    auto find = [&](auto members) -> const MemberInfo* {
      auto found = std::ranges::find_if(members, [&](const MemberInfo& each) {
        if (may_be_polymorphic && (each.access & acc_native) != 0) return file.utf8(each.name_index) == member.name;
        return each.key == key && file.utf8(each.name_index) == member.name &&
               file.utf8(each.descriptor_index) == member.descriptor;
      });
      return found == members.end() ? nullptr : &*found;
    };
    return is_field() ? find(file.fields) : find(file.methods);
  }

  NameAndType member;
  uint32_t key = member_key(member.name, member.descriptor);
};

struct Found {
  const Definition* holder = nullptr;
  const MemberInfo* member = nullptr;
};

class Checker final : ClassHierarchy {
 public:
  Checker(Definitions& definitions, const Definition& type)
      : definitions_(definitions), type_(type), file_(*type.file) {}

  std::vector<LinkFailure> run() && {
    if (file_.super_index != 0) check_supertype(file_.super_index, false);
    for (size_t i = 0; i < file_.interfaces().size(); i++) check_supertype(file_.interfaces()[i], true);
    if (is_complete(type_)) check_inherited_methods();
    if (is_complete(type_) && !has(type_, acc_abstract | acc_interface)) check_default_methods();
    if (file_.major_version > version_of_java(6)) verify();
    for (const MethodInfo& method : file_.methods) {
      if (method.code_offset != 0) check_code(file_.code(method));
    }
    return std::move(failures_);
  }

 private:
  void report(std::string_view kind, const Definition* other, const std::string& detail) {
    failures_.push_back({format("{}: {}", kind, detail), other});
  }

  bool is_complete(const Definition& type) { return std::ranges::count(definitions_.lineage(type), nullptr) == 0; }
  bool inherits(const Definition& type, const Definition* ancestor) {
    return std::ranges::count(definitions_.lineage(type), ancestor) != 0 || !is_complete(type);
  }
  bool shares_package(const Definition& other) const {
    return !other.is_in_jdk && package_of(other.name()) == package_of(type_.name());
  }

  // Null for an array too.
  const Definition* check_class(uint16_t index) {
    const std::string_view given = file_.class_name(index);
    const size_t depth = given.find_first_not_of('[');
    if (depth != 0 && given[depth] != 'L') return nullptr;
    const std::string_view name = depth == 0 ? given : class_name_of(given.substr(depth));
    const Definition* type = definitions_.winner(name);
    if (!type) {
      const std::span<const Definition> refused = definitions_.all(name);
      report("NoClassDefFoundError", refused.empty() ? nullptr : refused.data(), dotted(name));
    } else if (!has(*type, acc_public) && !shares_package(*type)) {
      report("IllegalAccessError", type, dotted(name) + " is not public");
    }
    return depth == 0 ? type : nullptr;
  }

  bool check_kind(const Definition& type, bool wants_interface) {
    if (has(type, acc_interface) == wants_interface) return true;
    report(incompatible, &type, dotted(type.name()) + (wants_interface ? " is not an interface" : " is an interface"));
    return false;
  }

  void check_supertype(uint16_t index, bool is_interface) {
    const Definition* super = check_class(index);
    if (!super || !check_kind(*super, is_interface)) return;
    if (has(*super, acc_final)) report(incompatible, super, dotted(super->name()) + " is final");
    if (!permits(*super->file, type_.name())) report(incompatible, super, dotted(super->name()) + " is sealed");
    if (std::ranges::count(definitions_.lineage(*super), &type_) != 0) {
      report("ClassCircularityError", super, dotted(super->name()));
    }
  }

  // The nearest class that declares it decides. Without one, any default method will do.
  bool is_implemented(const Wanted& wanted) {
    for (const Definition* each : definitions_.lineage(type_)) {
      const MemberInfo* member = wanted.declared_in(*each->file);
      if (!member || (member->access & (acc_static | acc_private)) != 0) continue;
      const bool has_code = (member->access & acc_abstract) == 0;
      if (has_code || !has(*each, acc_interface)) return has_code;
    }
    return false;
  }

  // Whether the default method of `interface` would be selected, and another just as well (JVMS 5.4.6).
  bool has_rival(const Definition& interface, const Wanted& wanted) {
    std::vector<const Definition*> declaring;
    for (const Definition* each : definitions_.lineage(type_)) {
      const MemberInfo* member = wanted.declared_in(*each->file);
      if (!member || (member->access & (acc_static | acc_private)) != 0) continue;
      if (!has(*each, acc_interface)) return false;
      declaring.push_back(each);
    }
    auto is_selected = [&](const Definition* each) {
      auto overrides = [&](const Definition* other) { return other != each && inherits(*other, each); };
      return (wanted.declared_in(*each->file)->access & acc_abstract) == 0 &&
             std::ranges::none_of(declaring, overrides);
    };
    // It is said once, of the first.
    auto first = std::ranges::find_if(declaring, is_selected);
    return first != declaring.end() && *first == &interface && std::any_of(first + 1, declaring.end(), is_selected);
  }

  void check_default_methods() {
    for (const Definition* super : definitions_.lineage(type_)) {
      for (const MethodInfo& method :
           has(*super, acc_interface) ? super->file->methods : std::span<const MethodInfo>()) {
        if ((method.access & (acc_abstract | acc_static | acc_private)) != 0) continue;
        const Wanted wanted{{super->file->utf8(method.name_index), super->file->utf8(method.descriptor_index)}};
        if (has_rival(*super, wanted))
          report(incompatible, super, wanted.text(*super) + " is one of two default methods");
      }
    }
  }

  void check_inherited_methods() {
    for (const Definition* super : std::span(definitions_.lineage(type_)).subspan(1)) {
      for (const MethodInfo& method : super->file->methods) {
        if ((method.access & (acc_abstract | acc_final)) == 0 || (method.access & (acc_static | acc_private)) != 0)
          continue;
        const Wanted wanted{{super->file->utf8(method.name_index), super->file->utf8(method.descriptor_index)}};
        if ((method.access & acc_final) != 0) {
          const MemberInfo* own = wanted.declared_in(file_);
          if (own && (own->access & (acc_static | acc_private)) == 0 &&
              ((method.access & (acc_public | acc_protected)) != 0 || shares_package(*super))) {
            report(incompatible, super, wanted.text(*super) + " is final, and overridden");
          }
        } else if (!has(type_, acc_abstract | acc_interface) && !is_implemented(wanted)) {
          report("AbstractMethodError", super, wanted.text(*super) + " is not implemented");
        }
      }
    }
  }

  // Neither a constructor nor an interface's static or private method is inherited.
  Found look_up(const Definition& type, const Wanted& wanted) {
    for (const Definition* each : definitions_.lineage(type)) {
      const MemberInfo* member = each ? wanted.declared_in(*each->file) : nullptr;
      if (!member) continue;
      const bool is_own = wanted.member.name == "<init>" || (!wanted.is_field() && has(*each, acc_interface) &&
                                                             (member->access & (acc_static | acc_private)) != 0);
      if (each == &type || !is_own) return {each, member};
    }
    return {};
  }

  void report_missing(const Definition& type, const Wanted& wanted) {
    std::string detail = wanted.text(type);
    for (const Definition& hidden : definitions_.all(type.name()).subspan(1)) {
      if (hidden.file && look_up(hidden, wanted).member) detail += format(", which {} has", hidden.source);
    }
    report(wanted.is_field() ? "NoSuchFieldError" : "NoSuchMethodError", &type, detail);
  }

  bool may_use(Found found) {
    const uint16_t access = found.member->access;
    if ((access & acc_private) != 0) return nest_host_of(*found.holder->file) == nest_host_of(file_);
    return (access & acc_public) != 0 || shares_package(*found.holder) ||
           ((access & acc_protected) != 0 && inherits(type_, found.holder));
  }

  void check_member(uint16_t index, bool is_static, bool writes) {
    using enum ConstantTag;
    const ConstantTag tag = file_.tag(index);
    const bool is_member = tag == field || tag == method || tag == interface_method;
    const Definition* type = is_member ? check_class(file_.member_class_index(index)) : nullptr;
    if (!type || (tag != field && !check_kind(*type, tag == interface_method))) return;
    const Wanted wanted{file_.member(index)};
    const Found found = look_up(*type, wanted);
    if (!found.member) {
      if (is_complete(*type)) report_missing(*type, wanted);
    } else if (!may_use(found)) {
      report("IllegalAccessError", found.holder, wanted.text(*found.holder) + " is not accessible");
    } else if (((found.member->access & acc_static) != 0) != is_static) {
      report(incompatible, found.holder, wanted.text(*found.holder) + (is_static ? " is not static" : " is static"));
    } else if (writes && (found.member->access & acc_final) != 0 && found.holder != &type_) {
      report("IllegalAccessError", found.holder, wanted.text(*found.holder) + " is final");
    }
  }

  void check_constant(uint16_t index) {
    if (file_.tag(index) == ConstantTag::class_) check_class(index);
    if (file_.tag(index) != ConstantTag::method_handle) return;
    using enum ReferenceKind;
    const ReferenceKind kind = file_.method_handle_kind(index);
    check_member(file_.method_handle_member_index(index),
                 kind == get_static || kind == put_static || kind == invoke_static,
                 kind == put_static || kind == put_field);
  }

  void check_instruction(Instruction instruction) {
    using enum Bytecode;
    const Bytecode code = instruction.code();
    const uint16_t index = instruction.constant_index();
    if (code >= getstatic && code <= invokeinterface) {
      check_member(index, code == getstatic || code == putstatic || code == invokestatic,
                   code == putstatic || code == putfield);
    } else if (code == invokedynamic && file_.tag(index) == ConstantTag::invoke_dynamic) {
      const BootstrapMethod bootstrap = file_.bootstrap_method(index);
      check_constant(bootstrap.method_handle_index);
      for (size_t i = 0; i < bootstrap.arguments.size(); i++) check_constant(bootstrap.arguments[i]);
    } else if (code == new_ && file_.tag(index) == ConstantTag::class_) {
      const Definition* type = check_class(index);
      if (type && has(*type, acc_abstract)) report("InstantiationError", type, dotted(type->name()) + " is abstract");
    } else if (code == ldc || code == ldc_w || code == anewarray || code == multianewarray || code == checkcast ||
               code == instanceof) {
      check_constant(index);
    }
  }

  // The code may be ill-formed, so it is read from a copy with room after its end.
  void check_code(Code code) {
    constexpr size_t longest_head = 16;
    std::vector<uint8_t> padded(code.length() + longest_head);
    std::ranges::copy(code.instructions(), padded.begin());
    for (uint32_t bci = 0, next = 0; bci < code.length(); bci = next) {
      const Instruction instruction(padded, bci);
      if (static_cast<int>(instruction.code()) >= bytecode_count || (next = instruction.next_bci()) <= bci) break;
      check_instruction(instruction);
    }
    for (int i = 0; i < code.handler_count(); i++) check_constant(code.handler(i).catch_type);
  }

  void verify() {
    ClassFileError error;
    if (verify_by_type_checking(file_, *this, error).ok()) return;
    const std::string detail = error.message.substr(0, error.message.find('\n'));
    if (!unfit_) return report("VerifyError", &type_, detail);
    report("VerifyError", unfit_, format("{} is not a {}", dotted(unfit_->name()), dotted(unfit_for_)));
  }

  Result<bool> is_interface(std::string_view name) override {
    const Definition* type = definitions_.winner(name);
    return !type || has(*type, acc_interface);
  }
  Result<bool> is_subclass(std::string_view name, std::string_view ancestor) override {
    const Definition* type = definitions_.winner(name);
    unfit_ = type && !inherits(*type, definitions_.winner(ancestor)) ? type : nullptr;
    unfit_for_ = ancestor;
    return unfit_ == nullptr;
  }
  bool is_superclass_of_verified(std::string_view) override { return false; }
  Result<bool> is_protected_elsewhere(std::string_view, NameAndType) override { return false; }

  Definitions& definitions_;
  const Definition& type_;
  const ClassFile& file_;
  std::vector<LinkFailure> failures_;
  // The verifier's last question, if the answer was no.
  const Definition* unfit_ = nullptr;
  std::string unfit_for_;
};

}  // namespace

std::vector<LinkFailure> find_link_failures(Definitions& definitions, const Definition& type) {
  return Checker(definitions, type).run();
}

}  // namespace carafe::command
