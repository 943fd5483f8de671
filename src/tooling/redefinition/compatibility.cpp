// What a redefinition may change.
#include <algorithm>

#include "base/flags.h"
#include "runtime/redefinition_reserve.h"
#include "tooling/redefinition/change.h"
#include "tooling/redefinition/renumbering.h"

namespace carafe::redefinition {
namespace {

using Names = std::vector<std::string_view>;

Names class_names(const ClassFile& file, IndexList list) {
  Names names;
  for (size_t i = 0; i < list.size(); i++) names.push_back(file.class_name(list[i]));
  return names;
}

Names supertypes(const ClassFile& file) {
  Names names = class_names(file, file.interfaces());
  if (file.super_index != 0) names.push_back(file.class_name(file.super_index));
  return names;
}

// What the attribute names, in no particular order unless that matters.
std::optional<Names> names_in(const ClassFile& file, std::string_view attribute) {
  std::optional<Bytes> content = file.find_attribute(file.attributes, attribute);
  if (!content) return std::nullopt;
  if (attribute == "NestHost") return Names{file.class_name(read_u2(content->data()))};
  Names names;
  if (attribute != "Record") {
    names = class_names(file, IndexList(content->data()));
    std::ranges::sort(names);
    return names;
  }
  for (const uint8_t* at = content->data() + 2; at < content->data() + content->size();) {
    names.insert(names.end(), {file.utf8(read_u2(at)), file.utf8(read_u2(at + 2))});
    int attribute_count = read_u2(at + 4);
    for (at += 6; attribute_count-- > 0;) at += 6 + read_u4(at + 2);
  }
  return names;
}

template <typename M>
bool is_described_by(const M& member, const ClassFile& file, const MemberInfo& info) {
  return member.info->key == info.key && member.name() == file.utf8(info.name_index) &&
         member.descriptor() == file.utf8(info.descriptor_index);
}

std::optional<Refusal> compare_outlines(const ClassFile& old_file, const ClassFile& file) {
  if (supertypes(old_file) != supertypes(file)) {
    return Refusal{JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED, "its supertypes differ"};
  }
  for (std::string_view attribute : {"NestHost", "NestMembers", "Record", "PermittedSubclasses"}) {
    if (attribute == "NestMembers" && is_redefinition_enhanced()) continue;
    if (names_in(old_file, attribute) == names_in(file, attribute)) continue;
    return Refusal{JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED,
                   format("its {} attribute differs", attribute)};
  }
  if (old_file.access != file.access) {
    return Refusal{JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED, "its modifiers differ"};
  }
  return std::nullopt;
}

// A member stays if it `fits` the new one of its name and descriptor. The parser's array is this change's own.
template <typename M, typename Info, typename Fits>
MemberChanges put_in_order(std::span<M> members, const ClassFile& file, std::span<const Info> infos, Fits fits) {
  MemberChanges changes;
  std::span<Info> rest(const_cast<Info*>(infos.data()), infos.size());
  for (const M& member : members) {
    auto found = std::ranges::find_if(
        rest, [&](const Info& info) { return is_described_by(member, file, info) && fits(member, info); });
    changes.new_places.push_back(found == rest.end() ? MemberChanges::removed : static_cast<int>(changes.kept_count++));
    if (found == rest.end()) continue;
    std::rotate(rest.begin(), found, found + 1);
    rest = rest.subspan(1);
  }
  changes.added_count = rest.size();
  return changes;
}

constexpr auto always = [](const auto&, const MemberInfo&) { return true; };

bool may_come_and_go(const MethodInfo& method) {
  return flags.allow_adding_and_deleting_methods && (method.access & acc_private) != 0 &&
         (method.access & (acc_static | acc_final)) != 0;
}

// Without enhancements, the code of methods is nearly all that may change.
std::optional<Refusal> match_plainly(Change& change) {
  const ClassFile& file = change.file;
  auto is_same = [&](const Field& field, const FieldInfo& info) {
    return is_described_by(field, file, info) && field.access() == info.access;
  };
  if (!std::ranges::equal(change.type.fields, file.fields, is_same)) {
    return Refusal{JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED, "its fields differ"};
  }
  change.fields = put_in_order(change.type.fields, file, file.fields, always);
  change.methods = put_in_order(change.type.methods, file, file.methods, always);
  for (const MethodInfo& added : file.methods.last(change.methods.added_count)) {
    if (may_come_and_go(added)) continue;
    return Refusal{JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED,
                   format("it adds the method {}{}", file.utf8(added.name_index), file.utf8(added.descriptor_index))};
  }
  for (size_t i = 0; const Method& method : change.type.methods) {
    int place = change.methods.new_places[i++];
    if (place == MemberChanges::removed && !may_come_and_go(*method.info)) {
      return Refusal{JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED, "it lacks " + method.external_name()};
    }
    if (place != MemberChanges::removed && ((file.methods[place].access ^ method.access()) & ~acc_native) != 0) {
      return Refusal{JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED,
                     format("the modifiers of {} differ", method.external_name())};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Refusal> match_members(Change& change) {
  if (std::optional<Refusal> refusal = compare_outlines(change.type.file, change.file)) return refusal;
  if (!is_redefinition_enhanced()) return match_plainly(change);
  // A method whose other flags change is called differently, so it counts as removed and added.
  constexpr auto harmless = static_cast<uint16_t>(acc_native | acc_varargs | acc_bridge | acc_synthetic | acc_strict);
  auto method_fits = [&](const Method& method, const MethodInfo& info) {
    return ((method.access() ^ info.access) & ~harmless) == 0 && !may_be_another_lambda(method, change.file, info);
  };
  change.is_initialized_again = has_new_tables(change.type, change.file);
  auto field_fits = [&](const Field& field, const FieldInfo& info) {
    return !change.is_initialized_again && ((field.access() ^ info.access) & acc_static) == 0;
  };
  change.methods = put_in_order(change.type.methods, change.file, change.file.methods, method_fits);
  change.fields = put_in_order(change.type.fields, change.file, change.file.fields, field_fits);
  return std::nullopt;
}

}  // namespace carafe::redefinition
