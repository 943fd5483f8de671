#include "compiler/llvm/loop_lowering.h"

#include "compiler/back_end.h"

namespace carafe::compiler {
namespace {

// A loop's metadata must name itself.
constexpr uint32_t first_loop_tag = 1 << 20;

}  // namespace

LoopLowering::LoopLowering(Graph& graph, const Region& region, const LoopHints& hints)
    : Lowering(graph.arena), region_(region), hints_(hints), inputs_(region.header.phis), exits_(graph.arena) {
  if (region.is_restartable()) add_exit({.from = &region.header, .to = region.header.successors[0]});
  for (Block* block : region.blocks) lower_block(*block);
}

Lowering::Text LoopLowering::variable(Node* node) {
  if (region_.defines(*node)) return format("%v{}", node->id);
  const auto position = std::ranges::find(inputs_, node) - inputs_.begin();
  if (position == std::ssize(inputs_)) inputs_.push_back(node);
  return format("%input{}", position);
}

// Native memory is one large array, so that LLVM sees how an address moves.
Lowering::Text LoopLowering::native_pointer(const Text& address) {
  return temporary("getelementptr i8, ptr %origin, i64 {}", address);
}

Lowering::Text LoopLowering::address_of(const Node& node) {
  if (!search_of(node.block->loop)) return Lowering::address_of(node);
  return temporary("getelementptr inbounds i{}, ptr %first{}, i64 %round{}", 8 << node.access.scale, node.id,
                   node.block->loop->id);
}

bool LoopLowering::never_wraps(const Node& sum) const {
  auto is_its_step = [&](const Strip& strip) { return strip.loop.next(*strip.counter.phi) == &sum; };
  return std::ranges::any_of(hints_.strips, is_its_step);
}

void LoopLowering::lower_block(Block& block) {
  line("b{}:", block.id);
  for (const Node* phi : block.phis) lower_phi(*phi);
  if (const Strip* search = search_of(&block)) count_rounds(*search);
  for (const Node* node : std::span(block.nodes).first(block.nodes.size() - 1)) lower_node(*node);
  if (const Strip* search = search_of(block.successors[0]); search && search->loop.preheader == &block) {
    prepare_search(*search);
  }
  line("  br label %e{0}\ne{0}:", block.id);
  if (block.last()->op == Op::jump) return lower_jump(block);
  block.last()->op == Op::branch ? lower_branch(block, branch_test(block)) : lower_switch(block);
}

void LoopLowering::lower_phi(const Node& phi) {
  Text arms;
  if (phi.block == &region_.header) {
    arms = format(", [%input{}, %start]", std::ranges::find(inputs_, &phi) - inputs_.begin());
  }
  for (size_t i = 0; i < phi.inputs.size(); i++) {
    const Block& from = *phi.block->predecessors[i];
    if (region_.contains(from)) arms += format(", [{}, %e{}]", value(phi.input(i)), from.id);
  }
  line("  %v{} = phi {}{}", phi.id, type_of(phi.kind()), arms.substr(1));
}

void LoopLowering::lower_node(const Node& node) {
  switch (node.op) {
    case Op::virtual_object:
    case Op::poll: return;
    case Op::keep_alive:
      // As inputs, they outlive each poll.
      for (Node* input : node.inputs) {
        if (!input->is_rebuilt()) value(input);
      }
      return;
    default: return lower_plain(node);
  }
}

Lowering::Text LoopLowering::add_exit(Exit exit) {
  exits_.push_back(exit);
  return format("%exit{}", exits_.size() - 1);
}

Lowering::Text LoopLowering::label_of_edge(Block& from, Block& to) {
  return region_.contains(to) ? format("%b{}", to.id) : add_exit({.from = &from, .to = &to});
}

void LoopLowering::lower_jump(Block& block) {
  Block& to = *block.successors[0];
  const Text label = label_of_edge(block, to);
  if (!region_.contains(to) || to.nodes.front()->op != Op::poll) {
    const bool repeats_seldom = to.id <= block.id && std::ranges::count(hints_.last_rounds, &to) != 0;
    return line("  br label {}{}", label, repeats_seldom ? format(", !llvm.loop !{}", first_loop_tag + to.id) : "");
  }
  lower_poll(label, add_exit({.from = &block, .to = &to}));
}

Lowering::Text LoopLowering::branch_test(const Block& block) {
  const Strip* search = search_of(block.loop);
  const bool ends_search = search && search->counter.test == &block;
  return ends_search ? temporary("icmp ne i64 %next{0}, %rounds{0}", block.loop->id) : test(*block.last());
}

Lowering::Text LoopLowering::word(size_t position) {
  return temporary("getelementptr i64, ptr %values, i64 {}", LlvmLoop::first_value + position);
}

void LoopLowering::load_inputs() {
  for (size_t position = 0; const Node* input : inputs_) {
    line("  %input{} = load {}, ptr {}, !noundef !{{}}{}", position, type_of(input->kind()), word(position),
         range_of(input->type));
    position++;
  }
}

std::string LoopLowering::finish(std::span<const ArenaVector<Node*>> results) {
  const LlvmTarget target = llvm_target_for_loop();
  const Text blocks = std::exchange(text_, {});
  line("define {} i32 @loop({}) {} {{\nstart:", target.convention, target.parameters, target.attributes);
  line("  %thread_address = ptrtoint ptr %thread to i64");
  load_inputs();
  line("  br label %b{}\n{}", region_.header.id, blocks);
  for (size_t number = 0; number < results.size(); number++) {
    line("exit{}:", number);
    for (size_t position = 0; const Node* result : results[number]) {
      line("  store {} %v{}, ptr {}", type_of(result->kind()), result->id, word(position++));
    }
    line("  ret i32 {}", number);
  }
  line("}}");
  add_metadata();
  for (const Block* header : hints_.last_rounds) {
    line(R"(!{0} = distinct !{{!{0}, !{{!"llvm.loop.isvectorized", i32 1}}, !{{!"llvm.loop.unroll.disable"}}}})",
         first_loop_tag + header->id);
  }
  return std::move(text_);
}

}  // namespace carafe::compiler
