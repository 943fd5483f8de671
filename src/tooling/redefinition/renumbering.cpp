#include "tooling/redefinition/renumbering.h"

#include <algorithm>

namespace carafe::redefinition {
namespace {

using Names = std::vector<std::string_view>;

// Those of one method are called "lambda$NAME$" and a number.
bool are_siblings(std::string_view name, std::string_view lambda) {
  return name.starts_with(lambda.substr(0, lambda.rfind('$') + 1));
}

Names lambdas_beside(const ClassFile& file, std::string_view lambda) {
  Names names;
  for (const MethodInfo& method : file.methods) {
    if (std::string_view name = file.utf8(method.name_index); are_siblings(name, lambda)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

bool has_sibling_with_code(const ClassFile& file, const ClassFile& lambda_file, const MethodInfo& lambda) {
  const std::string_view own = lambda_file.utf8(lambda.name_index);
  return std::ranges::any_of(file.methods, [&](const MethodInfo& method) {
    return are_siblings(file.utf8(method.name_index), own) && have_same_code(file, method, lambda_file, lambda);
  });
}

bool has_same_methods(const ClassFile& file, const ClassFile& other_file) {
  return file.methods.size() == other_file.methods.size() &&
         std::ranges::all_of(file.methods, [&](const MethodInfo& method) {
           return std::ranges::any_of(other_file.methods, [&](const MethodInfo& other) {
             return method.key == other.key && have_same_code(file, method, other_file, other);
           });
         });
}

bool is_anonymous(std::string_view name) {
  const size_t last_other = name.find_last_not_of("0123456789");
  return last_other < name.size() - 1 && name[last_other] == '$';
}

std::string_view outer_name(std::string_view name) { return name.substr(0, name.rfind('$')); }

bool is_edited_anonymous_class(const Change& change) {
  return is_anonymous(change.type.name) && (change.file.access & acc_synthetic) == 0 &&
         !has_same_methods(change.type.file, change.file);
}

std::string_view enclosing_method_of(const ClassFile& file) {
  const std::optional<Bytes> content = file.find_attribute(file.attributes, "EnclosingMethod");
  const uint16_t index = content ? read_u2(content->data() + 2) : 0;
  return index == 0 ? "" : file.name_and_type(index).name;
}

// Of the anonymous classes that are numbered along with `name`, as far as this file names them.
size_t count_beside(const ClassFile& file, std::string_view name) {
  const std::optional<Bytes> content = file.find_attribute(file.attributes, "InnerClasses");
  constexpr size_t row_size = 8, access_offset = 6;
  size_t count = 0;
  for (size_t row = 2; content && row < content->size(); row += row_size) {
    const std::string_view inner = file.class_name(read_u2(content->data() + row));
    const bool is_synthetic = (read_u2(content->data() + row + access_offset) & acc_synthetic) != 0;
    if (!is_synthetic && is_anonymous(inner) && outer_name(inner) == outer_name(name)) count++;
  }
  return count;
}

}  // namespace

bool may_be_another_lambda(const Method& method, const ClassFile& file, const MethodInfo& info) {
  const ClassFile& old_file = method.holder->file;
  if (!is_lambda_body(method) || have_same_code(old_file, *method.info, file, info)) return false;
  return lambdas_beside(old_file, method.name()) != lambdas_beside(file, method.name()) ||
         has_sibling_with_code(file, old_file, *method.info);
}

bool may_be_another_anonymous_class(const Change& change, std::span<const Change> batch) {
  const Class& type = change.type;
  if (!is_edited_anonymous_class(change)) return false;
  if (enclosing_method_of(type.file) != enclosing_method_of(change.file)) return true;
  auto outer = std::ranges::find(batch, outer_name(type.name), [](const Change& each) { return each.type.name; });
  if (outer == batch.end() || has_same_methods(outer->type.file, outer->file)) return false;
  if (count_beside(outer->type.file, type.name) != count_beside(outer->file, type.name)) return true;
  // Two may have changed places.
  return std::ranges::any_of(batch, [&](const Change& other) {
    return &other != &change && is_edited_anonymous_class(other) && outer_name(other.type.name) == outer->type.name &&
           enclosing_method_of(other.file) == enclosing_method_of(type.file);
  });
}

bool has_new_tables(const Class& type, const ClassFile& file) {
  return (file.access & acc_synthetic) != 0 && file.methods.size() == 1 &&
         file.utf8(file.methods[0].name_index) == "<clinit>" && !has_same_methods(type.file, file);
}

}  // namespace carafe::redefinition
