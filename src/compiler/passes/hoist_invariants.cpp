// Moves out of a loop what every round, or by the profile many a round, computes alike. A check that is moved may fail
// although the loop would never have reached it; the next compilation then leaves that loop's checks alone.
//
// A load is safe only after the tests of its object. So it moves only if every test before it that could say something
// of an invariant object has moved too. An element also gets a bounds check of its own, since the one that it had may
// have been proved by the loop's test.
//
// A field that the loop itself updates is loaded once too, and then carried in a phi. The stores stay, so that memory
// is right at every exit, but no round waits for the last one's store.

#include "compiler/passes/known_memory.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"
#include "object/object.h"

namespace carafe::compiler {
namespace {

constexpr float least_share = 0.3F;
// Each takes a register.
constexpr size_t most_carried_fields = 4;

// What is kept in a register across a call is reloaded after it, which is no better than computing it.
bool usually_calls(const Graph& graph, const Loop& loop) {
  return std::ranges::any_of(loop.blocks(graph), [&](const Block* block) {
    return block->dominates(*loop.latch) && std::ranges::any_of(block->nodes, &Node::is_call);
  });
}

// The thread's own roots have the location of an element too.
bool reads_element(const Access& access) { return is_element(access.location) && !access.is_root; }

bool accesses_same_field(const Node& node, const Node& load) {
  return is_plain_access(node) && is_same_place(node, load);
}

// Whether all that may change the field in the loop are stores to that very place.
bool can_carry(const Graph& graph, const Loop& loop, const Node& load) {
  if (!is_plain_access(load) || load.access.location < Location::first_field || load.access.is_unsafe ||
      load.has_index() || !loop.is_innermost(graph)) {
    return false;
  }
  auto is_understood = [&](const Node* node) {
    if (!LocationSet::written_by(*node).contains(load.access.location)) return true;
    if (!is_plain_access(*node)) return false;
    return node->access.location != load.access.location ||
           (is_same_place(*node, load) && node->input(2)->type.is_within(Type::stored(load.access.type)));
  };
  return std::ranges::all_of(loop.blocks(graph),
                             [&](const Block* block) { return std::ranges::all_of(block->nodes, is_understood); });
}

// Gives each load of the field in the loop a replacement. `initial` is one before the loop.
void carry(Graph& graph, const Loop& loop, Node& initial) {
  const std::span<Block* const> blocks = loop.blocks(graph);
  const std::span<Node*> at_end = graph.arena.make_array<Node*>(blocks.size());
  const std::span<Node*> phis = graph.arena.make_array<Node*>(blocks.size());
  auto value_from = [&](const Block* from) {
    return from == loop.preheader ? &initial : at_end[from->id - loop.header->id];
  };
  for (size_t i = 0; i < blocks.size(); i++) {
    Block& block = *blocks[i];
    if (block.predecessors.size() > 1) {
      phis[i] = graph.make(Op::phi, initial.type);
      phis[i]->block = &block;
      block.phis.push_back(phis[i]);
    }
    at_end[i] = phis[i] ? phis[i] : value_from(block.predecessors[0]);
    for (Node* node : block.nodes) {
      if (!accesses_same_field(*node, initial)) continue;
      if (node->op == Op::load) node->replacement = at_end[i];
      if (node->op == Op::store) at_end[i] = node->input(2);
    }
  }
  for (size_t i = 0; i < blocks.size(); i++) {
    if (!phis[i]) continue;
    for (const Block* from : blocks[i]->predecessors) graph.add_input(*phis[i], value_from(from));
  }
}

class Hoister {
 public:
  Hoister(Graph& graph, const Loop& loop, LocationSet written)
      : loop_(loop), written_(written), preheader_(graph, loop), carried_(graph.arena) {}

  // Gives whether it has made phis.
  bool run() {
    hoist_all();
    for (Node* initial : carried_) carry(preheader_.graph, loop_, *initial);
    if (preheader_.may_speculate() && !Counter::of(loop_)) order_exit_tests();
    return !carried_.empty();
  }

 private:
  void hoist_all() {
    const std::span<Block* const> blocks = loop_.blocks(preheader_.graph);
    const std::span<float> shares = preheader_.graph.arena.make_array<float>(blocks.size());
    ArenaVector<const Node*> safe_loads(preheader_.graph.arena);
    for (Block* block : blocks) {
      const bool always_runs = loop_.always_runs(*block);
      const bool often_runs = preheader_.may_guess() && share_of_rounds(*block, shares) >= least_share;
      preheader_.set_guessing(!always_runs);
      std::erase_if(block->nodes, [&](Node* node) {
        if ((always_runs || often_runs) && hoist(*node)) return true;
        if ((always_runs || often_runs) && node->op == Op::load && are_loads_safe_ && has_invariant_inputs(*node))
          safe_loads.push_back(node);
        // Tests on all the paths to a merge vouch for what follows it, though none of them dominates that.
        if (may_vouch_for_invariant(*node)) are_loads_safe_ = false;
        return false;
      });
    }
    preheader_.set_guessing(false);
    for (const Node* load : safe_loads) try_to_carry(*load);
  }

  void try_to_carry(const Node& load) {
    auto is_same = [&](const Node* other) { return is_same_place(*other, load); };
    if (carried_.size() == most_carried_fields || std::ranges::any_of(carried_, is_same) ||
        !can_carry(preheader_.graph, loop_, load)) {
      return;
    }
    carried_.push_back(preheader_.graph.duplicate(load));
    preheader_.take(*carried_.back());
  }

  // The part of the rounds that the profile shows to reach the block. `shares` has that of the earlier ones.
  float share_of_rounds(const Block& block, std::span<float> shares) const {
    float& share = shares[block.id - loop_.header->id];
    if (loop_.always_runs(block)) return share = 1;
    if (block.loop != loop_.header || block.is_loop_header) return 0;
    for (const Block* from : block.predecessors) {
      const Node& last = *from->last();
      float probability = last.op == Op::jump ? 1 : 0;
      if (last.op == Op::branch && last.probability != 0)
        probability = from->successors[0] == &block ? last.probability : 1 - last.probability;
      share += shares[from->id - loop_.header->id] * probability;
    }
    return share;
  }

  // `i != n` is `i < n` for an i that starts at or below n and rises by one. That makes an iterator's loop a counted
  // one.
  void order_exit_tests() {
    for (const Block* block : loop_.blocks(preheader_.graph)) {
      Node& branch = *block->last();
      if (branch.op != Op::branch || branch.condition > Condition::not_equal || !loop_.always_runs(*block)) continue;
      Test test = Test::of(branch);
      if (loop_.is_invariant(test.a)) std::swap(test.a, test.b);
      const bool leaves_if_holds = test.condition == Condition::equal;
      if (test.a->op != Op::phi || test.a->block != loop_.header || test.a->kind() != Kind::i32 ||
          !loop_.is_invariant(test.b) || loop_.header->loop_contains(*block->successors[leaves_if_holds ? 0 : 1])) {
        continue;
      }
      const int64_t step = loop_.step(*test.a).value_or(0);
      if (step != 1 && step != -1) continue;
      preheader_.guard({step > 0 ? Condition::less_equal : Condition::greater_equal, loop_.initial(*test.a), test.b});
      test.condition = step > 0 ? Condition::less : Condition::greater;
      (leaves_if_holds ? !test : test).store_in(branch);
      return;
    }
  }

  bool has_invariant_inputs(const Node& node) const {
    return std::ranges::all_of(node.inputs, [&](const Node* input) { return loop_.is_invariant(input); });
  }

  bool may_vouch_for_invariant(const Node& node) const {
    if (node.op == Op::deoptimize || node.op == Op::jump || node.op == Op::checkpoint) return false;
    if (!node.has(effect::traps | effect::ends) && !node.is_call()) return false;
    if (node.has(effect::conditional) && tests_order(node.condition)) return has_invariant_inputs(node);
    return has_invariant_inputs(node) || std::ranges::any_of(node.inputs, [&](const Node* input) {
             return input->kind() != Kind::i32 && !input->is_constant() && loop_.is_invariant(input);
           });
  }

  bool hoist(Node& node) {
    if (!has_invariant_inputs(node) || !can_move(node)) return false;
    if (node.op == Op::load && reads_element(node.access)) check_bounds(node);
    if (node.op == Op::null_check) {
      // As a guard, it can say why it failed.
      preheader_.guard({Condition::not_equal, node.input(0), preheader_.graph.null()});
    } else {
      preheader_.take(node);
    }
    return true;
  }

  bool can_move(const Node& node) const {
    switch (node.op) {
      case Op::null_check: return preheader_.may_speculate();
      case Op::guard: return preheader_.may_speculate() && (are_loads_safe_ || !tests_class(node.condition));
      case Op::compare:
      case Op::select: return are_loads_safe_ || !tests_class(node.condition);
      case Op::class_of: return are_loads_safe_;
      case Op::vector_load: return are_loads_safe_ && is_immutable(node.access.location);
      case Op::load: return are_loads_safe_ && can_move_load(node);
      default: return node.op >= Op::thread && !node.has(~effect::commutes);
    }
  }

  bool can_move_load(const Node& load) const {
    const Access& access = load.access;
    if (access.location == Location::any || access.is_ordered || access.is_unsafe ||
        written_.contains(access.location)) {
      return false;
    }
    if (!reads_element(access)) return !load.has_index();
    return preheader_.may_speculate() && access.location == location_of(access.type) &&
           load.input(1)->kind() == Kind::i32 &&
           (!load.has_index() ||
            (access.offset == Array::elements_offset && 1 << access.scale == size_of(access.type)));
  }

  void check_bounds(const Node& load) {
    const int32_t fixed_index = (load.access.offset - Array::elements_offset) / size_of(load.access.type);
    Node* index = load.has_index() ? load.input(1) : preheader_.graph.i32(fixed_index);
    preheader_.guard({Condition::below, index, preheader_.array_length(load.input(0))});
  }

  const Loop& loop_;
  LocationSet written_;
  Preheader preheader_;
  ArenaVector<Node*> carried_;  // The load before the loop, for each such field.
  bool are_loads_safe_ = true;
};

}  // namespace

bool hoist_invariants(Graph& graph) {
  const std::span<LocationSet> written = LocationSet::written_in_loops(graph);
  bool has_made_phis = false;
  for_each_loop(graph, [&](const Loop& loop) {
    if (usually_calls(graph, loop) || !Hoister(graph, loop, written[loop.header->id]).run()) return;
    graph.apply_replacements();
    has_made_phis = true;
  });
  return has_made_phis;
}

}  // namespace carafe::compiler
