// Selects the instructions of a hole in LLVM's code, and takes the allocator's place for them. Their registers are
// settled before LLVM runs: the inputs are the arguments of a call, and the temporaries are among those that the call's
// convention gives up. So the hole's size is known by then.
#pragma once

#include "base/hash_map.h"
#include "compiler/llvm/holes.h"
#include "compiler/x86_64/selector.h"

namespace carafe::x86_64 {

struct SelectedHole {
  compiler::Hole hole;  // Without its size.
  MachineInstruction* first = nullptr;
  MachineSite* site = nullptr;
};

class HoleSelector {
 public:
  HoleSelector(compiler::Graph& graph, int32_t frame_words);

  SelectedHole select(const Node& node);

  MachineFunction& function() { return function_; }
  FrameNeeds needs() const;
  // The arrays in the frame that hold references.
  std::span<const Node* const> reference_arrays() const { return reference_arrays_; }

 private:
  struct Argument {
    Node* node;
    ArgumentPlace place;
  };

  Node* node_of(const MachineValue& value) const;
  std::vector<Argument> place_inputs(const Node& node, MachineInstruction* first);
  RegisterSet place_outputs(const Node& node, MachineInstruction* first, std::span<const Argument> arguments) const;

  MachineFunction function_;
  Selector selector_;
  const int32_t frame_words_;
  HashMap<const MachineValue*, Node*> nodes_;
  std::vector<const Node*> reference_arrays_;
};

}  // namespace carafe::x86_64
