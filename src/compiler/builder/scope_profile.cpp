#include "compiler/builder/scope_profile.h"

namespace carafe::compiler {
namespace {

Access counter_at(int32_t offset) { return {.offset = offset, .location = Location::counter, .type = BasicType::int_}; }

}  // namespace

Node* add_to_counter(Emitter& emit, int32_t offset, int32_t amount) {
  Node* base = emit.add(Op::heap_base, Kind::i64);
  const Access access = counter_at(offset);
  Node* sum = emit(Op::add, emit.load(Kind::i32, base, access), emit.graph.i32(amount));
  emit.access(Op::store, {}, access, {base, emit.graph.i32(0), sum});
  return sum;
}

ScopeProfile::ScopeProfile(Emitter& emit, const CompileTask& task, MethodId method, const ScopeProfile* caller,
                           uint32_t bci, float frequency)
    : emit_(emit), task_(task), frequency_(frequency) {
  if (task.tier < Tier::profiling) return;
  Profiles& profiles = *task.profiles;
  auto take_counts_of = [&](ContextId context) {
    entries_ = profiles.counts_at({context, 0, Counted::entries})[0];
    source_ = entries_ == 0 ? ContextId::none : context;
    return entries_ != 0;
  };
  own_ = profiles.context_of(caller ? caller->own_ : ContextId::none, bci, method);
  if (take_counts_of(own_) || !caller) return;
  if (caller->has_counts() && !caller->has_own_counts() &&
      take_counts_of(profiles.context_of(caller->source_, bci, method)))
    return;
  take_counts_of(profiles.context_of(ContextId::none, 0, method));
}

void ScopeProfile::count(uint32_t bci, Counted what, size_t counter) const {
  if (task_.tier != Tier::profiling || !emit_.is_reachable()) return;
  add_to_counter(emit_,
                 task_.profiles->counters_of({own_, bci, what}) + static_cast<int32_t>(counter * sizeof(uint32_t)), 1);
}

void ScopeProfile::count_class(uint32_t bci, Node* object) const {
  if (task_.tier != Tier::profiling || !emit_.is_reachable()) return;
  Node* offset = emit_.graph.i64(task_.profiles->counters_of({own_, bci, Counted::classes}));
  emit_.call_leaf(Function::count_class, {}, {offset, object});
}

Node* ScopeProfile::runs_of_branch(uint32_t bci) const {
  const int32_t first = task_.profiles->counters_of({own_, bci, Counted::branch});
  auto edge = [&](int32_t offset) {
    return emit_.load(Kind::i32, emit_.add(Op::heap_base, Kind::i64), counter_at(offset));
  };
  Node* falls_through = edge(first);
  return emit_(Op::add, falls_through, edge(first + static_cast<int32_t>(sizeof(uint32_t))));
}

Counts ScopeProfile::counts_at(uint32_t bci, Counted what) const {
  return has_counts() ? task_.profiles->counts_at({source_, bci, what}) : Counts{};
}

float ScopeProfile::frequency_at(uint32_t bci) const {
  if (!has_counts()) return 0;
  return frequency_ * static_cast<float>(counts_at(bci, Counted::calls)[0]) / static_cast<float>(entries_);
}

}  // namespace carafe::compiler
