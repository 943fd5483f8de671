// How a RecordingQuery turns what it has noted into records of the store.

#include "base/flags.h"
#include "compiler/pipeline.h"
#include "execution/jit/compile_queue.h"
#include "machine/cpu_features.h"
#include "runtime/loader.h"
#include "warm/classes/identity.h"
#include "warm/code/class_registry.h"
#include "warm/code/recording_query.h"
#include "warm/code/stored_code.h"
#include "warm/store/store.h"

namespace carafe::warm {
namespace {

constinit store::Counter stored_methods{"Compiled methods", "compiled in this run and stored"};

ClassRow row_of(Class& type, ClassId element) {
  return {.fingerprint = fingerprint(type),
          .name_key = name_key_of(type),
          .element = static_cast<uint16_t>(element),
          .is_bootstrap = type.loader->is_bootstrap(),
          .is_hidden = type.is_hidden,
          .primitive = type.basic_type(),
          .instance_size = type.data_size};
}

}  // namespace

std::vector<Step> RecordingQuery::needed_steps(const CompiledCode& code, const compiler::Gates& gates,
                                               std::vector<GateRow>& rows) {
  std::vector<bool> is_kept(steps_.size());
  std::vector<bool> is_listed(gates.size());
  auto list_gate = [&](uint16_t gate) {
    if (is_listed[gate]) return;
    is_listed[gate] = true;
    for (uint32_t step : gates[gate]) rows.push_back({.gate = gate, .step = static_cast<uint16_t>(step)});
  };
  list_gate(0);
  for (const Relocation& relocation : code.relocations) {
    if (relocation.kind == Relocation::Kind::gate) list_gate(relocation.link);
  }
  for (uint16_t number = 0; const NotedStep& noted : steps_) {
    const Need need = noted.step.signature().need;
    if (need == Need::gated && noted.is_early) rows.push_back({.gate = 0, .step = number});
    is_kept[number++] = need == Need::derived;
  }
  for (GateRow row : rows) is_kept[row.step] = true;

  // Most declared types are only passed along, and it costs a check and perhaps a dependency to confirm one.
  auto use = [&](Sort sort, uint64_t id) {
    if (sort == Sort::class_ && id != 0) facts(static_cast<ClassId>(id)).is_consulted = true;
  };
  for (const Link& link : code.links) use(link.kind == Link::Kind::class_ ? Sort::class_ : Sort::number, link.subject);
  for (size_t number = 0; number < steps_.size(); number++) {
    const Step& step = steps_[number].step;
    if (!is_kept[number]) continue;
    use(step.signature().subject, step.subject);
    use(step.signature().argument, step.argument);
    use(step.signature().answer, step.answer);
  }

  std::vector<Step> needed;
  std::vector<uint16_t> new_numbers;
  for (size_t number = 0; number < steps_.size(); number++) {
    const Step& step = steps_[number].step;
    new_numbers.push_back(needed.size());
    const bool is_used = step.signature().need == Need::loose && classes_[step.answer - 1]->is_consulted;
    if (is_kept[number] || is_used) needed.push_back(step);
  }
  for (GateRow& row : rows) row.step = new_numbers[row.step];
  return needed;
}

void RecordingQuery::store_code(const compiler::CompileTask& task, const compiler::Compilation& result) {
  const size_t sizes[] = {steps_.size(),         result.gates.size(),  known_classes_.size(),
                          known_methods_.size(), known_fields_.size(), known_objects_.size()};
  if (std::ranges::max(sizes) >= most_rows) return;
  // A generated class may have a program's data for its constants.
  auto is_one_off = [](const auto* member) { return !is_worth_storing(*member->holder); };
  if (std::ranges::any_of(known_methods_, is_one_off, &KnownMethod::method) ||
      std::ranges::any_of(known_fields_, is_one_off, [](const auto& known) { return known.first; })) {
    return;
  }
  auto number_of = [&](Class* type) { return static_cast<uint16_t>(id_of(type)); };
  std::vector<GateRow> gates;
  const std::vector<Step> steps = needed_steps(result.code, result.gates, gates);
  std::vector<MethodRow> methods(1);
  for (const KnownMethod& known : known_methods_) {
    methods.push_back(MethodRow::of(*known.method, number_of(known.method->holder)));
  }
  std::vector<FieldRow> fields(1);
  for (const auto& [field, facts] : known_fields_) fields.push_back(FieldRow::of(*field, number_of(field->holder)));
  std::vector<ObjectRow> objects;
  for (const KnownObject& known : known_objects_) objects.push_back({number_of(known.type)});
  std::vector<ClassRow> classes(1);
  for (size_t i = 0; i < known_classes_.size(); i++)
    classes.push_back(row_of(*known_classes_[i], classes_[i]->element));

  const StoredCode stored{.head = {.cpu_features = take_granted_cpu_features(),
                                   .frame_size = result.code.frame_size,
                                   .gate_count = static_cast<uint32_t>(result.gates.size()),
                                   .tier = task.tier,
                                   .expects_exceptions = expects_exceptions(),
                                   .withholds_constants = withholds_constants_,
                                   .debugging = debugging_settings(entry_.osr_bci)},
                          .steps = steps,
                          .gates = gates,
                          .classes = classes,
                          .methods = methods,
                          .fields = fields,
                          .objects = objects,
                          .code = result.code.view()};
  store::put(store::Kind::code, key_of(entry_), stored.write());
  stored_methods.add();
}

void RecordingQuery::remember(const compiler::CompileTask& task, const compiler::Compilation& result) {
  if (task.tier == compiler::Tier::optimizing && withholds_constants_) {
    std::scoped_lock lock(jit::records_mutex());
    jit::refine_later(entry_);
  }
  if (is_directed_ || !store::is_saving()) return;
  if (profile_) profile_->save();
  const Bytes earlier = [&] {
    std::scoped_lock lock(jit::records_mutex());
    return entry_.stored.record;
  }();
  // Code that only waited for a class in this run may well serve the next.
  const bool is_worse = !earlier.empty() && task.tier < StoredCode::read(earlier).head.tier;
  if (wants_gates && !is_worse) store_code(task, result);
}

}  // namespace carafe::warm
