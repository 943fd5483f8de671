// Gates for code that is to be stored. Whether a stretch of code needs one is known only once it has been parsed, so
// the parser marks the place after each branch or merge, and puts a gate there when it has got a doubtful answer.

#include "compiler/builder/parser.h"

namespace carafe::compiler {

Parser::GatePlace* Parser::first_gate_place() const {
  if (caller_) return caller_->gate_place_;
  return graph.gates ? graph.arena.make<GatePlace>(GatePlace{.block = graph.entry()}) : nullptr;
}

void Parser::place_gate(FrameState* state) {
  fill_gate();
  gate_place_ =
      graph.arena.make<GatePlace>(GatePlace{.block = emit.block, .position = emit.block->nodes.size(), .state = state});
}

void Parser::fill_gate() {
  if (vm.doubtful_answers.empty()) return;
  GatePlace& place = *gate_place_;
  if (place.state) {
    Node* node = graph.make(Op::gate, {});
    node->index = place.gate = graph.gates->size();
    node->reason = Reason::gate;
    node->state = std::exchange(place.state, nullptr);
    node->block = place.block;
    place.block->nodes.insert(place.block->nodes.begin() + static_cast<ptrdiff_t>(place.position), node);
    graph.gates->emplace_back();
  }
  std::vector<uint32_t>& answers = (*graph.gates)[place.gate];
  answers.insert(answers.end(), vm.doubtful_answers.begin(), vm.doubtful_answers.end());
  vm.doubtful_answers.clear();
}

}  // namespace carafe::compiler
