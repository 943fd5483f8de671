// A record's equals, hashCode and toString, each as a static method of a nestmate. They visit the fields in the order
// in which ObjectMethods does, and call the same methods on them.
#include <algorithm>

#include "runtime/boxing.h"
#include "runtime/call_sites/site.h"
#include "runtime/calls.h"
#include "runtime/resolution.h"
#include "runtime/strings.h"

namespace carafe::call_sites {
namespace {

using enum Bytecode;

struct Mirror : Object {
  JAVA_CLASS("java/lang/Class");
  JAVA_METHOD(simple_name, "getSimpleName", "()Ljava/lang/String;");
};

constexpr std::string_view objects = "java/util/Objects";
constexpr std::string_view builder = "java/lang/StringBuilder";
constexpr size_t first_getter = 2;
constexpr size_t most_fields = 255;

class RecordCode {
 public:
  RecordCode(ClassWriter& writer, const Class& record, std::span<const Field* const> fields)
      : code_(writer, 6, 2), record_(writer.class_(record.name)), fields_(fields) {}

  const CodeWriter& equals() {
    code_.emit(aload_0);
    code_.emit(aload_1);
    CodeWriter::Branch same = code_.branch(if_acmpeq);
    code_.emit(aload_1);
    code_.emit(instanceof, record_);
    std::vector<CodeWriter::Branch> different{code_.branch(ifeq)};
    for (size_t i = fields_.size(); i-- > 0;) different.push_back(branch_if_different(*fields_[i]));
    code_.land({&same, 1});
    code_.emit(iconst_1);
    code_.emit(ireturn);
    code_.land(different);
    code_.emit(iconst_0);
    code_.emit(ireturn);
    return code_;
  }

  const CodeWriter& hash_code() {
    constexpr int16_t multiplier = 31;
    code_.emit(iconst_0);
    for (const Field* field : fields_) {
      code_.push(multiplier);
      code_.emit(imul);
      load_own(*field);
      code_.invoke(invokestatic, helper_for(*field), {"hashCode", format("({})I", erased(*field))});
      code_.emit(iadd);
    }
    code_.emit(ireturn);
    return code_;
  }

  const CodeWriter& to_string(std::string_view record_name) {
    code_.emit(new_, code_.owner().class_(builder));
    code_.emit(dup);
    code_.invoke(invokespecial, builder, {"<init>", "()V"});
    std::string text = format("{}[", record_name);
    for (const Field* field : fields_) {
      code_.push(format("{}{}=", std::exchange(text, ", "), field->name()));
      append(string_descriptor);
      append_own(*field);
    }
    code_.push(fields_.empty() ? text + "]" : "]");
    append(string_descriptor);
    code_.invoke(invokevirtual, builder, {"toString", "()Ljava/lang/String;"});
    code_.emit(areturn);
    return code_;
  }

 private:
  static bool is_reference(const Field& field) { return field.type == BasicType::reference; }
  static std::string_view erased(const Field& field) {
    return is_reference(field) ? object_descriptor : field.descriptor();
  }
  static std::string_view helper_for(const Field& field) {
    return is_reference(field) ? objects : wrapper_class(field.type).name();
  }

  void get(const Field& field) { code_.access_field(getfield, record_, {field.name(), field.descriptor()}); }

  void load_own(const Field& field) {
    code_.emit(aload_0);
    get(field);
  }

  CodeWriter::Branch branch_if_different(const Field& field) {
    load_own(field);
    code_.emit(aload_1);
    code_.emit(checkcast, record_);
    get(field);
    switch (field.type) {
      case BasicType::reference:
        code_.invoke(invokestatic, objects, {"equals", "(Ljava/lang/Object;Ljava/lang/Object;)Z"});
        return code_.branch(ifeq);
      case BasicType::float_:
      case BasicType::double_:
        code_.invoke(invokestatic, helper_for(field), {"compare", format("({0}{0})I", field.descriptor())});
        return code_.branch(ifne);
      case BasicType::long_: code_.emit(lcmp); return code_.branch(ifne);
      default: return code_.branch(if_icmpne);
    }
  }

  void append(std::string_view type) {
    code_.invoke(invokevirtual, builder, {"append", format("({})L{};", type, builder)});
  }

  void append_own(const Field& field) {
    load_own(field);
    if (!is_reference(field)) {
      return append(field.type == BasicType::byte || field.type == BasicType::short_ ? "I" : field.descriptor());
    }
    code_.invoke(invokestatic, objects, {"toString", "(Ljava/lang/Object;)Ljava/lang/String;"});
    append(string_descriptor);
  }

  CodeWriter code_;
  uint16_t record_;
  std::span<const Field* const> fields_;
};

// Gives false unless the arguments are the host, the names of some of its own fields, and their getters.
Result<bool> read_fields(const Site& site, std::vector<const Field*>& fields) {
  if (site.host.is_hidden || site.arguments.size() > first_getter + most_fields ||
      !site.has_argument(0, ConstantTag::class_) || !site.has_argument(1, ConstantTag::string) ||
      TRY(resolve_class(site.thread, *site.version, site.arguments[0])) != &site.host) {
    return false;
  }
  std::string names;
  for (size_t position = first_getter; position < site.arguments.size(); position++) {
    if (!site.has_argument(position, ConstantTag::method_handle)) return false;
    Signature type;
    HandleTarget getter = TRY(site.method_handle_argument(position, type));
    if (getter.kind != ReferenceKind::get_field || getter.referenced != &site.host ||
        getter.field->holder != &site.host || getter.field->is_static()) {
      return false;
    }
    names.append(fields.empty() ? "" : ";").append(getter.field->name());
    fields.push_back(getter.field);
  }
  // ObjectMethods puts the names into a format or a recipe, where some characters mean something.
  constexpr size_t longest_name = 30000;
  auto is_plain = [](std::string_view text) {
    return text.size() < longest_name && text.find_first_of("%\1\2") == std::string_view::npos;
  };
  return names == site.version->file.string_text(site.arguments[1]) && is_plain(names) && is_plain(site.host.name);
}

}  // namespace

Linkage link_record_method(const Site& site) {
  std::vector<const Field*> fields;
  if (!TRY(read_fields(site, fields))) return {std::nullopt};
  NameAndType method{site.name, site.type.descriptor};
  auto is = [&](std::string_view name, std::string_view rest) {
    return method.name == name && method.descriptor == format("(L{};{}", site.host.name, rest);
  };
  auto call_helper = [&](std::string_view facts, auto body) {
    return site.call_helper(format("$${}", site.name), facts, [&](ClassWriter& writer) {
      RecordCode code(writer, site.host, fields);
      writer.add_method(acc_static, method, body(code));
    });
  };
  if (is("equals", "Ljava/lang/Object;)Z")) return call_helper("", [](RecordCode& code) { return code.equals(); });
  if (is("hashCode", ")I")) return call_helper("", [](RecordCode& code) { return code.hash_code(); });
  if (!is("toString", ")Ljava/lang/String;") || site.thread.is_quiet) return {std::nullopt};
  std::string name = to_modified_utf8(TRY(call<Ref<String>>(site.thread, Mirror::simple_name, mirror_of(site.host))));
  return call_helper(name, [&](RecordCode& code) { return code.to_string(name); });
}

}  // namespace carafe::call_sites
