#include "warm/classes/form_shape.h"

#include <algorithm>

#include "runtime/boxing.h"
#include "runtime/loader.h"
#include "runtime/method_handles.h"
#include "runtime/strings.h"
#include "warm/classes/identity.h"

namespace carafe {
namespace {

struct EnumConstant : Object {
  JAVA_CLASS("java/lang/Enum");
  JAVA_FIELD(int32_t, ordinal, "ordinal");
};

struct NamedFunction : Object {
  JAVA_CLASS("java/lang/invoke/LambdaForm$NamedFunction");
  JAVA_FIELD(Ref<MemberName>, member, "member");
  JAVA_FIELD(Ref<MethodHandle>, handle, "resolvedHandle");
};

// A parameter, or a call of a function.
struct Step : Object {
  JAVA_CLASS("java/lang/invoke/LambdaForm$Name");
  JAVA_FIELD(Ref<EnumConstant>, basic_type, "type");
  JAVA_FIELD(int16_t, index, "index");
  JAVA_FIELD(Ref<NamedFunction>, function, "function");
  JAVA_FIELD(Ref<Object>, constraint, "constraint");
  JAVA_FIELD(Ref<ObjectArray>, arguments, "arguments");
};

struct Form : LambdaForm {
  JAVA_FIELD(int32_t, arity, "arity");
  JAVA_FIELD(int32_t, result, "result");
  JAVA_FIELD(bool, forces_inlining, "forceInline");
  JAVA_FIELD(Ref<MethodHandle>, customized, "customized");
  JAVA_FIELD(Ref<ObjectArray>, steps, "names");
  JAVA_FIELD(Ref<EnumConstant>, kind, "kind");
};

// The generator writes such a handle's code in line.
struct IntrinsicHandle : Object {
  JAVA_CLASS("java/lang/invoke/MethodHandleImpl$IntrinsicMethodHandle");
  JAVA_FIELD(Ref<EnumConstant>, intrinsic, "intrinsicName");
  JAVA_FIELD(Ref<Object>, detail, "intrinsicData");
};

struct Species : Object {
  JAVA_CLASS("java/lang/invoke/ClassSpecializer$SpeciesData");
  JAVA_FIELD(Ref<String>, key, "key");
};

constexpr std::string_view loop_clause_types = "[Ljava/lang/invoke/LambdaForm$BasicType;";
// The library's own numbers in forms are counts and places of arguments.
constexpr uint32_t largest_number = 255;

bool may_be_named(Class& type) {
  const Class& element = type.innermost_element();
  return element.is_primitive() || (element.loader->is_bootstrap() && !element.is_hidden);
}

class ShapeReader {
 public:
  std::optional<FormShape> read(Ref<Form> form) {
    steps_ = form->steps();
    add_object(form);
    add_object(form->customized());
    hasher_.add(form->kind()->ordinal()).add(form->arity()).add(form->result()).add(form->forces_inlining());
    hasher_.add(steps_->length());
    for (int32_t i = 0; i < steps_->length(); i++) {
      if (!add_step(steps_->get<Step>(i))) return std::nullopt;
    }
    // The generator leaves out a cast that an earlier one implies.
    for (const Class* type : classes_) {
      for (const Class* other : classes_) hasher_.add(type->is_subtype_of(*other));
    }
    return FormShape{.digest = hasher_.finish(), .objects = std::move(objects_)};
  }

 private:
  bool add_step(Ref<Step> step) {
    hasher_.add(step->basic_type()->ordinal()).add(step->index());
    Ref<Object> constraint = step->constraint();
    hasher_.add(Species::java_class.has_instance(constraint) ? to_modified_utf8(constraint.as<Species>()->key()) : "");
    Ref<ObjectArray> arguments = step->arguments();
    hasher_.add(step->function() ? arguments->length() : -1);
    if (!step->function()) return true;
    for (int32_t i = 0; i < arguments->length(); i++) {
      if (!add_argument(arguments->get(i))) return false;
    }
    return add_member(step->function()->member()) && add_handle(step->function()->handle());
  }

  bool add_argument(Ref<Object> argument) {
    if (Step::java_class.has_instance(argument)) {
      int16_t index = argument.as<Step>()->index();
      hasher_.add('S').add(index);
      return index >= 0 && index < steps_->length() && steps_->get(index) == argument;
    }
    add_object(argument);
    if (!argument) return true;
    Class& type = argument->type();
    if (type.name == loop_clause_types) {
      Ref<ObjectArray> types = argument.as<ObjectArray>();
      hasher_.add('L').add(types->length());
      for (int32_t i = 0; i < types->length(); i++) hasher_.add(types->get<EnumConstant>(i)->ordinal());
    } else if (BasicType boxed = boxed_type(type); boxed != BasicType::reference) {
      Value value = unbox(argument);
      uint64_t bits = slots_of(boxed) == 2 ? value.as<uint64_t>() : value.as<uint32_t>();
      hasher_.add('N').add(boxed).add(bits);
      return bits <= largest_number;
    } else {
      // These have static fields of their own types.
      for (JavaClass* kind : {&ClassMirror::java_class, &MethodHandle::java_class, &LambdaForm::java_class}) {
        hasher_.add(kind->has_instance(argument));
      }
    }
    return !String::java_class.has_instance(argument);
  }

  bool add_member(Ref<MemberName> member) {
    bool is_named = member && may_be_named(*member->holder()->mirrored);
    hasher_.add(is_named);
    if (!is_named) return true;
    if (!member->target_method()) return false;
    add_class(*member->holder()->mirrored);
    hasher_.add(member->flags());
    auto add_target = [&](const auto& target) { hasher_.add(target.name()).add(target.descriptor()); };
    (member->flags() & member_is_field) != 0 ? add_target(*member->target_field())
                                             : add_target(*member->target_method());
    // A linker serves many types.
    Ref<Object> type = member->member_type();
    bool has_type = MethodType::java_class.has_instance(type);
    hasher_.add(has_type);
    if (has_type) add_type(type.as<MethodType>());
    return true;
  }

  bool add_handle(Ref<MethodHandle> handle) {
    add_object(handle);
    if (!handle) return true;
    add_type(handle->method_type());
    bool is_intrinsic = IntrinsicHandle::java_class.has_instance(handle);
    hasher_.add(is_intrinsic ? handle.as<IntrinsicHandle>()->intrinsic()->ordinal() : -1);
    return !is_intrinsic || add_argument(handle.as<IntrinsicHandle>()->detail());
  }

  void add_type(Ref<MethodType> type) {
    Ref<ObjectArray> parameters = type->parameters();
    hasher_.add(parameters->length());
    for (int32_t i = 0; i < parameters->length(); i++) add_class(*parameters->get<ClassMirror>(i)->mirrored);
    add_class(*type->result()->mirrored);
  }

  void add_class(Class& type) {
    add_object(type.mirror);
    if (std::ranges::count(classes_, &type) != 0) return;
    classes_.push_back(&type);
    hasher_.add(type.is_interface()).add(type.is_array()).add(may_be_named(type));
    if (may_be_named(type)) hasher_.add(type.name).add(content_digest(type));
  }

  // An object counts by the place where it first stood.
  void add_object(Ref<Object> object) {
    auto place = static_cast<int32_t>(std::ranges::find(objects_, object) - objects_.begin());
    if (object && std::cmp_equal(place, objects_.size())) objects_.push_back(object);
    hasher_.add('O').add(object ? place : -1);
  }

  Hasher hasher_;
  Ref<ObjectArray> steps_;
  std::vector<Ref<Object>> objects_;
  std::vector<const Class*> classes_;
};

}  // namespace

std::optional<FormShape> shape_of(Ref<LambdaForm> form) { return ShapeReader().read(form.as<Form>()); }

}  // namespace carafe
