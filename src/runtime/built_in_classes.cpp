// The classes that the VM makes or needs by itself: primitive types, arrays (JVMS 5.3.3) and the core classes.
#include "runtime/class_creation.h"
#include "runtime/modules.h"

namespace carafe {
namespace {

Class* primitive_classes[static_cast<int>(BasicType::void_) + 1];
constexpr std::string_view array_interface_names[] = {"java/lang/Cloneable", "java/io/Serializable"};
Class* array_interfaces[std::size(array_interface_names)];

Result<void> create_primitive_class(Thread& thread, BasicType type) {
  Class outline{};
  outline.kind = ClassKind::primitive;
  outline.state = ClassState::initialized;
  outline.element_type = type;
  outline.access = acc_public | acc_final | acc_abstract;
  outline.name = facts_of(type).name;
  outline.loader = &Loader::bootstrap();
  outline.lifetime = &Lifetime::permanent();
  outline.package = JavaLangObject::java_class.get().package;
  Class* created = TRY(create_class(thread, outline));
  primitive_classes[static_cast<int>(type)] = created;
  TRY(create_mirror(thread, *created));
  if (type != BasicType::void_) TRY(array_class_of(thread, *created));
  return {};
}

Result<Class*> create_array_class(Thread& thread, Class& element) {
  Class outline{};
  outline.kind = element.is_primitive() ? ClassKind::primitive_array : ClassKind::object_array;
  outline.state = ClassState::initialized;
  outline.element = &element;
  outline.element_type = element.basic_type();
  outline.element_shift = std::countr_zero(static_cast<unsigned>(size_of(outline.element_type)));
  outline.access = (element.access & acc_public) | acc_final | acc_abstract;
  outline.name = element.lifetime->copy_text("[" + element.descriptor());
  outline.super = &JavaLangObject::java_class.get();
  outline.interfaces = array_interfaces;
  outline.loader = element.loader;
  outline.lifetime = element.lifetime;
  outline.package = element.package;
  Class* created = TRY(create_class(thread, outline));
  TRY(create_mirror(thread, *created));
  return created;
}

// The classes that core_classes.h promises, after the ones that a mirror needs.
JavaClass* const core_classes[] = {
    &String::java_class,       &ModuleObject::java_class,    &LoaderObject::java_class,        &Throwable::java_class,
    &ThreadObject::java_class, &ReferenceObject::java_class, &SoftReferenceObject::java_class, &MemberName::java_class,
    &LambdaForm::java_class,   &MethodType::java_class,      &MethodHandle::java_class,        &CallSite::java_class};

}  // namespace

Result<void> load_core_classes(Thread& thread) {
  if (!TRY(JavaLangObject::java_class.load(thread))->find_declared_method("hashCode", "()I")) {
    return thread.raise<LinkageError>("Incompatible definition of java.lang.Object");
  }
  TRY(ClassMirror::java_class.load(thread));
  for (Class* early : registered_classes()) TRY(create_mirror(thread, *early));

  for (size_t i = 0; i < std::size(array_interfaces); i++) {
    array_interfaces[i] = TRY(load_class(thread, Loader::bootstrap(), array_interface_names[i]));
  }
  for (const BasicTypeFacts& facts : basic_type_facts) {
    if (BasicType type = basic_type_of(facts.letter); type != BasicType::reference) {
      TRY(create_primitive_class(thread, type));
    }
  }
  for (JavaClass* core : core_classes) TRY(core->load(thread));
  return {};
}

void adopt_built_in_classes() {
  for (size_t i = 0; i < std::size(array_interfaces); i++) {
    array_interfaces[i] = Loader::bootstrap().find_loaded(array_interface_names[i]);
  }
  for (Class* type : registered_classes()) {
    if (type->is_primitive() && type->mirror) primitive_classes[static_cast<int>(type->element_type)] = type;
  }
}

Class& primitive_class(BasicType type) { return *primitive_classes[static_cast<int>(type)]; }

Class& primitive_array_class(BasicType element_type) { return *primitive_class(element_type).array_of; }

Result<Class*> array_class_of(Thread& thread, Class& element) {
  if (Class* known = load_acquire(element.array_of)) return known;
  if (element.name.find_first_not_of('[') >= max_dimensions || element.basic_type() == BasicType::void_) {
    return thread.raise<IllegalArgumentException>();
  }
  // Making the mirror may throw, which runs Java code, so no lock is held. The loser of a race is never seen.
  Class* created = TRY(create_array_class(thread, element));
  Class* winner = nullptr;
  return std::atomic_ref(element.array_of).compare_exchange_strong(winner, created) ? created : winner;
}

}  // namespace carafe
