// The functions that describe fields and methods.
#include "tooling/jvmti/members.h"

#include <algorithm>

#include "runtime/reflection.h"
#include "tooling/jvmti/classes.h"
#include "tooling/jvmti/functions.h"

namespace carafe::jvmti {
namespace {

template <typename M>
jvmtiError get_name(Call, M& member, char** name, char** signature, char** generic) {
  if (name) *name = copy_for_agent(member.name());
  if (signature) *signature = copy_for_agent(member.descriptor());
  if (generic) *generic = copy_attribute_text(member.holder->file, member.info->attributes, "Signature");
  return ok;
}

template <typename M>
jvmtiError get_holder(Call call, M& member, jclass& holder) {
  holder = call.local(*member.holder);
  return ok;
}

template <typename M>
jvmtiError get_modifiers(Call, M& member, jint& modifiers) {
  modifiers = modifiers_of(member);
  return ok;
}

template <typename M>
jvmtiError is_synthetic(Call, M& member, jboolean& result) {
  bool has_attribute = member.holder->file.find_attribute(member.info->attributes, "Synthetic").has_value();
  result = (member.access() & acc_synthetic) != 0 || has_attribute ? JNI_TRUE : JNI_FALSE;
  return ok;
}

// A field's functions are given its class too.
template <auto function>
struct WithClass;

template <typename... Args, jvmtiError (*function)(Call, Field&, Args...)>
struct WithClass<function> {
  static jvmtiError run(Call call, Class& type, Field& field, Args... arguments) {
    return type.is_subtype_of(*field.holder) ? function(call, field, arguments...) : JVMTI_ERROR_INVALID_FIELDID;
  }
};

jvmtiError is_native(Call, Method& method, jboolean& result) {
  result = method.is_native() ? JNI_TRUE : JNI_FALSE;
  return ok;
}

jvmtiError is_obsolete(Call, Method& method, jboolean& result) {
  result = method.holder->is_obsolete ? JNI_TRUE : JNI_FALSE;
  return ok;
}

jvmtiError get_max_locals(Call, Method& method, jint& count) {
  if (method.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  count = method.has_code() ? method.code().max_locals() : 0;
  return ok;
}

jvmtiError get_argument_slots(Call, Method& method, jint& count) {
  count = method.argument_slots;
  return method.is_native() ? JVMTI_ERROR_NATIVE_METHOD : ok;
}

jvmtiError get_location(Call, Method& method, jlocation& first, jlocation& last) {
  if (method.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  first = method.has_code() ? 0 : -1;
  last = method.has_code() ? jlocation{method.code().length()} - 1 : -1;
  return ok;
}

jvmtiError get_bytecodes(Call, Method& method, jint& count, unsigned char*& bytes) {
  if (method.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  return give_list(method.has_code() ? method.code().instructions() : Bytes(), count, bytes);
}

jvmtiError get_line_numbers(Call, Method& method, jint& count, jvmtiLineNumberEntry*& table) {
  if (method.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  if (!method.has_code()) return JVMTI_ERROR_ABSENT_INFORMATION;
  std::vector<jvmtiLineNumberEntry> lines;
  method.holder->file.for_each_attribute(method.code().attributes(), "LineNumberTable", [&](Bytes content) {
    for (Bytes row = content.subspan(2); !row.empty(); row = row.subspan(4)) {
      lines.push_back({.start_location = read_u2(row.data()), .line_number = read_u2(&row[2])});
    }
  });
  return lines.empty() ? JVMTI_ERROR_ABSENT_INFORMATION : give_list(lines, count, table);
}

jvmtiError get_local_variables(Call, Method& method, jint& count, jvmtiLocalVariableEntry*& table) {
  if (method.is_native()) return JVMTI_ERROR_NATIVE_METHOD;
  // Compilers leave the table out of a method that has no variables.
  auto has_table = [](const Method& each) { return local_variables_of(each).has_value(); };
  if (std::ranges::none_of(method.holder->methods, has_table)) return JVMTI_ERROR_ABSENT_INFORMATION;
  auto variables = local_variables_of(method).value_or(std::vector<LocalVariable>());
  auto generics = local_variables_of(method, "LocalVariableTypeTable").value_or(std::vector<LocalVariable>());
  return give_list(variables, count, table, [&](const LocalVariable& variable) {
    auto generic = std::ranges::find_if(generics, [&](const LocalVariable& other) {
      return other.slot == variable.slot && other.start == variable.start && other.name == variable.name;
    });
    return jvmtiLocalVariableEntry{
        .start_location = variable.start,
        .length = variable.length,
        .name = copy_for_agent(variable.name),
        .signature = copy_for_agent(variable.descriptor),
        .generic_signature = generic == generics.end() ? nullptr : copy_for_agent(generic->descriptor),
        .slot = variable.slot};
  });
}

}  // namespace

std::optional<std::vector<LocalVariable>> local_variables_of(const Method& method, std::string_view attribute) {
  if (!method.has_code()) return std::nullopt;
  const ClassFile& file = method.holder->file;
  std::optional<std::vector<LocalVariable>> variables;
  file.for_each_attribute(method.code().attributes(), attribute, [&](Bytes content) {
    if (!variables) variables.emplace();
    constexpr size_t row_size = 10;
    for (Bytes row = content.subspan(2); !row.empty(); row = row.subspan(row_size)) {
      variables->push_back({.start = read_u2(row.data()),
                            .length = read_u2(&row[2]),
                            .name = file.utf8(read_u2(&row[4])),
                            .descriptor = file.utf8(read_u2(&row[6])),
                            .slot = read_u2(&row[8])});
    }
  });
  return variables;
}

void add_member_functions(Table& table) {
  table.GetFieldName = entry<WithClass<get_name<Field>>::run, started>;
  table.GetFieldDeclaringClass = entry<WithClass<get_holder<Field>>::run, started>;
  table.GetFieldModifiers = entry<WithClass<get_modifiers<Field>>::run, started>;
  table.IsFieldSynthetic = entry<WithClass<is_synthetic<Field>>::run, started, Can::get_synthetic_attribute>;
  table.GetMethodName = entry<get_name<Method>, started>;
  table.GetMethodDeclaringClass = entry<get_holder<Method>, started>;
  table.GetMethodModifiers = entry<get_modifiers<Method>, started>;
  table.IsMethodSynthetic = entry<is_synthetic<Method>, started, Can::get_synthetic_attribute>;
  table.IsMethodNative = entry<is_native, started>;
  table.IsMethodObsolete = entry<is_obsolete, started>;
  table.GetMaxLocals = entry<get_max_locals, started>;
  table.GetArgumentsSize = entry<get_argument_slots, started>;
  table.GetMethodLocation = entry<get_location, started>;
  table.GetBytecodes = entry<get_bytecodes, started, Can::get_bytecodes>;
  table.GetLineNumberTable = entry<get_line_numbers, started, Can::get_line_numbers>;
  table.GetLocalVariableTable = entry<get_local_variables, live, Can::access_local_variables>;
}

}  // namespace carafe::jvmti
