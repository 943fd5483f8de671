#include "warm/code/rehearsal.h"

#include "classfile/instruction.h"
#include "execution/jit/code_memory.h"
#include "execution/jit/compilation.h"
#include "runtime/class_loading.h"
#include "runtime/initialization.h"
#include "runtime/modules.h"
#include "runtime/resolution.h"
#include "runtime/safepoint.h"
#include "runtime/vm.h"
#include "warm/code/class_registry.h"
#include "warm/code/recording_query.h"
#include "warm/code/stored_code.h"
#include "warm/code/unfinished.h"
#include "warm/store/store.h"

namespace carafe::warm {
namespace {

// The classes of the recorded run.
class Cast {
 public:
  explicit Cast(std::span<const Unfinished::LoadedClass> classes) {
    for (const Unfinished::LoadedClass& row : classes) {
      auto [known, is_new] = by_name_.try_emplace(row.name_key, row);
      if (known->second.version != row.version) ambiguous_.insert(row.name_key);
    }
  }

  bool had_class(std::string_view name) const { return by_name_.contains(name_key_of(name)); }

  bool differs(Class& type) const {
    const auto known = by_name_.find(name_key_of(type));
    return known != by_name_.end() &&
           (known->second.version != Unfinished::version_of(type) || ambiguous_.contains(known->first));
  }

  bool is_stand_in(const Class& type) const { return stand_ins_.contains(&type); }

  // The base module's static fields hold the handles that its collections need to be fast, so its initialisers do run.
  void take_recorded_state(Thread& thread, Class& type) {
    const auto known = by_name_.find(name_key_of(type));
    if (known == by_name_.end() || known->second.is_initialized == 0 || type.is_initialized()) return;
    const bool is_base = type.package->module == &java_base_module();
    if (!(is_base ? initialize_class(thread, type) : link_class(thread, type)).ok()) {
      thread.take_exception();
    } else if (!is_base) {
      stand_ins_.insert(&type);
      store_release(type.state, ClassState::initialized);
    }
  }

 private:
  HashMap<uint64_t, Unfinished::LoadedClass> by_name_;
  HashSet<uint64_t> ambiguous_;
  HashSet<const Class*> stand_ins_;
};

// Its code is stored only if the program's own VM would not have made much better.
class RehearsedQuery final : public RecordingQuery {
 public:
  RehearsedQuery(Thread& thread, jit::Entry& entry, const Cast& cast, bool& is_stored)
      : RecordingQuery(thread, entry), cast_(cast), is_stored_(is_stored) {}

  void remember(const compiler::CompileTask& task, const compiler::Compilation& result) override {
    is_stored_ = !needs_program_ && task.tier == compiler::Tier::optimizing &&
                 std::ranges::none_of(known_classes_, [&](Class* type) { return cast_.differs(*type); });
    if (is_stored_) RecordingQuery::remember(task, result);
  }

  ClassId resolve_class(MethodId accessor, uint16_t index) override {
    resolve_as_recorded(accessor, index);
    return RecordingQuery::resolve_class(accessor, index);
  }

  std::optional<compiler::FieldFacts> resolve_field(MethodId accessor, uint16_t index, Bytecode code) override {
    resolve_as_recorded(accessor, facts(accessor).file->member_class_index(index));
    return RecordingQuery::resolve_field(accessor, index, code);
  }

  std::optional<compiler::CallFacts> resolve_call(MethodId accessor, uint32_t bci) override {
    const Instruction instruction(facts(accessor).code().instructions(), bci);
    const bool is_dynamic = instruction.code() == Bytecode::invokedynamic;
    if (!is_dynamic &&
        resolve_as_recorded(accessor, facts(accessor).file->member_class_index(instruction.constant_index()))) {
      attempt([&] { return carafe::resolve_call(thread_, get(accessor), bci).ok(); });
    }
    const std::optional<compiler::CallFacts> call = RecordingQuery::resolve_call(accessor, bci);
    needs_program_ |= is_dynamic && !call;
    return call;
  }

  std::optional<compiler::Constant> resolve_constant(MethodId accessor, uint16_t index) override {
    const bool is_class = facts(accessor).file->tag(index) == ConstantTag::class_;
    if (is_class) resolve_as_recorded(accessor, index);
    const std::optional<compiler::Constant> value = RecordingQuery::resolve_constant(accessor, index);
    needs_program_ |= !is_class && !value;
    return value;
  }

  ClassId array_class_of(ClassId element) override {
    attempt([&] { return carafe::array_class_of(thread_, get(element)).ok(); });
    return RecordingQuery::array_class_of(element);
  }

  std::optional<compiler::Constant> constant_field(ObjectId object, FieldId id) override {
    const Field& field = get(id);
    if (!field.is_static() || !cast_.is_stand_in(*field.holder)) return RecordingQuery::constant_field(object, id);
    withholds_constants_ |= field.is_final();
    // Calls through a handle, an updater or a vector species are slow unless it is constant.
    const std::string_view type = field.descriptor();
    needs_program_ |= type.starts_with("Ljava/lang/invoke/") || type.ends_with("FieldUpdater;") ||
                      type.starts_with("Ljdk/incubator/vector/");
    return std::nullopt;
  }

  compiler::Heat heat_of(MethodId) override { return compiler::Heat::used; }

 private:
  bool attempt(FunctionRef<bool()> step) {
    RunningRegion running(thread_);
    if (step()) return true;
    thread_.take_exception();
    needs_program_ = true;
    return false;
  }

  // A class that the run never loaded stays unresolved here too.
  bool resolve_as_recorded(MethodId accessor, uint16_t index) {
    Class& holder = *get(accessor).holder;
    std::string_view name = holder.file.class_name(index);
    if (name.starts_with('[')) name = name.substr(name.find_first_not_of('['));
    if (name.ends_with(';')) name = class_name_of(name);
    return (name.size() == 1 || cast_.had_class(name)) &&
           attempt([&] { return carafe::resolve_class(thread_, holder, index).ok(); });
  }

  const Cast& cast_;
  bool& is_stored_;
  bool needs_program_ = false;
};

// The profiles name the classes of lambdas.
void link_known_call_sites(Thread& thread, Class& type) {
  for (Method& method : type.methods) {
    if (!method.has_code() || !type.is_linked()) continue;
    for (const Instruction instruction : Instructions(method.code().instructions())) {
      if (instruction.code() == Bytecode::invokedynamic) resolve_call_ahead(thread, method, instruction.bci());
    }
  }
}

Method* find_method(Thread& thread, Unfinished::MethodName name) {
  std::unique_lock lock = lock_safely(thread, hierarchy_mutex());
  Method* method = nullptr;
  for_each_class_with(name.holder, [&](Class& type) {
    if (name.position < type.methods.size()) method = &type.methods[name.position];
  });
  return method;
}

class Rehearsal final : public jit::CodeMemory {
 public:
  explicit Rehearsal(const Unfinished& work) : work_(work), cast_(work.classes) {}

  // This VM's own work is not the program's, so it neither uses nor leaves code.
  Bytes find(Method&, int32_t, uint32_t) override { return {}; }
  Verdict recall(Thread&, jit::Entry&) override { return Verdict::stale; }
  void class_added(Class& type, FunctionRef<void(uint64_t)> visit) override { add_to_registry(type, visit); }

  std::unique_ptr<jit::RuntimeQuery> make_query(Thread& thread, jit::Entry& entry) override {
    if (&entry != rehearsed_) return std::make_unique<jit::RuntimeQuery>(thread, entry);
    return std::make_unique<RehearsedQuery>(thread, entry, cast_, is_stored_);
  }

  void vm_ends(Thread& thread) override {
    set_the_stage(thread);
    std::vector<Unfinished::Entry> left;
    for (const Unfinished::Entry& entry : work_.entries) {
      if (!optimize(thread, entry)) left.push_back(entry);
    }
    if (left.size() == work_.entries.size()) return;
    work_.entries = left;
    store::put(store::Kind::program, Unfinished::key_for(store::program_id()), work_.write());
  }

 private:
  void set_the_stage(Thread& thread) {
    std::vector<Class*> classes(registered_classes().begin(), registered_classes().end());
    std::erase_if(classes, [](const Class* type) { return !is_defined(type) || type->is_hidden; });
    for (Class* type : classes) cast_.take_recorded_state(thread, *type);
    for (Class* type : classes) link_known_call_sites(thread, *type);
    for (const Unfinished::Trap& trap : work_.traps) {
      Method* method = find_method(thread, trap.method);
      std::scoped_lock lock(jit::records_mutex());
      if (method) jit::record_of(*method).note_trap(trap.bci, static_cast<compiler::Reason>(trap.reason), 0);
    }
  }

  bool optimize(Thread& thread, const Unfinished::Entry& wanted) {
    Method* method = find_method(thread, wanted.method);
    // The key also covers the flags of the run.
    if (!method || !method->holder->is_linked() || key_of(*method, wanted.osr_bci, wanted.lock_count) != wanted.key) {
      return false;
    }
    std::unique_lock lock(jit::records_mutex());
    // An entry of its own, as this VM may be compiling the method's for itself. The code that it gets refers to it.
    auto* entry = new jit::Entry{.record = jit::record_of(*method),
                                 .osr_bci = wanted.osr_bci,
                                 .lock_count = wanted.lock_count,
                                 .status = jit::Entry::Status::compiling,
                                 .next_tier = compiler::Tier::optimizing,
                                 .tier = compiler::Tier::profiling};
    rehearsed_ = entry;
    lock.unlock();
    is_stored_ = false;
    jit::compile_now(thread, *entry);
    return is_stored_;
  }

  Unfinished work_;
  Cast cast_;
  std::atomic<jit::Entry*> rehearsed_ = nullptr;
  bool is_stored_ = false;
};

}  // namespace

void start_rehearsal() {
  const Unfinished work =
      Unfinished::read(store::find(store::Kind::program, Unfinished::key_for(store::program_id())).value_or(Bytes()));
  vm.set_property("carafe.rehearsal.classes", std::string_view(work.sources.data(), work.sources.size()));
  jit::code_memory = new Rehearsal(work);
}

}  // namespace carafe::warm
