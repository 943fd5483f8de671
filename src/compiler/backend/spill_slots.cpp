// Gives a stack slot to each value that ever leaves its register, and settles where it is stored: once at its
// definition, or at each eviction if those are rarer, as they are when a loop's variable meets a call on a cold path.
#include "compiler/backend/machine_function.h"

namespace carafe::compiler {
namespace {

// Values whose lives do not overlap in the order of allocation share a slot.
void share_slots(MachineFunction& function) {
  std::sort(function.spilled.begin(), function.spilled.end(),
            [](const MachineValue* left, const MachineValue* right) { return left->defined_at < right->defined_at; });
  ArenaVector<Position> taken_until{function.arena};
  for (MachineValue* value : function.spilled) {
    if (value->slot != 0) continue;
    const size_t index =
        std::find_if(taken_until.begin(), taken_until.end(), [&](Position end) { return end < value->defined_at; }) -
        taken_until.begin();
    if (index == taken_until.size()) taken_until.push_back(0);
    taken_until[index] = value->live_until;
    value->slot = -1 - static_cast<int32_t>(index);
  }
  function.slot_count = taken_until.size();
}

// A move between two values defines a phi. Any other move to a slot is a spill.
bool is_idle(const Move& move) {
  if (move.to != home) return false;
  if (move.to_value == move.from_value) return move.to_value->is_stored_at_definition;
  return move.from == home && move.from_value->slot == move.to_value->slot;
}

void drop_idle_moves(std::span<Move>& moves) {
  moves = {moves.begin(), std::remove_if(moves.begin(), moves.end(), is_idle)};
}

}  // namespace

void assign_spill_slots(MachineFunction& function) {
  if (function.spilled.empty()) return;
  share_slots(function);
  for (MachineValue* value : function.spilled) {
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
