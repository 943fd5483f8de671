// The running VM's answers to one compilation.
//
// The compiling thread is in the safe state, so it holds up no collection. A query that touches the heap, resolves or
// takes a lock makes it run for that long, unless it is running already, and the objects that have ids are roots until
// the compilation is over.
#pragma once

#include "base/hash_map.h"
#include "compiler/pipeline.h"
#include "execution/jit/assumptions.h"
#include "execution/jit/profile_store.h"
#include "execution/jit/records.h"

namespace carafe::jit {

using compiler::ClassId;
using compiler::FieldId;
using compiler::MethodId;
using compiler::ObjectId;

// Made, destroyed and installed from while the thread is running.
class RuntimeQuery : public compiler::VmQuery, public compiler::Profiles, protected LinkSubjects {
 public:
  RuntimeQuery(Thread& thread, Entry& entry) : RuntimeQuery(thread, entry, Purpose::compiling, 64) {}
  RuntimeQuery(const RuntimeQuery&) = delete;
  virtual ~RuntimeQuery();

  static void visit_all_roots(RootVisitor& visitor);

  MethodId id_of(Method* method);
  // These two need hierarchy_mutex().
  virtual bool are_assumptions_true();
  virtual InstalledCode* install(const CodeView& code);
  // For a query that keeps the code for later runs: before each attempt to compile, and after installing.
  virtual void begin(const compiler::CompileTask&) {}
  virtual void remember(const compiler::CompileTask&, const compiler::Compilation&) {}

  ClassId resolve_class(MethodId accessor, uint16_t index) override;
  std::optional<compiler::FieldFacts> resolve_field(MethodId accessor, uint16_t index, Bytecode code) override;
  std::optional<compiler::CallFacts> resolve_call(MethodId accessor, uint32_t bci) override;
  std::optional<compiler::Constant> resolve_constant(MethodId accessor, uint16_t index) override;
  ClassId declared_bound(MethodId method, std::string_view descriptor) override;
  ClassId bootstrap_class(std::string_view name) override;
  ClassId primitive_array_class(BasicType element) override;
  ClassId array_class_of(ClassId element) override;
  bool is_subtype(ClassId type, ClassId other) override { return get(type).is_subtype_of(get(other)); }
  ClassState state_of(ClassId type) override { return load_acquire(get(type).state); }
  compiler::FieldFacts declared_field(ClassId holder, std::string_view name) override;
  MethodId select_method(MethodId method, ClassId receiver) override;
  MethodId assume_unique_target(MethodId method, ClassId bound) override;
  ClassId only_implementor(ClassId interface) override;
  ClassId class_of(ObjectId object) override { return id_of(get(object).type); }
  ObjectId mirror_of(ClassId type) override;
  ClassId mirrored_class(ObjectId mirror) override;
  std::optional<int32_t> array_length(ObjectId array) override;
  std::optional<compiler::Constant> constant_field(ObjectId object, FieldId field) override;
  std::optional<compiler::Constant> constant_element(ObjectId array, int32_t index) override;
  std::optional<compiler::CallFacts> linker_target(Linker linker, ObjectId object) override;
  bool bind_native(MethodId method, compiler::Function function) override;
  compiler::Heat heat_of(MethodId method) override;
  compiler::Directive directive_for(MethodId method) override;
  bool has_trapped(MethodId method, uint32_t bci, compiler::Reason reason) override;
  bool expects_exceptions() override { return expects_exceptions_; }

  compiler::ContextId context_of(compiler::ContextId caller, uint32_t bci, MethodId method) override {
    return jit::context_of(caller, bci, get(method));
  }
  int32_t counters_of(const compiler::ProfileSite& site) override { return jit::counters_of(site); }
  compiler::Counts counts_at(const compiler::ProfileSite& site) override { return jit::counts_at(site); }
  ClassId class_with_index(uint32_t index) override;

 protected:
  // Only a compiler reads the facts behind the ids.
  enum class Purpose : uint8_t { compiling, checking };
  RuntimeQuery(Thread& thread, Entry& entry, Purpose purpose, size_t expected_ids);

  struct KnownObject {
    Ref<Object> object;
    Class* type;
    int stable_dimensions;  // Of an array whose elements do not change once they are set.
  };
  struct KnownMethod {
    Method* method;
    const MethodRecord* record;  // If it had trapped when it got its id.
  };
  struct KnownTarget {
    ObjectId site;
    ObjectId target;
  };

  Class& class_of(uint32_t subject) override { return get(ClassId{subject}); }
  Method& method_of(uint32_t subject) override { return get(MethodId{subject}); }
  Ref<Object> object_of(uint32_t subject) override { return get(ObjectId{subject}).object; }
  const void* function_of(uint32_t subject) override;

  Class& get(ClassId id) { return *known_classes_[static_cast<size_t>(id) - 1]; }
  Method& get(MethodId id) { return *known_methods_[static_cast<size_t>(id) - 1].method; }
  Field& get(FieldId id) { return *known_fields_[static_cast<size_t>(id) - 1].first; }
  KnownObject& get(ObjectId id) { return known_objects_[static_cast<size_t>(id)]; }
  ClassId id_of(Class* type);
  ObjectId id_of(Ref<Object> object);
  void add_facts(Class& type);
  void add_facts(Method& method);
  // For the classes that are not reached from the method's own, or from a constant.
  bool try_to_keep_loaded(const Class& type);
  compiler::FieldFacts facts_of_field(Field& field);
  ClassId find_bound(const Class& accessor, std::string_view descriptor);
  compiler::Constant constant_of(Value value, BasicType type, int stable_dimensions = 0);
  std::optional<compiler::Constant> assume_target(ObjectId site);

  Thread& thread_;
  Entry& entry_;
  const bool has_facts_;
  bool expects_exceptions_;
  bool trusts_call_sites_;
  Arena arena_;
  HashMap<const void*, uint32_t> ids_;  // Of classes, methods and fields.
  ArenaVector<Class*> known_classes_{arena_};
  ArenaVector<KnownMethod> known_methods_{arena_};
  ArenaVector<std::pair<Field*, compiler::FieldFacts>> known_fields_{arena_};
  ArenaVector<KnownObject> known_objects_{1, arena_};
  ArenaVector<UniqueTarget> unique_targets_{arena_};
  std::vector<KnownTarget> call_site_targets_;
};

}  // namespace carafe::jit
