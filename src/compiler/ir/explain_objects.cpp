// What became of each allocation and lock. The passes are not asked: one that is still in the graph at the end was
// kept, and its uses there say why.
#include "base/flags.h"
#include "base/format.h"
#include "compiler/ir/explainer.h"
#include "compiler/ir/text.h"

namespace carafe::compiler {
namespace {

using Fate = Explanation::Fate;

// Of those that the runtime makes, the class is known only as far as the node's type tells it.
bool allocates_in_runtime(const Node& node) {
  return node.op == Op::call_runtime && node.function >= Function::new_array && node.function <= Function::clone;
}

void for_each_node(const Graph& graph, FunctionRef<void(const Node&)> visit) {
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) visit(*phi);
    for (const Node* node : block->nodes) visit(*node);
  }
}

std::string type_text(const VmQuery& vm, const Node& value) {
  return value.type.bound == ClassId::none ? "" : std::string(vm.glance_at(value.type.bound).name);
}

// The uses that need a real object, the most telling first.
enum class Use : uint8_t { stored, passed, returned, thrown, kept_alive, passed_to_vm, indexed, merged, other };

Use classify(const Node& user, size_t position) {
  if (user.op >= Op::store && user.op <= Op::fetch_add && position >= 2) return Use::stored;
  if (user.op >= Op::call_direct && user.op <= Op::call_interface) return Use::passed;
  if (user.is_call() || user.op == Op::copy_few) return Use::passed_to_vm;
  if (user.op == Op::return_) return Use::returned;
  if (user.op == Op::unwind) return Use::thrown;
  if (user.op == Op::keep_alive) return Use::kept_alive;
  if (user.op == Op::phi || user.op == Op::select) return Use::merged;
  const bool is_indexed = (user.op == Op::load || user.op == Op::store) && !user.input(1)->is_number();
  return is_indexed || user.op == Op::vector_loop ? Use::indexed : Use::other;
}

std::string describe_store(const VmQuery& vm, const Node& store) {
  const Node& base = *store.input(0);
  const std::string type = type_text(vm, base);
  if (base.is_constant() && type == "java/lang/Class") return "it is stored in a static field";
  if (is_element(store.access.location)) return "it is stored in an array in the heap";
  if (type.empty()) return "it is stored in an object in the heap";
  return format("it is stored in {} {}", is_allocation(base.op) ? "an escaping" : "a field of", type);
}

// For each reference, its most telling use. That of a phi counts for the phi's inputs too.
class Uses {
 public:
  explicit Uses(const Graph& graph) : vm_(graph.vm), best_(graph.node_count()) {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for_each_node(graph, [&](const Node& user) { has_changed |= add_uses_by(user); });
    }
  }

  std::string why_allocated(const Node& allocation) const {
    if (!flags.do_escape_analysis || !flags.eliminate_allocations) return "escape analysis is turned off";
    if (allocates_in_runtime(allocation)) return "the VM's own code allocates it";
    if (vm_.glance_at(allocation.class_id).kind == ClassKind::reference) return "it is a java.lang.ref.Reference";
    const Best& best = best_[allocation.id];
    if (best.use >= Use::passed_to_vm && allocation.op == Op::new_array && !allocation.input(0)->is_number()) {
      return "its length is not a constant";
    }
    return describe(best);
  }

  std::string why_locked(const Node& object) const {
    if (!flags.eliminate_locks) return "lock elimination is turned off";
    if (is_allocation(object.op)) return "the object is allocated, as " + why_allocated(object);
    return "the object comes from outside this code, so other threads may have it";
  }

 private:
  struct Best {
    Use use = Use::other;
    const Node* user = nullptr;
  };

  bool add_uses_by(const Node& user) {
    bool has_changed = false;
    for (size_t position = 0; position < user.inputs.size(); position++) {
      if (user.input(position)->kind() != Kind::ref) continue;
      Best found{.use = classify(user, position), .user = &user};
      if (found.use == Use::merged && best_[user.id].use < Use::merged) found = best_[user.id];
      Best& known = best_[user.input(position)->id];
      has_changed |= found.use < known.use;
      if (found.use < known.use) known = found;
    }
    return has_changed;
  }

  std::string describe(const Best& best) const {
    switch (best.use) {
      case Use::stored: return describe_store(vm_, *best.user);
      case Use::passed:
        return format("it is passed to {}, which is not inlined", method_text(vm_, best.user->call.method));
      case Use::returned: return "it is returned";
      case Use::thrown: return "it is thrown";
      case Use::kept_alive: return "it must stay reachable";
      case Use::passed_to_vm: return "it is passed to the VM's own code, as for a copy or an identity hash";
      case Use::indexed: return "it is indexed by a variable, and cannot lie in the frame";
      case Use::merged: return "it meets another object where paths join";
      case Use::other: break;
    }
    return "it is compared or accessed unsafely, or it or the method is too large for the analysis";
  }

  const VmQuery& vm_;
  std::vector<Best> best_;
};

}  // namespace

void Explainer::list_objects() {
  for_each_node(*graph_, [&](const Node& node) {
    const bool is_lock = node.op == Op::monitor_enter;
    if (!is_lock && !is_allocation(node.op) && !allocates_in_runtime(node)) return;
    // A monitor's state is that after the instruction.
    const uint32_t bci = node.state->bci - (is_lock && node.state->bci > 0 ? 1 : 0);
    (is_lock ? lock_ids_ : allocation_ids_).push_back(node.id);
    (is_lock ? result_.locks : result_.allocations)
        .push_back({.call = call_of(node).value_or(0),
                    .line = line_of(node.state->method, bci),
                    .type = type_text(graph_->vm, is_lock ? *node.input(0) : node),
                    .fate = Fate::kept});
  });
}

// By the id of each original, one of the nodes that stand for it.
Explainer::Survivors Explainer::find_survivors() const {
  Survivors survivors;
  for_each_node(*graph_, [&](const Node& node) {
    if (node.state || node.op == Op::stack_array) survivors.try_emplace(original_of(node), &node);
  });
  return survivors;
}

void Explainer::judge_removed_locks() {
  if (lock_ids_.empty()) return;
  const Survivors survivors = find_survivors();
  for (size_t i = 0; i < lock_ids_.size(); i++) {
    if (!survivors.contains(lock_ids_[i])) result_.locks[i].fate = Fate::removed;
  }
}

void Explainer::judge_objects() {
  if (allocation_ids_.empty() && lock_ids_.empty()) return;
  const Survivors survivors = find_survivors();
  const Uses uses(*graph_);
  Survivors delayed;
  for (const auto& [allocation, original] : delays_) {
    if (survivors.contains(allocation)) delayed.try_emplace(original, survivors.at(allocation));
  }
  for (size_t i = 0; i < allocation_ids_.size(); i++) {
    Explanation::Subject& subject = result_.allocations[i];
    const bool is_kept = survivors.contains(allocation_ids_[i]);
    if (!is_kept && !delayed.contains(allocation_ids_[i])) {
      subject.fate = Fate::removed;
    } else if (const Node& node = *(is_kept ? survivors : delayed).at(allocation_ids_[i]); node.op == Op::stack_array) {
      subject.fate = Fate::in_frame;
    } else {
      subject.fate = is_kept ? Fate::kept : Fate::delayed;
      subject.why = uses.why_allocated(node);
    }
  }
  for (size_t i = 0; i < lock_ids_.size(); i++) {
    Explanation::Subject& subject = result_.locks[i];
    if (survivors.contains(lock_ids_[i])) {
      subject.why = uses.why_locked(*survivors.at(lock_ids_[i])->input(0));
    } else if (subject.fate == Fate::kept) {
      subject.fate = Fate::coarsened;
    }
  }
}

}  // namespace carafe::compiler
