#include "runtime/java_class.h"

#include "runtime/class_loading.h"
#include "runtime/engine.h"
#include "runtime/field_layout.h"
#include "runtime/initialization.h"

namespace carafe {

Engine* engine = nullptr;

Result<Class*> JavaClass::load(Thread& thread) {
  if (!load_acquire(type_)) store_release(type_, TRY(load_class(thread, Loader::bootstrap(), name_)));
  return type_;
}

Result<Class*> JavaClass::initialize(Thread& thread) {
  Class* type = TRY(load(thread));
  TRY(initialize_class(thread, *type));
  return type;
}

Class* JavaClass::find_loaded() {
  Class* type = Loader::bootstrap().find_loaded(name_);
  if (type) store_release(type_, type);
  return type;
}

Class& JavaClass::must_find_loaded() {
  Class* type = find_loaded();
  if (!type) fatal("the VM uses {} before it is loaded", name_);
  return *type;
}

uint32_t JavaField::find_offset() {
  Class& holder = holder_.get();
  uint32_t offset = injected_field_offset(holder.name, name_);
  std::string_view declared_name = name_.substr(name_.starts_with('$') ? 1 : 0);
  for (const Field& field : holder.fields) {
    if (field.name() == declared_name) offset = field.offset;
  }
  if (offset == 0) fatal("this JDK's {} has no field {}", holder.name, name_);
  store_release(offset_, offset);
  return offset;
}

Result<Method*> JavaMethod::resolve(Thread& thread) {
  Class* holder = TRY(holder_.initialize(thread));
  if (!load_acquire(method_)) {
    Method* method = holder->find_declared_method(name_, descriptor_);
    if (!method) fatal("this JDK's {} has no method {}{}", holder->name, name_, descriptor_);
    store_release(method_, method);
  }
  return method_;
}

}  // namespace carafe
