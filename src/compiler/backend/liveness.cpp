// Finds the values that are live into each block, the last use of each value, and the distance from each use to the
// next. It follows each value from its uses up to its definition, so the work is no more than the size of the answer,
// and neither the order of the blocks nor irreducible loops matter.
#include "compiler/backend/machine_function.h"

namespace carafe::compiler {
namespace {

using Role = MachineOperand::Role;

class Liveness {
 public:
  explicit Liveness(MachineFunction& function)
      : function_(function), exposed_(function.arena), imported_(function.arena), pending_(function.arena) {}

  void run() {
    exposed_.push_back({});  // Index zero ends a list.
    for (MachineBlock* block : function_.blocks) number(*block);
    for (MachineValue* value : imported_) spread(*value);
    for (auto block = function_.blocks.rbegin(); block != function_.blocks.rend(); ++block) walk_backward(**block);
  }

 private:
  // A block that uses a value of another block. The uses of one value form a list, from its `list_index`.
  struct ExposedUse {
    MachineBlock* block;
    uint32_t next;
  };

  void number(MachineBlock& block) {
    block.start = ++position_;
    for (MachineOperand& phi : block.phis) define(*phi.value, block);
    for (MachineInstruction* instruction = block.first; instruction; instruction = instruction->next) {
      position_++;
      if (instruction->result) define(*instruction->result->value, block);
      note_uses(instruction->operands, block);
      if (instruction->site) note_uses(instruction->site->state, block);
      if (instruction->is_call) {
        function_.calls.push_back(position_);
        block.first_call = std::min(block.first_call, position_);
      } else {
        block.clobbers |= instruction->clobbers;
      }
    }
    note_uses(block.phi_inputs, block);
    block.end = position_;
  }

  void define(MachineValue& value, MachineBlock& block) const {
    value.block = &block;
    value.defined_at = value.live_until = position_;
  }

  void note_uses(std::span<MachineOperand> operands, MachineBlock& block) {
    for (MachineOperand& operand : operands) {
      MachineValue* value = operand.value;
      if (!value || value->constant) continue;
      value->live_until = position_;
      if (value->block == &block || exposed_[value->list_index].block == &block) continue;
      CHECK(value->block != nullptr);
      if (value->list_index == 0) imported_.push_back(value);
      exposed_.push_back({.block = &block, .next = value->list_index});
      value->list_index = exposed_.size() - 1;
    }
  }

  void spread(MachineValue& value) {
    const uint32_t mark = ++function_.last_mark;
    value.block->mark = mark;
    auto reach = [&](MachineBlock& block) {
      if (std::exchange(block.mark, mark) != mark) pending_.push_back(&block);
    };
    for (uint32_t use = value.list_index; use != 0; use = exposed_[use].next) reach(*exposed_[use].block);
    while (!pending_.empty()) {
      MachineBlock& block = *pending_.back();
      pending_.pop_back();
      CHECK(!block.ir.predecessors.empty());
      if (block.live_in.empty()) block.live_in.reserve(8);
      block.live_in.push_back(&value);
      for (const Block* predecessor : block.ir.predecessors) {
        MachineBlock& from = function_.block_of(predecessor);
        value.live_until = std::max(value.live_until, from.end);
        reach(from);
      }
    }
  }

  // A value is live at the point that the walk has reached if it has the current mark.
  void walk_backward(MachineBlock& block) {
    mark_ = ++function_.last_mark;
    live_ = {};
    position_ = block.end;
    for (const Block* successor : block.ir.successors) {
      for (MachineValue* value : function_.block_of(successor).live_in) make_live(*value);
    }
    for (MachineOperand& input : block.phi_inputs) {
      if (!input.value->constant) use(input);
    }
    for (MachineInstruction* instruction = block.last; instruction; instruction = instruction->previous) {
      for (int i = 0; i < 2; i++) block.pressure[i] = std::max(block.pressure[i], live_[i]);
      step_back(*instruction);
      position_--;
    }
    for (MachineOperand& phi : block.phis) kill(phi);
  }

  // Of several uses in one instruction, the one that comes latest is the last.
  void step_back(MachineInstruction& instruction) {
    if (instruction.result) kill(*instruction.result);
    const bool is_state_late = instruction.site && instruction.is_state_late();
    if (is_state_late) keep(instruction.site->state);
    for (Role role : {Role::late_input, Role::input}) {
      for (MachineOperand& operand : instruction.operands) {
        if (operand.role == role) use(operand);
      }
    }
    if (instruction.site && !is_state_late) keep(instruction.site->state);
  }

  bool make_live(MachineValue& value) {
    if (std::exchange(value.mark, mark_) == mark_) return false;
    if (!value.constant) live_[value.register_class()]++;
    return true;
  }

  void use(MachineOperand& operand) {
    operand.is_last_use = make_live(*operand.value);
    operand.next_use = std::exchange(operand.value->next_use, position_);
  }

  void keep(std::span<MachineOperand> state) {
    for (MachineOperand& slot : state) slot.is_last_use = make_live(*slot.value);
  }

  // A definition that is its own last use is dead.
  void kill(MachineOperand& definition) {
    definition.is_last_use = definition.value->mark != mark_;
    if (!definition.is_last_use) live_[definition.value->register_class()]--;
  }

  MachineFunction& function_;
  ArenaVector<ExposedUse> exposed_;
  ArenaVector<MachineValue*> imported_;
  ArenaVector<MachineBlock*> pending_;
  Position position_ = 0;
  uint32_t mark_ = 0;
  std::array<int, 2> live_{};
};

}  // namespace

void analyze_liveness(MachineFunction& function) { Liveness{function}.run(); }

}  // namespace carafe::compiler
