#include "tooling/loaders/holders.h"

#include <algorithm>

#include "runtime/engine.h"
#include "runtime/loader.h"
#include "runtime/strings.h"
#include "tooling/jvmti/object_graph.h"

namespace carafe::loaders {
namespace {

const Class* mirrored_by(Ref<Object> object) {
  return object->type().kind == ClassKind::mirror ? object.as<ClassMirror>()->mirrored : nullptr;
}

// Elements, fields, and a mirror's static fields.
void for_each_slot(Ref<Object> object, FunctionRef<void(size_t offset)> visit) {
  const Class& type = object->type();
  auto visit_run = [&](size_t offset, size_t count) {
    for (size_t i = 0; i < count; i++) visit(offset + (i * size_of(BasicType::reference)));
  };
  if (type.kind == ClassKind::object_array) visit_run(ObjectArray::offset_of(0), object.as<Array>()->length());
  for (ReferenceRun run : type.instance_references) visit_run(run.offset, run.count);
  if (const Class* mirrored = mirrored_by(object)) {
    visit_run(mirrored->static_references.offset, mirrored->static_references.count);
  }
}

std::string name_of_slot(Ref<Object> object, size_t offset) {
  if (object->type().is_array()) {
    return format("element [{}]", (offset - ObjectArray::offset_of(0)) / size_of(BasicType::reference));
  }
  const bool is_static = offset >= object->type().data_size;
  for (const Class* type = is_static ? mirrored_by(object) : &object->type(); type; type = type->super) {
    for (const Field& field : type->fields) {
      if (field.offset != offset || field.is_static() != is_static) continue;
      return format("{}field {}.{}", is_static ? "static " : "", type->external_name(), field.name());
    }
  }
  return "a hidden field";
}

std::string name_of_reference(Ref<Object> from, Ref<Object> to) {
  std::string name;
  for_each_slot(from, [&](size_t offset) {
    if (name.empty() && from->reference_at(offset) == to) name = name_of_slot(from, offset);
  });
  if (!name.empty()) return name;
  if (to == from->type().mirror) return "its class";
  if (from->type().kind != ClassKind::reference) return "a constant or a class that it uses";
  return from->type().strength == ReferenceStrength::soft ? "a soft reference" : "a pending finaliser";
}

// The lifetime whose roots the object keeps, if it is a mirror or a loader.
Lifetime* lifetime_kept_by(Ref<Object> object) {
  if (const Class* mirrored = mirrored_by(object)) return mirrored->lifetime;
  Loader* loader = LoaderObject::java_class.has_instance(object) ? object.as<LoaderObject>()->loader() : nullptr;
  return loader ? &loader->lifetime() : nullptr;
}

std::string describe_root(const jvmti::Edge& root) {
  if (root.kind == JVMTI_HEAP_REFERENCE_THREAD) return "a running thread";
  if (root.kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL) return "a JNI global reference";
  const std::string thread = root.thread ? describe(root.thread) : "a thread of the VM";
  if (!root.method) return format("the stack of {}", thread);
  return format("local {} of {}.{} in {}", root.index, root.method->holder->external_name(), root.method->name(),
                thread);
}

}  // namespace

std::string describe(Ref<Object> object) {
  if (const Class* mirrored = mirrored_by(object)) return "class " + mirrored->external_name();
  if (ThreadObject::java_class.has_instance(object) && object.as<ThreadObject>()->name()) {
    return format("thread \"{}\"", to_modified_utf8(object.as<ThreadObject>()->name()));
  }
  const Class& type = object->type();
  if (LoaderObject::java_class.has_instance(object) && object.as<LoaderObject>()->name_and_id()) {
    const std::string name = to_modified_utf8(object.as<LoaderObject>()->name_and_id());
    return name.starts_with('\'') ? format("{} {}", type.external_name(), name) : name;
  }
  return type.is_array() ? source_type_name(type.name) : type.external_name();
}

Holders::Holders(std::span<Thread* const> threads) {
  add_roots(threads);
  for (size_t next = 0; next < reached_.size();) {
    while (next < reached_.size()) follow(next++);
    for (auto [object, holder] : std::exchange(weakly_held_, {})) reach(object, holder);
  }
}

void Holders::add_roots(std::span<Thread* const> threads) {
  auto add_permanent = [&](Ref<Object> object) {
    add_root(object, mirrored_by(object) ? "a class that is never unloaded" : "a constant that is never unloaded");
  };
  jvmti::RootCallback permanent(add_permanent);
  seen_lifetimes_.insert(&Lifetime::permanent());
  Lifetimes::visit_own_roots(Lifetime::permanent(), permanent);
  jvmti::ObjectGraph::for_each_root(threads, [&](const jvmti::Edge& root) {
    const bool is_of_class = root.kind == JVMTI_HEAP_REFERENCE_SYSTEM_CLASS || root.kind == JVMTI_HEAP_REFERENCE_OTHER;
    if (!is_of_class) add_root(root.target, describe_root(root));
  });
  for (Thread* thread : threads) {
    const std::string name = thread->object() ? describe(thread->object().get()) : "a thread of the VM";
    engine->walk_frames(*thread, [&](const JavaFrame& frame) {
      const Class& holder = *frame.method->holder;
      add_root(holder.mirror, format("{} runs {}.{}", name, holder.external_name(), frame.method->name()));
      return true;
    });
    engine->visit_running_lifetimes(*thread, [&](Lifetime& lifetime) {
      if (!lifetime.is_permanent()) add_root(lifetime.some_class().mirror, format("compiled code that {} runs", name));
    });
  }
}

void Holders::add_root(Ref<Object> object, const std::string& description) {
  reach(object, reached_.size());
  roots_.resize(reached_.size(), description);
}

void Holders::reach(Ref<Object> object, size_t holder) {
  if (object && seen_.insert(object.bits()).second) reached_.push_back({object, holder});
}

void Holders::follow(size_t place) {
  const Ref<Object> object = reached_[place].object;
  const Class& type = object->type();
  for_each_slot(object, [&](size_t offset) { reach(object->reference_at(offset), place); });
  if (!type.lifetime->is_permanent()) reach(type.mirror, place);
  if (type.strength == ReferenceStrength::soft || type.strength == ReferenceStrength::final) {
    weakly_held_.push_back({object.as<ReferenceObject>()->referent(), place});
  }
  Lifetime* lifetime = type.keeps_classes_alive ? lifetime_kept_by(object) : nullptr;
  if (!lifetime || !seen_lifetimes_.insert(lifetime).second) return;
  auto reach_from_here = [&](Ref<Object> root) { reach(root, place); };
  jvmti::RootCallback roots(reach_from_here);
  Lifetimes::visit_own_roots(*lifetime, roots);
}

std::vector<std::string> Holders::chain_to(size_t place) const {
  std::vector<std::string> lines;
  for (; place >= roots_.size(); place = reached_[place].holder) {
    const auto [object, holder] = reached_[place];
    lines.push_back(format("{} -> {}", name_of_reference(reached_[holder].object, object), describe(object)));
  }
  lines.push_back(format("{}: {}", roots_[place], describe(reached_[place].object)));
  std::ranges::reverse(lines);
  return lines;
}

}  // namespace carafe::loaders
