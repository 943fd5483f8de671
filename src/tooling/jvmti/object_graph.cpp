#include "tooling/jvmti/object_graph.h"

#include "execution/activation.h"
#include "runtime/lifetime.h"
#include "runtime/loader.h"
#include "runtime/native_handles.h"

namespace carafe::jvmti {
namespace {

void for_each_root_of(Thread& thread, FunctionRef<void(const Edge&)> visit) {
  Ref<ThreadObject> object = thread.object().get();
  HashSet<uintptr_t> shown{object.bits()};
  if (object) visit({.kind = JVMTI_HEAP_REFERENCE_THREAD, .target = object});
  jint depth = 0;
  Activation::for_each(thread, [&](const Activation& frame) {
    std::vector<bool> references = frame.method->has_code() ? frame.reference_locals() : std::vector<bool>();
    for (size_t slot = 0; slot < references.size(); slot++) {
      auto target = references[slot] ? frame.local(slot).value_or(nullptr).as<Ref<Object>>() : nullptr;
      if (!target) continue;
      shown.insert(target.bits());
      visit(
          {JVMTI_HEAP_REFERENCE_STACK_LOCAL, target, static_cast<jint>(slot), object, depth, frame.method, frame.bci});
    }
    depth++;
    return true;
  });
  // Operands, JNI's local references, and what the VM holds.
  auto show_rest = [&](Ref<Object> target) {
    if (shown.insert(target.bits()).second)
      visit({.kind = JVMTI_HEAP_REFERENCE_JNI_LOCAL, .target = target, .thread = object});
  };
  RootCallback rest(show_rest);
  thread.visit_roots(rest);
  engine->visit_frame_roots(thread, rest);
}

void for_each_edge_of_class(const Class& type, FunctionRef<void(const Edge&)> visit) {
  if (!type.has_class_file()) return;
  if (type.super && type.super->super) visit({JVMTI_HEAP_REFERENCE_SUPERCLASS, type.super->mirror});
  visit({JVMTI_HEAP_REFERENCE_CLASS_LOADER, type.mirror->class_loader()});
  visit({JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, type.mirror->protection_domain()});
  visit({JVMTI_HEAP_REFERENCE_SIGNERS, type.mirror->signers()});
  for (const Class* interface : type.interfaces) visit({JVMTI_HEAP_REFERENCE_INTERFACE, interface->mirror});
}

}  // namespace

void ObjectGraph::for_each_root(std::span<Thread* const> threads, FunctionRef<void(const Edge&)> visit) {
  auto show_global = [&](Ref<Object> target) { visit({JVMTI_HEAP_REFERENCE_JNI_GLOBAL, target}); };
  RootCallback globals(show_global);
  visit_global_handles(globals);
  // Classes, and the constants that they have resolved.
  auto show_class_root = [&](Ref<Object> target) {
    const Class* type = target->type().kind == ClassKind::mirror ? target.as<ClassMirror>()->mirrored : nullptr;
    visit({type && type->loader->is_bootstrap() ? JVMTI_HEAP_REFERENCE_SYSTEM_CLASS : JVMTI_HEAP_REFERENCE_OTHER,
           target});
  };
  RootCallback class_roots(show_class_root);
  Lifetimes::visit_all_roots(class_roots);
  for (Thread* thread : threads) for_each_root_of(*thread, visit);
}

void ObjectGraph::for_each_edge(Ref<Object> object, FunctionRef<void(const Edge&)> visit) {
  auto visit_unless_null = [&](const Edge& edge) {
    if (edge.target) visit(edge);
  };
  const Class& type = object->type();
  bool is_mirror = type.kind == ClassKind::mirror;
  if (!is_mirror) visit_unless_null({JVMTI_HEAP_REFERENCE_CLASS, type.mirror});
  if (const Class* mirrored = is_mirror ? object.as<ClassMirror>()->mirrored : nullptr) {
    for_each_edge_of_class(*mirrored, visit_unless_null);
  }
  for (jint i = 0; type.kind == ClassKind::object_array && i < object.as<Array>()->length(); i++) {
    visit_unless_null({JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, object.as<ObjectArray>()->get(i), i});
  }
  for (auto [field, index] : fields_of(object)) {
    if (field->type != BasicType::reference) continue;
    visit_unless_null({is_mirror ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD,
                       object->reference_at(field->offset), index});
  }
}

std::span<const NumberedField> ObjectGraph::fields_of(Ref<Object> object) {
  if (object->type().kind != ClassKind::mirror) return fields_of(object->type()).of_instance;
  const Class* mirrored = object.as<ClassMirror>()->mirrored;
  return mirrored ? std::span(fields_of(*mirrored).of_class) : std::span<const NumberedField>();
}

// The fields of all superinterfaces are counted first, and then those of the classes from Object down.
const ObjectGraph::Fields& ObjectGraph::fields_of(const Class& type) {
  std::unique_ptr<Fields>& known = fields_[&type];
  if (known) return *known;
  known = std::make_unique<Fields>();
  jint index = 0;
  for (const SecondarySuper& secondary : std::span(type.secondaries, type.secondary_count)) {
    const Class& super = class_at(secondary.class_index);
    if (super.is_interface()) index += static_cast<jint>(super.fields.size());
  }
  std::vector<const Class*> lineage;
  for (const Class* each = &type; each; each = each->super) lineage.insert(lineage.begin(), each);
  for (const Class* each : lineage) {
    for (const Field& field : each->fields) {
      if (!field.is_static()) known->of_instance.push_back({&field, index});
      if (field.is_static() && each == &type) known->of_class.push_back({&field, index});
      index++;
    }
  }
  return *known;
}

}  // namespace carafe::jvmti
