#include "object/class.h"
#include "object/class_indexes.h"

#include <algorithm>
#include <mutex>
#include <vector>

namespace carafe {
namespace {

std::mutex table_mutex;
// Index zero is never given out, so zeroed memory is no object and matches no display.
uint32_t next_index = 1;

// Scans the compact records of the class file, and touches the member itself only on a match.
template <typename M, typename Info>
M* find_member(std::span<M> members, std::span<const Info> infos, uint32_t key, NameAndType wanted) {
  for (size_t i = 0; i < infos.size(); i++) {
    if (infos[i].key == key && members[i].name() == wanted.name && members[i].descriptor() == wanted.descriptor) {
      return &members[i];
    }
  }
  return nullptr;
}

// Never destroyed, as other threads may outlive the one that exits.
[[clang::no_destroy]] std::vector<uint32_t> retired_indexes;
[[clang::no_destroy]] std::vector<uint32_t> free_indexes;
Class tombstone{.kind = ClassKind::primitive, .is_unloaded = true};

}  // namespace

void retire_index_of(const Class& type) {
  retired_indexes.push_back(type.index);
  class_table()[type.index] = &tombstone;
}

size_t retired_index_count() { return retired_indexes.size(); }

void reuse_retired_indexes() {
  free_indexes.insert(free_indexes.end(), retired_indexes.rbegin(), retired_indexes.rend());
  retired_indexes.clear();
}

bool register_class(Class& type) {
  std::scoped_lock lock(table_mutex);
  if (!free_indexes.empty()) {
    type.index = free_indexes.back();
    free_indexes.pop_back();
    store_release(class_table()[type.index], &type);
    return true;
  }
  if (next_index == 1U << class_index_bits) return false;
  type.index = next_index;
  class_table()[type.index] = &type;
  store_release(next_index, next_index + 1);
  return true;
}

std::span<Class* const> registered_classes() { return {class_table() + 1, load_acquire(next_index) - 1}; }

bool Class::is_record() const {
  return is_final() && super && super->name == "java/lang/Record" && file.find_attribute(file.attributes, "Record");
}

bool Class::is_secondary_subtype_of(const Class& other) const {
  if (other.kind == ClassKind::object_array) {
    return kind == ClassKind::object_array && element->is_subtype_of(*other.element);
  }
  return find_secondary(other) != nullptr;
}

const SecondarySuper* Class::find_secondary(const Class& other) const {
  if (((secondary_filter >> (other.index % 64)) & 1) == 0) return nullptr;
  for (const SecondarySuper& secondary : std::span(secondaries, secondary_count)) {
    if (secondary.class_index == other.index) return &secondary;
  }
  return nullptr;
}

Class& Class::innermost_element() { return is_array() ? element->innermost_element() : *this; }

Field* Class::find_declared_field(std::string_view name, std::string_view descriptor) const {
  return find_member(fields, file.fields, member_key(name, descriptor), {.name = name, .descriptor = descriptor});
}

Method* Class::find_declared_method(uint32_t key, std::string_view name, std::string_view descriptor) const {
  return find_member(methods, file.methods, key, {.name = name, .descriptor = descriptor});
}

Field* Class::find_field(std::string_view name, std::string_view descriptor) const {
  uint32_t key = member_key(name, descriptor);
  auto declared_in = [&](const Class& type) {
    return find_member(type.fields, type.file.fields, key, {.name = name, .descriptor = descriptor});
  };
  // Looking ahead keeps the search from walking every path through a lattice of interfaces.
  auto leads_to_field = [&](const Class* interface) {
    return declared_in(*interface) ||
           std::any_of(interface->secondaries, interface->secondaries + interface->secondary_count,
                       [&](const SecondarySuper& super) { return declared_in(class_at(super.class_index)); });
  };
  for (const Class* type = this; type;) {
    if (Field* field = declared_in(*type)) return field;
    auto through = std::find_if(type->interfaces.begin(), type->interfaces.end(), leads_to_field);
    type = through == type->interfaces.end() ? type->super : *through;
  }
  return nullptr;
}

Method* Class::find_class_method(std::string_view name, std::string_view descriptor) const {
  uint32_t key = member_key(name, descriptor);
  for (const Class* type = this; type; type = type->super) {
    if (Method* method = type->find_declared_method(key, name, descriptor)) return method;
  }
  return nullptr;
}

std::string Class::external_name() const {
  std::string result = dotted(name);
  // A hidden class is named "Host+0x1f" inside the VM, which keeps its package right, and "Host/0x1f" outside.
  if (const_cast<Class*>(this)->innermost_element().is_hidden) result[result.rfind('+')] = '/';
  return result;
}

std::string Class::descriptor() const {
  if (is_primitive()) return {facts_of(element_type).letter};
  return is_array() ? std::string(name) : format("L{};", name);
}

}  // namespace carafe
