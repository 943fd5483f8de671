#include "compiler/x86_64/hole_selector.h"

namespace carafe::x86_64 {
namespace {

using Role = MachineOperand::Role;

struct Convention {
  std::string_view name;
  std::span<const Register> arguments;
  RegisterSet destroyed;
};

constexpr RegisterSet floating_registers = 0xffff0000;
constexpr Register unpreserved_arguments[] = {r12, r13, r14, r15, rdi, rsi, rdx, rcx, r8, r9, r11, rax};
// LLVM's, from the cheapest. No stub keeps more of a floating-point register than its low word, so all give those up.
constexpr Convention conventions[] = {
    {"preserve_mostcc", c_argument_registers, floating_registers | registers(rax, r11)},
    {"ccc", c_argument_registers, floating_registers | registers(rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11)},
    {"preserve_nonecc", unpreserved_arguments, UINT32_MAX},
};
constexpr Register temporaries[] = {rax, r11, r10, r9, r8, rcx, rdx, rsi, rdi};

template <typename Visit>
void for_each_operand(MachineInstruction* first, Visit visit) {
  for (MachineInstruction* instruction = first; instruction; instruction = instruction->next) {
    for (MachineOperand& operand : instruction->operands) visit(operand);
  }
}

// A loop takes and gives its values at the bottom of the frame, so the arguments on the stack lie above those.
int reserved_words(const compiler::Graph& graph, const Node& node) {
  if (node.op != Op::call_llvm) return 0;
  return static_cast<int>(compiler::LlvmLoop::first_value + graph.llvm_loops[node.index].value_count);
}

}  // namespace

HoleSelector::HoleSelector(compiler::Graph& graph, int32_t frame_words)
    : function_(graph), selector_(function_), frame_words_(frame_words) {
  auto add_value = [&](Node* node) {
    MachineValue*& value = function_.values[node->id];
    if (!value) value = graph.arena.make<MachineValue>(MachineValue{.kind = node->kind()});
    nodes_[value] = node;
  };
  for (const Block* block : graph.blocks) {
    for (Node* phi : block->phis) add_value(phi);
    for (Node* node : block->nodes) {
      add_value(node);
      if (node->op != Op::stack_array) continue;
      // Its uses need to know of it, in whatever order LLVM puts them.
      selector_.select_alone(*node);
      if (function_.values[node->id]->frame_references != 0) reference_arrays_.push_back(node);
    }
  }
  function_.slot_count = frame_words;
}

FrameNeeds HoleSelector::needs() const {
  FrameNeeds needs = selector_.needs();
  needs.has_frame = true;
  needs.outgoing_words = 0;
  return needs;
}

// Null for a value that only instructions know.
Node* HoleSelector::node_of(const MachineValue& value) const {
  if (value.constant) return const_cast<Node*>(value.constant);
  const auto found = nodes_.find(&value);
  return found == nodes_.end() ? nullptr : found->second;
}

std::vector<HoleSelector::Argument> HoleSelector::place_inputs(const Node& node, MachineInstruction* first) {
  std::vector<Argument> arguments;
  ArgumentPlacer placer = placer_for(node);
  for_each_operand(first, [&](MachineOperand& operand) {
    Node* input = operand.role <= Role::late_input ? node_of(*operand.value) : nullptr;
    if (!input || input->is_rebuilt()) return;
    ArgumentPlace place = place_next(placer, input->kind());
    operand.place = place_of(place);
    if (operand.place == home) {
      CHECK(!operand.needs_register);
      place.number += reserved_words(function_.graph, node);
      operand.value =
          function_.arena.make<MachineValue>(MachineValue{.kind = input->kind(), .slot = place.number - frame_words_});
    }
    arguments.push_back({.node = input, .place = place});
  });
  return arguments;
}

// Gives the registers that the instructions write.
RegisterSet HoleSelector::place_outputs(const Node& node, MachineInstruction* first,
                                        std::span<const Argument> arguments) const {
  RegisterSet written = node.kind() == Kind::none ? 0 : registers(result_register);
  for (const MachineInstruction* each = first; each; each = each->next) written |= each->clobbers;
  RegisterSet read = 0;
  for (const Argument& argument : arguments) read |= compiler::set_of(place_of(argument.place));
  auto take_temporary = [&] {
    auto is_free = [&](Register reg) { return ((written | read) & registers(reg)) == 0; };
    const Register* free = std::ranges::find_if(temporaries, is_free);
    CHECK(free != std::end(temporaries));
    written |= registers(*free);
    return place_of(*free);
  };
  for_each_operand(first, [&](MachineOperand& operand) {
    if (operand.role == Role::temporary) {
      operand.place = take_temporary();
    } else if (!node_of(*operand.value) && operand.place == home) {
      if (operand.role == Role::result) operand.value->place = take_temporary();
      operand.place = operand.value->place;
    } else if (operand.role == Role::result && !node.is_rebuilt()) {
      operand.place = result_place(node.kind());
    }
  });
  return written;
}

SelectedHole HoleSelector::select(const Node& node) {
  SelectedHole selected{.hole = {.node = &node}, .first = selector_.select_alone(node)};
  function_.slot_count = frame_words_;
  compiler::Hole& hole = selected.hole;
  const std::vector<Argument> arguments = place_inputs(node, selected.first);
  const RegisterSet written = place_outputs(node, selected.first, arguments);
  const Convention& convention =
      *std::ranges::find_if(conventions, [&](const Convention& each) { return (written & ~each.destroyed) == 0; });
  hole.convention = convention.name;

  const std::span<const Register> order = convention.arguments;
  if (const int words = reserved_words(function_.graph, node); words > 0) hole.words.resize(order.size() + words);
  for (const auto& [input, place] : arguments) {
    if (place.kind == ArgumentPlace::Kind::floating) {
      hole.fractions.push_back(input);
      continue;
    }
    const size_t position = place.kind == ArgumentPlace::Kind::stack
                                ? order.size() + place.number
                                : std::ranges::find(order, place.general()) - order.begin();
    hole.words.resize(std::max(hole.words.size(), position + 1));
    hole.words[position] = input;
  }

  for (const MachineInstruction* each = selected.first; each; each = each->next) selected.site = each->site;
  if (!selected.site) return selected;
  for (const MachineOperand& slot : selected.site->state) {
    if (Node* value = node_of(*slot.value); !value->is_rebuilt()) hole.state.push_back(value);
  }
  return selected;
}

}  // namespace carafe::x86_64
