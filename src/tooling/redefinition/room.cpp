// Where added members go: fields into the reserve of runtime/redefinition_reserve.h, and virtual methods into the spare
// slots of dispatch tables. Old frames and handles may still use a removed field, so only that same field can have its
// room again.
#include <algorithm>

#include "runtime/class_creation.h"
#include "runtime/field_access.h"
#include "runtime/garbage_collection.h"
#include "runtime/redefinition_reserve.h"
#include "runtime/resolution.h"
#include "tooling/redefinition/change.h"

namespace carafe::redefinition {
namespace {

struct Range {
  uint32_t start = 0;
  uint32_t end = 0;
};

Range reserve_for(const Class& type, bool is_static, bool is_reference) {
  RedefinitionReserve reserve = RedefinitionReserve::of(type);
  if (reserve.references == 0) return {};
  auto before = [](uint32_t end, uint32_t size) { return Range{end - size, end}; };
  if (is_static) {
    uint32_t references_end = type.static_references.offset + (type.static_references.count * reference_size);
    return is_reference ? before(references_end, reserve.static_references() * reference_size)
                        : before(type.mirror_size, reserve.static_bytes());
  }
  if (!RedefinitionReserve::is_in_instances_of(type)) return reserve_for(*type.super, is_static, is_reference);
  Range references = before(type.data_size, reserve.references * reference_size);
  return is_reference ? references : before(references.start, reserve.primitive_bytes());
}

BasicType type_of(const ClassFile& file, const FieldInfo& field) {
  return basic_type_of(file.utf8(field.descriptor_index)[0]);
}

// By the fields that can be in one object with a field of the class, in any version, and by those of the batch.
std::vector<Range> taken_ranges(const Class& type, bool is_static, std::span<const Change> changes) {
  auto shares_objects = [&](const Class& other) {
    return is_static ? &other == &type : other.is_subtype_of(type) || type.is_subtype_of(other);
  };
  std::vector<Range> taken;
  auto take = [&](const FieldInfo& field, BasicType kind, uint32_t offset) {
    if (((field.access & acc_static) != 0) == is_static) taken.push_back({offset, offset + size_of(kind)});
  };
  for (const Class* other : registered_classes()) {
    if (other->is_unloaded || !other->previous_version || !shares_objects(*other)) continue;
    for (const Class* version = other; version; version = version->previous_version) {
      for (const Field& field : version->fields) take(*field.info, field.type, field.offset);
    }
  }
  for (const Change& change : changes) {
    for (size_t i = 0; shares_objects(change.type) && i < change.added_offsets.size(); i++) {
      const FieldInfo& field = change.file.fields[change.fields.kept_count + i];
      take(field, type_of(change.file, field), change.added_offsets[i]);
    }
  }
  return taken;
}

// Where the field was in the last version that had it, from `version` back.
std::optional<uint32_t> earlier_offset(const Class* version, const ClassFile& file, const FieldInfo& field) {
  for (; version; version = version->previous_version) {
    const Field* earlier = version->find_declared_field(file.utf8(field.name_index), file.utf8(field.descriptor_index));
    if (earlier && ((earlier->access() ^ field.access) & acc_static) == 0) return earlier->offset;
  }
  return std::nullopt;
}

// Fresh room comes first, as it needs no walk of the heap to be cleared.
std::optional<uint32_t> find_offset(const Change& change, const FieldInfo& field, std::span<const Change> changes) {
  bool is_static = (field.access & acc_static) != 0;
  BasicType kind = type_of(change.file, field);
  Range reserve = reserve_for(change.type, is_static, kind == BasicType::reference);
  std::vector<Range> taken = taken_ranges(change.type, is_static, changes);
  for (uint32_t start = reserve.start, end = start + size_of(kind); end <= reserve.end;
       start = end, end += size_of(kind)) {
    if (std::ranges::none_of(taken, [&](Range other) { return other.start < end && start < other.end; })) return start;
  }
  return earlier_offset(&change.type, change.file, field);
}

// Those that no version of the class has given to a method.
std::vector<int32_t> spare_slots(Class& type) {
  std::vector<int32_t> slots;
  for (uint32_t slot = type.virtual_slot_count - RedefinitionReserve::of(type).dispatch_slots();
       slot < type.virtual_slot_count; slot++) {
    slots.push_back(static_cast<int32_t>(slot));
  }
  for (const Class* version = &type; version; version = version->previous_version) {
    for (const Method& method : version->methods) std::erase(slots, method.dispatch_index);
  }
  return slots;
}

// The slot of the method that one of that name overrides, or that it had in an earlier version.
std::optional<int32_t> known_slot(Class& type, std::string_view name, std::string_view descriptor) {
  for (uint32_t slot = 0; !type.is_interface() && type.super && slot < type.super->virtual_slot_count; slot++) {
    const Method& inherited = *type.super->dispatch_table()[slot];
    if (inherited.name() == name && inherited.descriptor() == descriptor && can_override(inherited, type.package))
      return slot;
  }
  for (const Class* version = &type; version; version = version->previous_version) {
    const Method* earlier = version->find_declared_method(name, descriptor);
    if (earlier && earlier->dispatch_index != Method::not_dispatched) return earlier->dispatch_index;
  }
  return std::nullopt;
}

bool needs_spare_slot(const Change& change, const MethodInfo& method) {
  std::string_view name = change.file.utf8(method.name_index);
  return (method.access & (acc_private | acc_static | acc_final)) == 0 && name[0] != '<' && !change.type.is_final() &&
         !known_slot(change.type, name, change.file.utf8(method.descriptor_index));
}

Refusal no_room(const Change& change, jvmtiError error, const std::string& what) {
  std::string_view remedy = change.type.loader->is_privileged() ? "the JDK's classes cannot grow"
                                                                : "start with a larger -XX:RedefinitionReserve";
  return Refusal{error, format("there is no room for {}: {}", what, remedy)}.about(change.type);
}

void give_slot(const Change& change, Method& method) {
  Class& type = change.type;
  if (!is_selectable(method)) return;
  bool is_new = needs_spare_slot(change, *method.info);
  method.dispatch_index = is_new
                              ? spare_slots(type).front()
                              : known_slot(type, method.name(), method.descriptor()).value_or(Method::not_dispatched);
  if (type.is_interface()) {
    type.declares_default_methods |= !method.is_abstract();
  } else if (method.dispatch_index != Method::not_dispatched) {
    type.dispatch_table()[method.dispatch_index] = &method;
  }
}

void refill_virtual_slots(Class& type, uint32_t count) {
  for (uint32_t slot = 0; slot < count; slot++) {
    Method*& entry = type.dispatch_table()[slot];
    Method* inherited =
        type.super && slot < type.super->virtual_slot_count ? type.super->dispatch_table()[slot] : nullptr;
    const Method& named = inherited ? *inherited : *entry;
    Method* own = type.find_declared_method(named.name(), named.descriptor());
    bool has_slot = !inherited || entry->holder->index == type.index || can_override(*inherited, type.package);
    if (own && is_selectable(*own) && has_slot) {
      entry = own;
      if (inherited) inherited->is_overridden = true;
    } else if (inherited) {
      entry = inherited;
    }
  }
}

// An inline cache may name a slot that has been filled, so it must not become empty.
void refill_interface_slots(Class& type) {
  for (const SecondarySuper& secondary : std::span(type.secondaries, type.secondary_count)) {
    Class& interface = class_at(secondary.class_index);
    for (Method& method : interface.is_interface() ? interface.methods : std::span<Method>()) {
      if (method.dispatch_index == Method::not_dispatched) continue;
      Method*& entry = type.dispatch_table()[secondary.first_slot + method.dispatch_index];
      if (Method* before = std::exchange(entry, nullptr); before && !select_method_quietly(method, type))
        entry = before;
    }
  }
}

int depth_of(const Class* type) { return type->super ? 1 + depth_of(type->super) : 0; }

// The class itself too, and those that are still being defined. Each comes after its superclass.
std::vector<Class*> classes_below(const Class& type) {
  std::vector<Class*> classes;
  for (Class* each : registered_classes()) {
    if (!each->is_unloaded && each->has_class_file() && !each->is_interface() && each->is_subtype_of(type))
      classes.push_back(each);
  }
  std::ranges::sort(classes, {}, depth_of);
  return classes;
}

}  // namespace

std::optional<Refusal> find_room(std::span<Change> changes) {
  for (Change& change : changes) {
    for (const FieldInfo& field : change.file.fields.last(change.fields.added_count)) {
      std::optional<uint32_t> offset = find_offset(change, field, changes);
      if (!offset) {
        return no_room(change, JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED,
                       format("the field {}", change.file.utf8(field.name_index)));
      }
      change.added_offsets.push_back(*offset);
    }
    auto needed = std::ranges::count_if(change.file.methods.last(change.methods.added_count),
                                        [&](const MethodInfo& method) { return needs_spare_slot(change, method); });
    if (needed > std::ssize(spare_slots(change.type))) {
      return no_room(change, JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED,
                     format("{} more virtual methods", needed));
    }
  }
  return std::nullopt;
}

void clear_returning_fields(Thread& thread, const Change& change) {
  std::vector<const Field*> in_objects;
  for (const Field& field : change.type.fields.last(change.fields.added_count)) {
    if (earlier_offset(&change.other, change.file, *field.info) != field.offset) continue;
    field.is_static() ? store_field(change.type.mirror, field, Value{int64_t{0}}) : in_objects.push_back(&field);
  }
  if (in_objects.empty()) return;
  for_each_object(thread, [&](Ref<Object> object) {
    if (!object->type().is_subtype_of(change.type)) return;
    for (const Field* field : in_objects) store_field(object, *field, Value{int64_t{0}});
  });
}

void update_dispatch_tables(const Change& change) {
  Class& type = change.type;
  for (Method& added : type.methods.last(change.methods.added_count)) give_slot(change, added);
  for (Class* subclass : classes_below(type)) {
    if (!type.is_interface()) refill_virtual_slots(*subclass, type.virtual_slot_count);
    if (!subclass->is_abstract()) refill_interface_slots(*subclass);
  }
}

}  // namespace carafe::redefinition
