#include "runtime/inner_classes.h"

#include "runtime/resolution.h"

namespace carafe {
namespace {

constexpr uint16_t visibility = acc_public | acc_private | acc_protected;
constexpr uint16_t class_modifiers =
    visibility | acc_static | acc_final | acc_interface | acc_abstract | acc_synthetic | acc_annotation | acc_enum;

std::optional<Bytes> class_attribute(const Class& type, std::string_view name) {
  return type.has_class_file() ? type.file.find_attribute(type.file.attributes, name) : std::nullopt;
}

std::vector<InnerClassRow> inner_class_rows(const Class& type) {
  std::optional<Bytes> content = class_attribute(type, "InnerClasses");
  if (!content) return {};
  std::vector<InnerClassRow> rows(read_u2(content->data()));
  const uint8_t* next = content->data() + 2;
  for (InnerClassRow& row : rows) {
    row = {.inner_index = read_u2(next),
           .outer_index = read_u2(next + 2),
           .simple_name_index = read_u2(next + 4),
           .access = read_u2(next + 6)};
    next += 8;
  }
  return rows;
}

bool names(const Class& type, uint16_t index, const Class& named) {
  return index != 0 && type.file.class_name(index) == named.name;
}

// That `outer` lists `inner`, as its member or else as a class that is nobody's member.
Result<void> check_listed(Thread& thread, Class& outer, Class& inner, bool is_member) {
  for (const InnerClassRow& row : inner_class_rows(outer)) {
    bool has_place = is_member ? names(outer, row.outer_index, outer) : row.outer_index == 0;
    if (!has_place || !names(outer, row.inner_index, inner)) continue;
    if (TRY(resolve_class(thread, outer, row.inner_index)) == &inner) return {};
  }
  return thread.raise<IncompatibleClassChangeError>("{} and {} disagree on InnerClasses attribute",
                                                    outer.external_name(), inner.external_name());
}

int32_t find_source_modifiers(Class& type) {
  if (type.is_primitive()) return acc_public | acc_abstract | acc_final;
  if (type.is_array()) return (source_modifiers(*type.element) & visibility) | acc_abstract | acc_final;
  std::optional<InnerClassRow> row = own_inner_class_row(type);
  if (!row) return type.access & class_modifiers;
  // Old compilers left `abstract` off interfaces.
  bool is_old_interface = (row->access & acc_interface) != 0 && type.file.major_version < version_of_java(6);
  return (row->access & class_modifiers) | (is_old_interface ? acc_abstract : 0);
}

}  // namespace

std::optional<InnerClassRow> own_inner_class_row(const Class& type) {
  for (const InnerClassRow& row : inner_class_rows(type)) {
    if (names(type, row.inner_index, type)) return row;
  }
  return std::nullopt;
}

int32_t source_modifiers(Class& type) {
  if (load_acquire(type.source_modifiers) == 0)
    store_release(type.source_modifiers, find_source_modifiers(type) | acc_super);
  return load_acquire(type.source_modifiers) & ~acc_super;
}

Result<Class*> declaring_class_of(Thread& thread, Class& type) {
  std::optional<InnerClassRow> row = own_inner_class_row(type);
  if (!row) return nullptr;
  bool is_member = row->outer_index != 0;
  uint16_t outer_index =
      is_member ? row->outer_index : enclosing_method_of(type).value_or(EnclosingMethod{}).class_index;
  if (outer_index == 0) return nullptr;
  Class* outer = TRY(resolve_class(thread, type, outer_index));
  TRY(check_listed(thread, *outer, type, is_member));
  return is_member ? outer : nullptr;
}

Result<std::vector<Class*>> member_classes_of(Thread& thread, Class& type) {
  std::vector<Class*> members;
  for (const InnerClassRow& row : inner_class_rows(type)) {
    if (row.inner_index != 0 && names(type, row.outer_index, type)) {
      members.push_back(TRY(resolve_class(thread, type, row.inner_index)));
    }
  }
  return members;
}

std::optional<EnclosingMethod> enclosing_method_of(const Class& type) {
  std::optional<Bytes> content = class_attribute(type, "EnclosingMethod");
  if (!content) return std::nullopt;
  return EnclosingMethod{.class_index = read_u2(content->data()), .name_and_type_index = read_u2(content->data() + 2)};
}

}  // namespace carafe
