// The heap as JVMTI describes it: roots, and references with their kinds. The world is stopped.
#pragma once

#include <jvmti.h>

#include <memory>
#include <vector>

#include "base/function_ref.h"
#include "base/hash_map.h"
#include "runtime/thread.h"

namespace carafe::jvmti {

class RootCallback final : public RootVisitor {
 public:
  explicit RootCallback(FunctionRef<void(Ref<Object>)> use) : use_(use) {}
  void visit(Ref<Object>& slot) override {
    if (slot) use_(slot);
  }

 private:
  FunctionRef<void(Ref<Object>)> use_;
};

struct Edge {
  jvmtiHeapReferenceKind kind;
  Ref<Object> target;
  jint index = 0;  // Of a field, an element, a constant or a local.
  // Of a root in a thread.
  Ref<ThreadObject> thread = nullptr;
  jint depth = 0;
  const Method* method = nullptr;
  uint32_t bci = 0;
};

struct NumberedField {
  const Field* field;
  jint index;  // As the specification counts the fields of a class and its supertypes.
};

class ObjectGraph {
 public:
  static void for_each_root(std::span<Thread* const> threads, FunctionRef<void(const Edge&)> visit);
  void for_each_edge(Ref<Object> object, FunctionRef<void(const Edge&)> visit);
  // An instance's, or the static ones of a mirror's class.
  std::span<const NumberedField> fields_of(Ref<Object> object);

 private:
  struct Fields {
    std::vector<NumberedField> of_instance;
    std::vector<NumberedField> of_class;
  };

  const Fields& fields_of(const Class& type);

  HashMap<const Class*, std::unique_ptr<Fields>> fields_;
};

}  // namespace carafe::jvmti
