// Drops the blocks that cannot be reached, puts the rest in reverse postorder with each natural loop in one piece, and
// finds their dominators, loops and temperature. Every pass that changes edges ends with this one.

#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

constexpr uint32_t unvisited = UINT32_MAX;

void number(Graph& graph) {
  for (uint32_t id = 0; Block* block : graph.blocks) block->id = id++;
}

// Successors are taken backwards, so that a first successor follows its block where it can.
void sort_reachable(Graph& graph) {
  struct Visit {
    Block* block;
    size_t edges_left;
  };
  std::span<Visit> path = graph.arena.make_array<Visit>(graph.blocks.size());
  for (Block* block : graph.blocks) block->id = unvisited;
  size_t depth = 0;
  auto enter = [&](Block* block) {
    if (std::exchange(block->id, 0) == unvisited) path[depth++] = {block, block->successors.size()};
  };
  enter(graph.entry());
  size_t all = graph.blocks.size();
  graph.blocks.clear();
  while (depth > 0) {
    Visit& visit = path[depth - 1];
    if (visit.edges_left > 0) {
      enter(visit.block->successors[--visit.edges_left]);
    } else {
      graph.blocks.push_back(path[--depth].block);
    }
  }
  std::reverse(graph.blocks.begin(), graph.blocks.end());
  number(graph);
  if (graph.blocks.size() == all) return;
  for (Block* block : graph.blocks) {
    for (size_t i = block->predecessors.size(); i-- > 0;) {
      if (block->predecessors[i]->id == unvisited) Graph::remove_predecessor(*block, i);
    }
  }
}

Block* common_dominator(Block* a, Block* b) {
  while (a != b) {
    Block*& later = a->id > b->id ? a : b;
    later = later->dominator;
  }
  return a;
}

// Gives whether there is any loop.
bool find_dominators(Graph& graph) {
  bool has_loop = false;
  for (Block* block : graph.blocks) {
    block->dominator = block->loop = block->outer_loop = nullptr;
    block->loop_depth = 0;
    block->is_loop_header = std::any_of(block->predecessors.begin(), block->predecessors.end(),
                                        [&](const Block* predecessor) { return predecessor->id >= block->id; });
    has_loop |= block->is_loop_header;
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (Block* block : graph.blocks) {
      Block* dominator = nullptr;
      for (Block* predecessor : block->predecessors) {
        if (predecessor->id != 0 && !predecessor->dominator) continue;
        dominator = dominator ? common_dominator(dominator, predecessor) : predecessor;
      }
      changed |= std::exchange(block->dominator, dominator) != dominator && has_loop;
    }
  }
  return has_loop;
}

void number_dominator_tree(Graph& graph) {
  // Until a block is given its index, that holds the size of its subtree, and `tree_end` is the next free index.
  for (Block* block : graph.blocks) block->tree_index = 1;
  for (size_t id = graph.blocks.size(); id-- > 1;)
    graph.blocks[id]->dominator->tree_index += graph.blocks[id]->tree_index;
  graph.dominator_preorder = graph.arena.make_array<Block*>(graph.blocks.size());
  for (Block* block : graph.blocks) {
    uint32_t size = std::exchange(block->tree_index, block->dominator ? block->dominator->tree_end : 0);
    if (block->dominator) block->dominator->tree_end += size;
    block->tree_end = block->tree_index + 1;
    graph.dominator_preorder[block->tree_index] = block;
  }
}

// Inner loops come first, and from then on count as their header alone.
void find_loops(Graph& graph) {
  ArenaVector<Block*> pending(graph.arena);
  for (size_t id = graph.blocks.size(); id-- > 0;) {
    Block* header = graph.blocks[id];
    for (Block* predecessor : header->predecessors) {
      if (header->dominates(*predecessor)) pending.push_back(predecessor);
    }
    if (!pending.empty()) header->loop = header;
    while (!pending.empty()) {
      Block* block = pending.back();
      pending.pop_back();
      if (block->loop) {
        for (block = block->loop; block->outer_loop;) block = block->outer_loop;
        if (block == header) continue;
      }
      (block->loop ? block->outer_loop : block->loop) = header;
      pending.insert(pending.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }
}

void gather_loops(Graph& graph) {
  auto enclosing = [](const Block* block) { return block->heads_natural_loop() ? block->outer_loop : block->loop; };
  std::span<uint32_t> sizes = graph.arena.make_array<uint32_t>(graph.blocks.size());
  for (size_t id = graph.blocks.size(); id-- > 0;) {
    sizes[id]++;
    if (const Block* loop = enclosing(graph.blocks[id])) sizes[loop->id] += sizes[id];
  }
  uint32_t next_outside = 0;
  for (Block* block : graph.arena.copy(graph.blocks)) {
    Block* loop = enclosing(block);
    uint32_t& next = loop ? loop->loop_end : next_outside;
    block->id = std::exchange(next, next + sizes[block->id]);
    block->loop_end = block->id + 1;
    block->loop_depth = (loop ? loop->loop_depth : 0) + (block->heads_natural_loop() ? 1 : 0);
    graph.blocks[block->id] = block;
  }
}

// A block is cold if it can only end in an exception or a trap, or can only be reached from one that is cold.
void find_cold_blocks(Graph& graph) {
  auto are_cold = [](const ArenaVector<Block*>& blocks) {
    return std::all_of(blocks.begin(), blocks.end(), [](const Block* block) { return block->is_cold; });
  };
  for (Block* block : graph.blocks) block->is_cold = false;
  for (size_t id = graph.blocks.size(); id-- > 0;) {
    Block& block = *graph.blocks[id];
    block.is_cold = block.last()->op != Op::return_ && are_cold(block.successors);
  }
  bool always_fails = graph.entry()->is_cold;
  for (Block* block : graph.blocks) {
    if (always_fails) block->is_cold = false;
    if (block->id != 0) block->is_cold |= block->nodes.front()->op == Op::caught || are_cold(block->predecessors);
  }
}

}  // namespace

bool order_blocks(Graph& graph) {
  sort_reachable(graph);
  if (find_dominators(graph)) {
    number_dominator_tree(graph);
    find_loops(graph);
    gather_loops(graph);
  }
  number_dominator_tree(graph);
  find_cold_blocks(graph);
  return false;
}

}  // namespace carafe::compiler
