#include "compiler/llvm/llvm_loops.h"

#include "base/flags.h"
#include "compiler/backend/machine_function.h"
#include "compiler/llvm/llvm_process.h"
#include "compiler/llvm/loop_lowering.h"
#include "compiler/llvm/outliner.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/strips.h"

namespace carafe::compiler {
namespace {

// In nodes.
constexpr size_t largest_loop = 2000;
// The nodes that must run for each call of a loop, to outweigh the call.
constexpr float least_work = 300;
// Of all that the method does.
constexpr float least_share = 0.02F;
// After a poll, tier 4's code finishes the round of the outermost loop. So a loop this long is compiled alone.
constexpr float long_loop_rounds = 2000;
// A vector round does the work of many.
constexpr int64_t strips_per_poll = 8;

class LoopChooser {
 public:
  explicit LoopChooser(Graph& graph) : graph_(graph), estimate_(graph), total_work_(work_in(graph.blocks)) {}

  // The headers of loops of which none holds another.
  ArenaVector<Block*> choose() const {
    ArenaVector<Block*> chosen(graph_.arena);
    for (Block* block : graph_.blocks) {
      if (!block->heads_natural_loop() || (!chosen.empty() && chosen.back()->loop_contains(*block))) continue;
      if (is_wanted(Region(graph_, *block))) chosen.push_back(block);
    }
    return chosen;
  }

 private:
  float frequency(const Block* block) const { return estimate_.block_of(block).frequency; }

  float work_in(std::span<Block* const> blocks) const {
    float work = 0;
    for (const Block* block : blocks) work += frequency(block) * static_cast<float>(block->nodes.size());
    return work;
  }

  bool is_long_loop(const Block& header) const {
    return header.heads_natural_loop() && frequency(&header) >= long_loop_rounds * frequency(header.dominator);
  }

  bool is_wanted(const Region& region) const {
    if (!region.has_back_edge()) return false;
    size_t size = 0;
    float calls = 0;
    for (const Block* block : region.blocks) {
      if (block != &region.header && is_long_loop(*block)) return false;
      size += block->nodes.size();
      for (const Block* next : block->successors) {
        if (!region.contains(*next)) calls += frequency(block) * probability_of(estimate_, *block, *next);
      }
    }
    if (size > largest_loop) return false;
    return flags.force_llvm || work_in(region.blocks) >= std::max(least_work * calls, least_share * total_work_);
  }

  Graph& graph_;
  const MachineFunction estimate_;
  const float total_work_;
};

bool is_poll(const Node* node) { return node->op == Op::poll; }

class LoopCompiler {
 public:
  LoopCompiler(Graph& graph, Block& header) : graph_(graph), header_(&header), hints_(graph.arena) {}

  std::string compile() {
    keep_writes_to_heap();
    cut_into_strips();
    open_blocks_with_polls();
    const Region region(graph_, *header_);
    LoopLowering lowering(graph_, region, hints_);
    const auto results = outline(graph_, region, lowering.inputs(), lowering.exits());
    ObjectCode object;
    if (std::string failure = ask_llvm(lowering.finish(results), object); !failure.empty()) return failure;

    size_t value_count = lowering.inputs().size();
    for (const ArenaVector<Node*>& values : results) value_count = std::max(value_count, values.size());
    const std::span<uint8_t> code = graph_.arena.make_array<uint8_t>(object.bytes.size());
    std::ranges::copy(object.bytes, code.begin());
    graph_.llvm_loops.push_back(
        {.code = code, .value_count = static_cast<uint32_t>(value_count), .is_restartable = region.is_restartable()});
    order_blocks(graph_);
    simplify_phis(graph_);
    return {};
  }

 private:
  // A loop that has written cannot start again after a fault. An access to an object cannot fault.
  void keep_writes_to_heap() {
    const Region region(graph_, *header_);
    if (!region.writes) return;
    for (Block* block : region.blocks) {
      for (size_t position = 0; position < block->nodes.size(); position++) {
        Node& access = *block->nodes[position];
        if (!may_fault(access)) continue;
        Node* guard = graph_.make(Op::guard, {}, {access.input(0), graph_.null()});
        guard->condition = Condition::not_equal;
        guard->reason = Reason::speculation;
        guard->state = std::exchange(access.state, nullptr);
        guard->block = block;
        access.access.is_unsafe = false;
        block->nodes.insert(block->nodes.begin() + static_cast<ptrdiff_t>(position), guard);
      }
    }
  }

  // A poll in each round would keep LLVM from vectorising.
  void cut_into_strips() {
    const ArenaVector<Block*> blocks = Region(graph_, *header_).blocks;
    for (Block* block : blocks) {
      const std::optional<Loop> loop = Loop::of(*block);
      if (!loop || !std::ranges::any_of(loop->latch->nodes, is_poll)) continue;
      if (!mine_strips(graph_, *loop, flags.strip_length * strips_per_poll)) continue;
      Block& strips = *loop->preheader->successors[0];
      hints_.last_rounds.push_back(block);
      note_strip(strips);
      if (block == header_) header_ = &strips;
    }
    simplify_phis(graph_);
  }

  void note_strip(const Block& strips) {
    for (uint32_t id = strips.id + 1; id < strips.loop_end; id++) {
      const std::optional<Loop> loop = Loop::of(*graph_.blocks[id]);
      const std::optional<Counter> counter = loop ? Counter::of(*loop) : std::nullopt;
      // The strip's own test is the last, and so the one that is found.
      if (!counter || counter->body != loop->latch) continue;
      Strip strip{.loop = *loop, .counter = *counter};
      strip.is_search = is_search(graph_, strip);
      hints_.strips.push_back(strip);
    }
  }

  // Control can then enter before each, and after the header's phis.
  void open_blocks_with_polls() {
    const ArenaVector<Block*> blocks = Region(graph_, *header_).blocks;
    for (Block* block : blocks) {
      for (size_t position = block->nodes.size(); position-- > 0;) {
        if (is_poll(block->nodes[position])) split(*block, position);
      }
    }
    split(*header_, 0);
    order_blocks(graph_);
  }

  void split(Block& block, size_t position) {
    Block& rest = *graph_.add_block();
    rest.nodes.assign(block.nodes.begin() + static_cast<ptrdiff_t>(position), block.nodes.end());
    block.nodes.resize(position);
    for (Node* node : rest.nodes) node->block = &rest;
    rest.successors.swap(block.successors);
    for (Block* next : rest.successors) next->predecessors[next->predecessor_index(&block)] = &rest;
    Emitter(graph_, &block).jump(rest);
  }

  Graph& graph_;
  Block* header_;
  LoopHints hints_;
};

}  // namespace

std::string compile_loops_with_llvm(Graph& graph) {
  for (Block* header : LoopChooser(graph).choose()) {
    std::string failure = LoopCompiler(graph, *header).compile();
    if (!failure.empty()) return failure;
  }
  return {};
}

}  // namespace carafe::compiler
