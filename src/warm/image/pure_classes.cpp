// An initialiser is pure if all that it ran reads only its own class's static fields and the final ones of pure
// classes, writes only its own, has calls whose targets are known, and calls no native method but those that are listed
// here. Such code takes the same path in every run, so an instruction whose constant was never resolved does not count.
//
// The values are taken at the end of the run, so they must not have changed since: no other method assigns the field,
// and the objects that it leads to have nothing in their fields but what is final.
#include "warm/image/pure_classes.h"

#include "classfile/instruction.h"
#include "runtime/resolution.h"
#include "runtime/resolved_constants.h"
#include "warm/image/object_graph.h"

namespace carafe::image {
namespace {

using enum Bytecode;

// Each depends on its arguments and the build alone, as the image is not used with assertions in the JDK. What
// `registerNatives` binds is in libjvm.so, and stays bound.
constexpr std::string_view pure_methods[] = {
    "registerNatives",  "desiredAssertionStatus", "getPrimitiveClass", "getClass",
    "arraycopy",        "floatToRawIntBits",      "intBitsToFloat",    "doubleToRawLongBits",
    "longBitsToDouble", "objectFieldOffset1",     "arrayBaseOffset0",  "arrayIndexScale0"};

// System.in, out and err are final only in name (JLS 17.5.4).
bool is_write_protected(const Field& field) {
  return field.holder->name == "java/lang/System" && field.descriptor().starts_with("Ljava/io/");
}

bool is_constant(const Field& field) { return field.is_final() && !is_write_protected(field); }

bool is_zero(Ref<Object> object, const Field& field) {
  const char* start = object.address() + field.offset;
  return std::all_of(start, start + size_of(field.type), [](char byte) { return byte == 0; });
}

// The instructions that name a field, a method or a class to instantiate, and may have run.
template <typename Visit>
void for_each_use(Method& method, Visit visit) {
  if (!method.state || !method.has_code()) return;
  for (Instruction instruction : Instructions(method.code().instructions())) {
    bool is_use = instruction.code() >= getstatic && instruction.code() <= new_;
    if (is_use && was_asked_for(*method.holder, instruction.constant_index())) visit(instruction);
  }
}

class Analysis {
 public:
  Analysis(Thread& thread, std::span<Class* const> classes) : thread_(thread) {
    for (Class* type : classes) {
      for (Method& method : type->methods) note_assignments(method);
    }
  }

  bool is_set_by_initializer(const Field& field) const {
    return field.is_final() ? is_constant(field) : set_by_initializer_.contains(&field);
  }

  // The other classes that must be pure for this one to be, or nothing if it cannot be.
  std::optional<std::vector<Class*>> needs_of(Class& type, bool is_trusted) {
    type_ = &type;
    needs_.clear();
    seen_.clear();
    if (!type.is_interface()) need_supertypes();
    Method* initializer = type.find_declared_method("<clinit>", "()V");
    if ((initializer && !is_trusted && !is_pure(*initializer)) || !has_unchanged_statics()) return std::nullopt;
    return needs_;
  }

 private:
  Field* field_of(Method& method, Instruction instruction) {
    return resolve_field_quietly(thread_, method, instruction.constant_index(), instruction.code());
  }

  void note_assignments(Method& method) {
    for_each_use(method, [&](Instruction instruction) {
      Field* field = instruction.code() == putstatic ? field_of(method, instruction) : nullptr;
      if (!field) return;
      bool is_own = method.is_class_initializer() && field->holder == method.holder;
      (is_own ? set_by_initializer_ : set_elsewhere_).insert(field);
    });
  }

  void need_supertypes() {
    if (type_->super) needs_.push_back(type_->super);
    for (const SecondarySuper& secondary : std::span(type_->secondaries, type_->secondary_count)) {
      if (Class& super = class_at(secondary.class_index); super.declares_default_methods) needs_.push_back(&super);
    }
  }

  bool is_pure(Method& method) {
    if (std::ranges::find(pure_methods, method.name()) != std::end(pure_methods)) return true;
    if (method.is_native()) return false;
    bool result = true;
    if (seen_.insert(&method).second) {
      for_each_use(method, [&](Instruction instruction) { result = result && is_pure(method, instruction); });
    }
    return result;
  }

  bool is_pure(Method& method, Instruction instruction) {
    Bytecode code = instruction.code();
    if (code == getfield || code == putfield) return true;
    if (code == new_) {
      needs_.push_back(resolve_class_quietly(thread_, *method.holder, instruction.constant_index()));
      return true;
    }
    if (instruction.is_invoke()) return is_pure(resolve_call_quietly(thread_, method, instruction.bci()));
    const Field* field = field_of(method, instruction);
    if (!field) return false;
    needs_.push_back(field->holder);
    if (code == putstatic) return field->holder == type_ && method.is_class_initializer();
    return field->holder == type_ || is_constant(*field);
  }

  bool is_pure(const LinkedCall* call) {
    if (!call || call->appendix || call->dispatch == Dispatch::interface) return false;
    if (call->dispatch == Dispatch::virtual_ && call->method->is_overridden) return false;
    if (call->dispatch == Dispatch::static_) needs_.push_back(call->method->holder);
    return is_pure(*call->method);
  }

  bool has_unchanged_statics() {
    ObjectGraph values(Mirrors::not_followed);
    for (const Field& field : type_->fields) {
      if (!field.is_static() || !is_set_by_initializer(field)) continue;
      if (set_elsewhere_.contains(&field)) return false;
      if (field.type == BasicType::reference) values.add(type_->mirror->reference_at(field.offset));
    }
    values.close();
    return std::ranges::all_of(values.objects(), [&](Ref<Object> object) { return is_unchanged(object); });
  }

  bool is_unchanged(Ref<Object> object) {
    Class& type = object->type();
    // A string only remembers its hash code.
    if (type.is_array() || type.kind == ClassKind::mirror || &type == &String::java_class.get()) return true;
    if (type.kind == ClassKind::reference) return false;
    needs_.push_back(&type);
    for (const Class* holder = &type; holder; holder = holder->super) {
      for (const Field& field : holder->fields) {
        bool is_settled = field.is_static() || field.is_final() || field.has_hint(hint_stable);
        if (!is_settled && !is_zero(object, field)) return false;
      }
    }
    return true;
  }

  Thread& thread_;
  HashSet<const Field*> set_by_initializer_;
  HashSet<const Field*> set_elsewhere_;

  Class* type_ = nullptr;
  std::vector<Class*> needs_;
  HashSet<Method*> seen_;
};

}  // namespace

void clear_static(const Field& field) {
  std::memset(field.holder->mirror.address() + field.offset, 0, size_of(field.type));
}

HashSet<Class*> restore_pure_classes(Thread& thread, std::span<Class* const> classes, const HashSet<Class*>& trusted) {
  Analysis analysis(thread, classes);
  HashSet<Class*> pure;
  std::vector<std::pair<Class*, std::vector<Class*>>> candidates;
  for (Class* type : classes) {
    if (!type->has_class_file() || !type->is_initialized()) continue;
    if (std::optional<std::vector<Class*>> needs = analysis.needs_of(*type, trusted.contains(type))) {
      pure.insert(type);
      candidates.emplace_back(type, std::move(*needs));
    }
  }
  for (size_t count = 0; count != pure.size();) {
    count = pure.size();
    for (const auto& [type, needs] : candidates) {
      if (!std::ranges::all_of(needs, [&](Class* needed) { return pure.contains(needed); })) pure.erase(type);
    }
  }
  for (Class* type : pure) {
    for (const Field& field : type->fields) {
      if (field.is_static() && !analysis.is_set_by_initializer(field)) clear_static(field);
    }
  }
  return pure;
}

}  // namespace carafe::image
