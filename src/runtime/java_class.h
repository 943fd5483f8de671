// How C++ names the class library's classes, fields and methods. Each is looked up at its first use.
#pragma once

#include "base/result.h"
#include "heap/barrier.h"

namespace carafe {

class Thread;

// A class of the bootstrap loader.
class JavaClass {
 public:
  constexpr explicit JavaClass(std::string_view name) : name_(name) {}

  std::string_view name() const { return name_; }
  Result<Class*> load(Thread& thread);
  Result<Class*> initialize(Thread& thread);
  // Null if it has not been loaded.
  Class* if_loaded() { return load_acquire(type_) ? type_ : find_loaded(); }
  // It must have been loaded, as the core classes and those with an instance are.
  Class& get() { return load_acquire(type_) ? *type_ : must_find_loaded(); }
  bool has_instance(Ref<Object> object) { return object && if_loaded() && object->is_instance_of(get()); }

 private:
  Class* find_loaded();
  Class& must_find_loaded();

  std::string_view name_;
  Class* type_ = nullptr;
};

// A declared or injected field of a loaded class.
class JavaField {
 public:
  constexpr JavaField(JavaClass& holder, std::string_view name) : holder_(holder), name_(name) {}

  uint32_t offset() { return load_acquire(offset_) != 0 ? offset_ : find_offset(); }

  // For a static field, `object` is the holder's mirror.
  template <typename T>
  T read(Object* object) {
    if constexpr (is_ref<T>) {
      return T::from_bits(object->reference_at(offset()).bits());
    } else {
      return object->at<T>(offset());
    }
  }
  template <typename T>
  void write(Object* object, T value) {
    if constexpr (is_ref<T>) {
      heap::store_reference(object, offset(), value);
    } else {
      object->at<T>(offset()) = value;
    }
  }

 private:
  uint32_t find_offset();

  JavaClass& holder_;
  std::string_view name_;
  uint32_t offset_ = 0;
};

// A declared method. runtime/calls.h calls it.
class JavaMethod {
 public:
  constexpr JavaMethod(JavaClass& holder, std::string_view name, std::string_view descriptor)
      : holder_(holder), name_(name), descriptor_(descriptor) {}

  // Initialises the holder.
  Result<Method*> resolve(Thread& thread);

 private:
  JavaClass& holder_;
  std::string_view name_;
  std::string_view descriptor_;
  Method* method_ = nullptr;
};

}  // namespace carafe

// These stand in a struct that derives from Object; runtime/core_classes.h has examples.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define JAVA_CLASS(name) \
  static inline constinit ::carafe::JavaClass java_class { name }

#define JAVA_FIELD(Type, member, name)                                               \
  Type member() { return member##_field.read<Type>(this); }                          \
  void set_##member(Type new_value) { member##_field.write<Type>(this, new_value); } \
  static inline constinit ::carafe::JavaField member##_field { java_class, name }

#define JAVA_METHOD(member, name, descriptor) \
  static inline constinit ::carafe::JavaMethod member { java_class, name, descriptor }
// NOLINTEND(bugprone-macro-parentheses)
