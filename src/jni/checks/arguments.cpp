// Whether each argument of a JNI function is what the function needs. The messages are those that people search for.
#include <tuple>

#include "base/text.h"
#include "classfile/descriptor.h"
#include "execution/faults.h"
#include "jni/call_arguments.h"
#include "jni/checks/checks.h"

namespace carafe::jni_checks {
namespace {

// Of the function for fields that has this name.
BasicType field_type_named(std::string_view name) {
#define TRY_TYPE(Name, T) \
  if (name.ends_with(#Name "Field")) return basic_type_of_jni<T>();
  JNI_PRIMITIVE_TYPES(TRY_TYPE)
  return BasicType::reference;
}

class Checker {
 public:
  Checker(Thread& thread, const Call& call) : thread_(thread), name_(call.name), arguments_(call.arguments) {}

  void run() {
    if (name_.starts_with("Delete")) return check_deletion();
    for (const Argument& argument : arguments_) check(argument);
    if (is_among(name_, {"GetObjectClass", "FromReflectedMethod", "FromReflectedField", "GetDirectBufferAddress"})) {
      require(object_of(arguments_[0]), "Null object passed to JNI");
    }
    if (name_ == "ThrowNew") {
      require(class_of(arguments_[0]).is_subtype_of(Throwable::java_class.get()),
              "JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable subclass");
    }
  }

 private:
  void require(auto condition, std::string_view reason) const {
    if (!condition) refuse(&thread_, reason);
  }

  Ref<Object> resolve(jobject handle) const {
    require(!handle || is_live_handle(thread_, handle), "Bad global or local ref passed to JNI");
    return resolve_handle(handle);
  }

  Ref<Object> object_of(const Argument& argument) const { return resolve(argument.as<jobject>()); }

  Class& class_of(const Argument& argument) const {
    Ref<Object> mirror = object_of(argument);
    require(mirror, "JNI received a null class");
    require(mirror->type().kind == ClassKind::mirror, "JNI received a class argument that is not a class");
    return *mirror.as<ClassMirror>()->mirrored;
  }

  void check(const Argument& argument) const {
    switch (argument.kind) {
      case Kind::object: object_of(argument); break;
      case Kind::type: class_of(argument); break;
      case Kind::string:
        require(String::java_class.has_instance(object_of(argument)), "JNI string operation received a non-string");
        break;
      case Kind::throwable:
        require(Throwable::java_class.has_instance(object_of(argument)), "JNI Throw received a non-throwable");
        break;
      case Kind::array:
      case Kind::object_array:
      case Kind::primitive_array: check_array(argument); break;
      case Kind::method: check_method(argument); break;
      case Kind::field: check_field(argument); break;
      default: break;
    }
  }

  void check_deletion() const {
    auto* handle = arguments_[0].as<jobject>();
    if (!handle) return;
    resolve(handle);
    auto [wanted, word] = std::pair(JNILocalRefType, "local");
    if (name_ == "DeleteGlobalRef") std::tie(wanted, word) = std::pair(JNIGlobalRefType, "global");
    if (name_ == "DeleteWeakGlobalRef") std::tie(wanted, word) = std::pair(JNIWeakGlobalRefType, "weak global");
    if (kind_of_handle(thread_, handle) != wanted)
      refuse(&thread_, format("Invalid {} JNI handle passed to {}", word, name_));
  }

  void check_array(const Argument& argument) const {
    Ref<Object> array = object_of(argument);
    require(array && array->type().is_array(), "Non-array passed to JNI array operations");
    bool is_primitive = array->type().kind == ClassKind::primitive_array;
    if (argument.kind == Kind::object_array) require(!is_primitive, "Expected object array");
    if (argument.kind == Kind::primitive_array || name_.ends_with("Critical")) {
      require(is_primitive, "Expected primitive array");
    }
    if (argument.kind == Kind::primitive_array) {
      require(array->type().element_type == argument.element, "Array element type mismatch in JNI");
    }
  }

  // An id is the member's address, so any number may have to be read as one.
  template <typename M>
  bool is_member(const M* member, std::span<M> Class::* members) const {
    bool is_listed = false;
    return try_access(thread_,
                      [&] {
                        const Class& holder = *member->holder;
                        std::span<M> all = holder.*members;
                        bool was_redefined = holder.version != 0 && holder.previous_version &&
                                             holder.previous_version->index == holder.index;
                        is_listed = (member >= all.data() && member < all.data() + all.size()) || was_redefined;
                      }) &&
           is_listed;
  }

  // Whether the object or class that comes first has the member.
  bool target_has(const Class& holder) const {
    const Argument& target = arguments_[0];
    if (target.kind == Kind::type) return class_of(target).is_subtype_of(holder);
    Ref<Object> object = object_of(target);
    require(object, "Null object passed to JNI");
    return object->is_instance_of(holder);
  }

  void check_field(const Argument& argument) const {
    const auto* field = argument.as<const Field*>();
    require(is_member(field, &Class::fields), "Wrong field ID passed to JNI");
    if (name_ == "ToReflectedField") return;
    bool is_static = arguments_[0].kind == Kind::type;
    require(field->is_static() == is_static,
            is_static ? "Non-static field ID passed to JNI" : "Static field ID passed to JNI");
    require(target_has(*field->holder),
            is_static ? "Wrong static field ID passed to JNI" : "Wrong field ID passed to JNI");
    if (field->type == field_type_named(name_)) return;
    refuse(&thread_,
           format("Field type ({}) mismatch in JNI get/set field operations", is_static ? "static" : "instance"));
  }

  void check_method(const Argument& argument) const {
    const auto* method = argument.as<const Method*>();
    constexpr std::string_view wrong = "Wrong object class or methodID passed to JNI call";
    require(is_member(method, &Class::methods), wrong);
    if (name_ == "ToReflectedMethod") return;
    bool is_static = name_.starts_with("CallStatic");
    require(method->is_static() == is_static,
            is_static ? "Non-static methodID passed to JNI call" : "Static methodID passed to JNI call");
    require(target_has(*method->holder) && (method->is_constructor() || !name_.starts_with("NewObject")), wrong);
    const Argument& values = arguments_.back();
    if (values.kind == Kind::value_array) return check_values(*method, {.array = values.as<const jvalue*>()});
    ArgumentList list;
    va_copy(list.items, values.as<std::decay_t<va_list>>());
    check_values(*method, {.list = &list.items});
  }

  void check_values(const Method& method, CallArguments values) const {
    for (std::string_view parameter : Parameters(method.descriptor())) {
      BasicType type = basic_type_of(parameter[0]);
      if (type == BasicType::reference) {
        resolve(values.next<jobject>());
      } else {
        values.next(type);
      }
    }
  }

  Thread& thread_;
  std::string_view name_;
  std::span<Argument> arguments_;
};

}  // namespace

void check_arguments(Thread& thread, const Call& call) { Checker(thread, call).run(); }

}  // namespace carafe::jni_checks
