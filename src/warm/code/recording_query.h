// The VM's answers to a compilation whose code is to be stored. It withholds the numbers that must not be written down,
// and notes every answer that the code may rely on. An answer of "nothing" only makes the code worse, so it is not
// noted.
#pragma once

#include "warm/code/disclosure.h"
#include "warm/code/journal.h"
#include "warm/code/stored_profile.h"

namespace carafe::warm {

using jit::ClassId;
using jit::FieldId;
using jit::MethodId;
using jit::ObjectId;

class RecordingQuery : public jit::RuntimeQuery {
 public:
  using RuntimeQuery::RuntimeQuery;

  void begin(const compiler::CompileTask& task) override;
  void remember(const compiler::CompileTask& task, const compiler::Compilation& result) override;

  ClassId resolve_class(MethodId accessor, uint16_t index) override;
  std::optional<compiler::FieldFacts> resolve_field(MethodId accessor, uint16_t index, Bytecode code) override;
  std::optional<compiler::CallFacts> resolve_call(MethodId accessor, uint32_t bci) override;
  std::optional<compiler::Constant> resolve_constant(MethodId accessor, uint16_t index) override;
  ClassId declared_bound(MethodId method, std::string_view descriptor) override;
  ClassId bootstrap_class(std::string_view name) override;
  ClassId primitive_array_class(BasicType element) override;
  ClassId array_class_of(ClassId element) override;
  bool is_subtype(ClassId type, ClassId other) override;
  ClassState state_of(ClassId type) override;
  compiler::FieldFacts declared_field(ClassId holder, std::string_view name) override;
  MethodId select_method(MethodId method, ClassId receiver) override;
  MethodId assume_unique_target(MethodId method, ClassId bound) override;
  ClassId only_implementor(ClassId interface) override;
  ObjectId mirror_of(ClassId type) override;
  ClassId mirrored_class(ObjectId mirror) override;
  std::optional<int32_t> array_length(ObjectId array) override;
  std::optional<compiler::Constant> constant_field(ObjectId object, FieldId field) override;
  std::optional<compiler::Constant> constant_element(ObjectId array, int32_t index) override;
  std::optional<compiler::CallFacts> linker_target(Linker linker, ObjectId object) override;
  bool bind_native(MethodId method, compiler::Function function) override;
  compiler::Directive directive_for(MethodId method) override;
  bool has_trapped(MethodId method, uint32_t bci, compiler::Reason reason) override;

  compiler::ContextId context_of(compiler::ContextId caller, uint32_t bci, MethodId method) override;
  compiler::Counts counts_at(const compiler::ProfileSite& site) override;
  ClassId class_with_index(uint32_t index) override;

 protected:
  bool withholds_constants_ = false;

 private:
  struct StepHash {
    size_t operator()(const Step& step) const;
  };
  struct NotedStep {
    Step step;
    bool is_early;  // It can be confirmed whenever the method can be called, so it needs no gate of its own.
  };

  // Steps that differ only in their argument count as one if they have the same `topic`.
  template <typename Subject, typename Argument>
  void note(Question question, Subject subject, Argument argument, uint64_t answer, uint8_t detail = 0,
            std::optional<uint32_t> topic = std::nullopt);
  template <typename Id, typename Subject, typename Argument>
  Id note_id(Question question, Subject subject, Argument argument, Id answer);
  template <typename Subject, typename Argument>
  std::optional<compiler::Constant> note_constant(Question question, Subject subject, Argument argument,
                                                  std::optional<compiler::Constant> value, Openness openness);
  void note_bound(ClassId accessor, ClassId bound);
  bool judge_early(const Step& step);
  bool is_at_hand(ClassId type, const Step& step);

  Openness openness(ObjectId object) const;
  // The steps that the code needs. Renumbers those of the gates.
  std::vector<Step> needed_steps(const CompiledCode& code, const compiler::Gates& gates, std::vector<GateRow>& rows);
  void store_code(const compiler::CompileTask& task, const compiler::Compilation& result);

  std::vector<NotedStep> steps_;
  tsl::robin_map<Step, uint32_t, StepHash> step_numbers_;
  HashSet<uint32_t> early_ids_;  // Each with its Sort.
  HashMap<ObjectId, Openness> openness_;
  std::optional<StoredProfile> profile_;
  bool is_directed_ = false;  // By a command or an agent of this run.
};

}  // namespace carafe::warm
