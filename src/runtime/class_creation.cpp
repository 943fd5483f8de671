#include "runtime/class_creation.h"
#include "runtime/resolved_constants.h"

#include "base/hash_map.h"
#include "runtime/allocation.h"
#include "runtime/field_layout.h"
#include "runtime/mapped_class_files.h"
#include "runtime/modules.h"
#include "runtime/redefinition_reserve.h"
#include "runtime/reflection.h"

namespace carafe {
namespace {

bool is_package_private(const Method& method) { return (method.access() & (acc_public | acc_protected)) == 0; }

void create_members(Class& type) {
  type.fields = type.lifetime->make_array<Field>(type.file.fields.size());
  for (size_t i = 0; i < type.fields.size(); i++) {
    Field& field = type.fields[i];
    field.holder = &type;
    field.info = &type.file.fields[i];
    field.type = basic_type_of(field.descriptor()[0]);
  }
  type.methods = type.lifetime->make_array<Method>(type.file.methods.size());
  for (size_t i = 0; i < type.methods.size(); i++) {
    Method& method = type.methods[i];
    method.holder = &type;
    method.info = &type.file.methods[i];
    method.dispatch_index = Method::not_dispatched;
    describe_arguments(method);
  }
}

// A package-private method in the slot may itself override one that is within reach.
bool overrides_slot(const Class& type, uint32_t slot) {
  for (Class* super = type.super; super && slot < super->virtual_slot_count; super = super->super) {
    if (can_override(*super->dispatch_table()[slot], type.package)) return true;
  }
  return false;
}

std::vector<Method*> build_virtual_table(Class& type) {
  std::span<Method*> inherited;
  if (type.super) inherited = {type.super->dispatch_table(), type.super->virtual_slot_count};
  std::vector<Method*> table(inherited.begin(), inherited.end());
  std::vector<uint32_t> keys(inherited.size());
  std::transform(inherited.begin(), inherited.end(), keys.begin(), [](Method* method) { return method->info->key; });

  for (Method& method : type.methods) {
    if (!is_selectable(method)) continue;
    uint32_t key = method.info->key;
    for (uint32_t slot = 0; slot < keys.size(); slot++) {
      if (keys[slot] != key) continue;
      Method& old = *inherited[slot];
      if (old.name() != method.name() || old.descriptor() != method.descriptor() || !overrides_slot(type, slot))
        continue;
      table[slot] = &method;
      // A method that narrows access needs its own slot, as fewer methods may override it.
      if (!is_package_private(method) || is_package_private(old)) method.dispatch_index = static_cast<int32_t>(slot);
    }
    if (method.dispatch_index == Method::not_dispatched && !method.is_final() && !type.is_final()) {
      method.dispatch_index = static_cast<int32_t>(table.size());
      table.push_back(&method);
    }
  }
  if (uint32_t spare = RedefinitionReserve::of(type).dispatch_slots()) {
    table.insert(table.end(), spare, &RedefinitionReserve::spare_slot());
  }
  return table;
}

// An interface has no table; its `virtual_slot_count` is the room that it takes in an implementor's.
void number_interface_methods(Class& type) {
  for (Method& method : type.methods) {
    if (is_selectable(method)) method.dispatch_index = static_cast<int32_t>(type.virtual_slot_count++);
    if (!method.is_static() && !method.is_abstract()) type.declares_default_methods = true;
  }
  type.virtual_slot_count += RedefinitionReserve::of(type).dispatch_slots();
}

// Returns the length of the whole dispatch table.
uint32_t collect_secondaries(Class& type) {
  std::vector<SecondarySuper> secondaries;
  uint32_t length = type.is_interface() ? 0 : type.virtual_slot_count;
  bool has_instances = !type.is_abstract() || type.is_array();
  // What one direct supertype brings is distinct, so it is compared only with what the earlier ones brought.
  size_t earlier_count = 0;
  auto add = [&](const Class& super) {
    for (const SecondarySuper& known : std::span(secondaries).first(earlier_count)) {
      if (known.class_index == super.index) return;
    }
    secondaries.push_back({.class_index = super.index, .first_slot = length});
    type.secondary_filter |= uint64_t{1} << (super.index % 64);
    if (super.is_interface() && has_instances) length += super.virtual_slot_count;
  };
  auto add_with_supers = [&](const Class& super) {
    earlier_count = secondaries.size();
    if (super.display_slot == Class::display_depth) add(super);
    for (const SecondarySuper& inherited : std::span(super.secondaries, super.secondary_count)) {
      add(class_at(inherited.class_index));
    }
  };
  for (const Class* interface : type.interfaces) add_with_supers(*interface);
  if (type.super) add_with_supers(*type.super);
  type.secondaries = type.lifetime->copy(secondaries).data();
  type.secondary_count = secondaries.size();
  return length;
}

void fill_display(Class& type) {
  type.display_slot = Class::display_depth;
  if (type.super) std::copy_n(type.super->display, Class::display_depth, type.display);
  if (type.has_class_file() && !type.is_interface()) {
    type.display_slot = type.super ? std::min(type.super->display_slot + 1, Class::display_depth) : 0;
  }
  type.display[type.display_slot] = type.index;
}

void find_special_kind(Class& type) {
  if (type.super && type.super->kind == ClassKind::reference) {
    type.kind = ClassKind::reference;
    type.strength = type.super->strength;
  }
  if (!type.loader->is_bootstrap()) return;
  if (type.name == "java/lang/Class") type.kind = ClassKind::mirror;
  if (type.name == "java/lang/ref/Reference") type.kind = ClassKind::reference;
  if (type.name == "java/lang/ref/SoftReference") type.strength = ReferenceStrength::soft;
  if (type.name == "java/lang/ref/WeakReference") type.strength = ReferenceStrength::weak;
  if (type.name == "java/lang/ref/FinalReference") type.strength = ReferenceStrength::final;
  if (type.name == "java/lang/ref/PhantomReference") type.strength = ReferenceStrength::phantom;
}

void find_inherited_traits(Class& type) {
  type.has_finalizer = type.super && type.super->has_finalizer;
  if (Method* finalizer = type.find_declared_method("finalize", "()V"); finalizer && is_selectable(*finalizer)) {
    // A lone `return` does nothing.
    type.has_finalizer = !finalizer->has_code() || finalizer->code().length() > 1;
  }
  type.keeps_classes_alive = type.lifetime != &Lifetime::permanent() ||
                             (type.super && type.super->keeps_classes_alive) || type.name == "java/lang/Class" ||
                             type.name == "java/lang/ClassLoader";
  type.is_cloneable = type.name == "java/lang/Cloneable" || (type.super && type.super->is_cloneable);
  for (const Class* interface : type.interfaces) type.is_cloneable |= interface->is_cloneable;
}

void note_implementor(Class& interface, Class& type) {
  if (type.super->is_subtype_of(interface)) return;
  interface.implementor = !interface.implementor || interface.implementor == &type ? &type : &interface;
}

}  // namespace

bool is_selectable(const Method& method) {
  return (method.access() & (acc_static | acc_private)) == 0 && method.name()[0] != '<';
}

bool can_override(const Method& inherited, const Package* package) {
  return !is_package_private(inherited) || inherited.holder->package == package;
}

void describe_arguments(Method& method) {
  int slots = method.is_static() ? 0 : 1;
  Parameters parameter(method.descriptor());
  for (; parameter != Parameters::End{}; ++parameter) slots += slots_of(basic_type_of((*parameter)[0]));
  method.argument_slots = slots;
  method.result_type = basic_type_of(parameter.result()[0]);
}

Result<Class*> create_class(Thread& thread, const Class& outline, bool is_privileged) {
  release_mapped_class_files();
  // The dispatch table follows the Class, so the Class gets its place only when the table's length is known.
  Class draft = outline;
  create_members(draft);
  std::vector<Method*> virtual_table;
  if (draft.is_interface()) {
    number_interface_methods(draft);
  } else {
    virtual_table = build_virtual_table(draft);
    draft.virtual_slot_count = virtual_table.size();
  }
  size_t table_length = collect_secondaries(draft);
  auto* type = new (draft.lifetime->allocate(sizeof(Class) + (table_length * sizeof(Method*)))) Class(draft);
  std::copy(virtual_table.begin(), virtual_table.end(), type->dispatch_table());
  for (Field& field : type->fields) field.holder = type;
  for (Method& method : type->methods) {
    method.holder = type;
    engine->link(method);
  }

  find_inherited_traits(*type);
  if (type->has_class_file()) {
    find_special_kind(*type);
    lay_out_instance_fields(*type, is_privileged);
    start_resolving(*type);
  }
  if (!register_class(*type)) return thread.raise_out_of_memory("Compressed class space");
  fill_display(*type);
  return type;
}

Result<void> create_mirror(Thread& thread, Class& type, Handle<Object> domain, Handle<Object> class_data) {
  Class* mirror_class = ClassMirror::java_class.if_loaded();
  if (!mirror_class) return {};
  lay_out_static_fields(type, mirror_class->data_size);
  size_t size = align_up(type.mirror_size, object_alignment);
  Ref<ClassMirror> mirror = TRY(allocate_object(thread, *mirror_class, size, type.mirror_size)).as<ClassMirror>();
  mirror->mirrored = &type;
  mirror->set_class_loader(type.loader->object().get());
  mirror->set_module(*type.package->module->object);
  mirror->set_protection_domain(domain.get());
  mirror->set_class_data(class_data.get());
  if (type.is_array()) mirror->set_component_type(type.element->mirror);
  describe_in_mirror(mirror, type);
  type.mirror = mirror;
  type.lifetime->add_class(type);
  return {};
}

void add_to_hierarchy(Thread& thread, Class& type) {
  if (type.super && !type.is_interface()) {
    type.next_sibling = std::exchange(type.super->first_subclass, &type);
    for (uint32_t slot = 0; slot < type.super->virtual_slot_count; slot++) {
      Method* inherited = type.super->dispatch_table()[slot];
      if (type.dispatch_table()[slot] != inherited) inherited->is_overridden = true;
    }
    for (const SecondarySuper& secondary : std::span(type.secondaries, type.secondary_count)) {
      if (Class& super = class_at(secondary.class_index); super.is_interface()) note_implementor(super, type);
    }
  }
  engine->class_added(thread, type);
}

void remove_from_hierarchy(std::span<Class* const> unloaded) {
  HashSet<Class*> supers;
  for (Class* type : unloaded) {
    if (type->super) supers.insert(type->super);
    for (const SecondarySuper& secondary : std::span(type->secondaries, type->secondary_count)) {
      if (Class& super = class_at(secondary.class_index); super.implementor == type) super.implementor = nullptr;
    }
  }
  for (Class* super : supers) {
    for (Class** link = &super->first_subclass; *link;) {
      if ((*link)->is_unloaded) {
        *link = (*link)->next_sibling;
      } else {
        link = &(*link)->next_sibling;
      }
    }
  }
}

}  // namespace carafe
