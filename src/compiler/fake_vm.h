// For tests: a VM that has resolved nothing, and whose classes are whatever a text names. A class is a subtype of
// those whose names its own extends with a dot, as "Shape.Circle" does, and a name that ends in "Final" is a leaf.
#pragma once

#include "compiler/ir/text.h"

namespace carafe::compiler {

class FakeVm final : public VmQuery, public TextNames {
 public:
  ClassId class_named(std::string_view name) override {
    auto known = std::ranges::find(classes_, name, &ClassFacts::name);
    if (known == classes_.end()) {
      known = classes_.insert(known, arena_.make<ClassFacts>(ClassFacts{
                                         .name = name, .instance_size = 64, .is_leaf = name.ends_with("Final")}));
    }
    return static_cast<ClassId>(known - classes_.begin() + 1);
  }

  // A static method, such as "A.f(I)V".
  MethodId method_named(std::string_view text) override {
    size_t dot = text.find('.');
    size_t parenthesis = text.find('(');
    methods_.push_back(arena_.make<MethodFacts>(MethodFacts{.holder = class_named(text.substr(0, dot)),
                                                            .name = text.substr(dot + 1, parenthesis - dot - 1),
                                                            .descriptor = text.substr(parenthesis),
                                                            .info = &no_code_,
                                                            .access = acc_static}));
    return static_cast<MethodId>(methods_.size());
  }

  bool is_subtype(ClassId type, ClassId other) override {
    return type == other || facts(type).name.starts_with(std::string(facts(other).name) + '.');
  }
  ClassId class_of(ObjectId) override { return class_named("Constant"); }

  ClassId resolve_class(MethodId, uint16_t) override { return {}; }
  std::optional<FieldFacts> resolve_field(MethodId, uint16_t, Bytecode) override { return {}; }
  std::optional<CallFacts> resolve_call(MethodId, uint32_t) override { return {}; }
  std::optional<Constant> resolve_constant(MethodId, uint16_t) override { return {}; }
  ClassId declared_bound(MethodId, std::string_view) override { return {}; }
  ClassId bootstrap_class(std::string_view name) override { return class_named(name); }
  ClassId primitive_array_class(BasicType) override { return {}; }
  ClassId array_class_of(ClassId) override { return {}; }
  ClassState state_of(ClassId) override { return ClassState::initialized; }
  FieldFacts declared_field(ClassId, std::string_view) override { return {}; }
  MethodId select_method(MethodId, ClassId) override { return {}; }
  MethodId assume_unique_target(MethodId, ClassId) override { return {}; }
  ClassId only_implementor(ClassId) override { return {}; }
  ObjectId mirror_of(ClassId) override { return {}; }
  ClassId mirrored_class(ObjectId) override { return {}; }
  std::optional<int32_t> array_length(ObjectId) override { return 0; }
  std::optional<Constant> constant_field(ObjectId, FieldId) override { return {}; }
  std::optional<Constant> constant_element(ObjectId, int32_t) override { return {}; }
  std::optional<CallFacts> linker_target(Linker, ObjectId) override { return {}; }
  bool bind_native(MethodId, Function) override { return false; }
  Heat heat_of(MethodId) override { return Heat::used; }
  Directive directive_for(MethodId) override { return Directive::none; }
  bool has_trapped(MethodId, uint32_t, Reason) override { return false; }
  bool expects_exceptions() override { return false; }

 private:
  Arena arena_;
  const MethodInfo no_code_{};
};

}  // namespace carafe::compiler
