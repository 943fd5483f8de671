// Gives a stack slot to each value that ever leaves its register, and settles where it is stored: once at its
// definition, or at each eviction if those are rarer, as they are when a loop's variable meets a call on a cold path.
#include "compiler/backend/machine_function.h"

namespace carafe::compiler {
namespace {

MachineValue& slot_owner(MachineValue& value) {
  MachineValue* owner = &value;
  while (owner->slot_owner) owner = owner->slot_owner;
  if (owner != &value) value.slot_owner = owner;
  return *owner;
}

bool overlap(const LiveRange* left, const LiveRange* right) {
  while (left && right) {
    if (left->start < right->start) std::swap(left, right);
    if (left->start < right->end) return true;
    left = left->earlier;
  }
  return false;
}

LiveRange* merge(LiveRange* left, LiveRange* right) {
  LiveRange* merged = nullptr;
  LiveRange** tail = &merged;
  while (left && right) {
    if (left->start < right->start) std::swap(left, right);
    *tail = left;
    tail = &left->earlier;
    left = left->earlier;
  }
  *tail = left ? left : right;
  return merged;
}

// A phi that starts at home shares its slot with its inputs, unless they are ever live at once. Without this, a loop
// around a large switch would copy all its variables from slot to slot in each case.
void coalesce(const Move& move) {
  if (move.to != home || !move.from_value->needs_slot || move.from_value->slot != 0) return;
  MachineValue& phi = slot_owner(*move.to_value);
  MachineValue& input = slot_owner(*move.from_value);
  if (&phi == &input || overlap(phi.ranges, input.ranges)) return;
  input.slot_owner = &phi;
  phi.ranges = merge(phi.ranges, input.ranges);
  phi.defined_at = std::min(phi.defined_at, input.defined_at);
  phi.live_until = std::max(phi.live_until, input.live_until);
}

// A slot is used again once its owner's life is over in the order of allocation.
void number_slots(MachineFunction& function, bool of_vectors) {
  const size_t words = of_vectors ? vector_words : 1;
  ArenaVector<Position> taken_until{function.arena};
  for (MachineValue* value : function.spilled) {
    if (value->slot != 0 || value->slot_owner || (value->kind == Kind::vector) != of_vectors) continue;
    const size_t index =
        std::find_if(taken_until.begin(), taken_until.end(), [&](Position end) { return end < value->defined_at; }) -
        taken_until.begin();
    if (index == taken_until.size()) taken_until.push_back(0);
    taken_until[index] = value->live_until;
    value->slot = -static_cast<int32_t>(function.slot_count + (words * (index + 1)));
  }
  function.slot_count += words * taken_until.size();
}

// A move between two values defines a phi. Any other move to a slot is a spill.
bool is_idle(const Move& move) {
  if (move.to != home) return false;
  if (move.to_value == move.from_value) return move.to_value->is_stored_at_definition;
  return (move.from == home || move.from_value->is_stored_at_definition) &&
         move.from_value->slot == move.to_value->slot;
}

void drop_idle_moves(std::span<Move>& moves) {
  moves = {moves.begin(), std::remove_if(moves.begin(), moves.end(), is_idle)};
}

}  // namespace

void assign_spill_slots(MachineFunction& function) {
  function.slot_count += vector_words * std::popcount(function.vector_registers);
  function.first_save_slot = -static_cast<int32_t>(function.slot_count);
  if (function.spilled.empty()) return;
  for (const MachineBlock* block : function.blocks) {
    for (const Move& move : block->exit_moves) coalesce(move);
  }
  std::sort(function.spilled.begin(), function.spilled.end(),
            [](const MachineValue* left, const MachineValue* right) { return left->defined_at < right->defined_at; });
  number_slots(function, false);
  if (function.graph.has_vectors) number_slots(function, true);
  for (MachineValue* value : function.spilled) {
    value->slot = slot_owner(*value).slot;
    if (value->store_cost >= value->block->frequency) value->is_stored_at_definition = true;
  }
  for (MachineBlock* block : function.blocks) {
    for (MachineInstruction* instruction = block->first; instruction; instruction = instruction->next) {
      drop_idle_moves(instruction->moves_before);
    }
    drop_idle_moves(block->exit_moves);
  }
}

}  // namespace carafe::compiler
