// Gives room in the frame to a small array that is indexed by a variable, which keeps its elements from being values
// of their own. That is possible if the code does nothing but load and store its elements, so that no reference to it
// need ever exist. A phi counts as another use, so one allocation never has two arrays alive.

#include "compiler/passes/passes.h"
#include "object/object.h"

namespace carafe::compiler {
namespace {

// For all arrays of a frame. One that calls may recurse, and should get about as deep as it would have.
constexpr int64_t most_words = 144;
constexpr int64_t most_words_around_calls = 32;

enum class Usage : uint8_t { by_constants, by_variable, escapes };

bool has_constant_length(const Node* node) {
  return node->op == Op::new_array && node->input(0)->is_number() && node->input(0)->bits > 0;
}

bool accesses_element(const Node& node) {
  return (node.op == Op::load || node.op == Op::store) && is_element(node.access.location) &&
         node.input(1)->kind() == Kind::i32 && node.access.location == location_of(node.access.type);
}

void note_uses(const Node& user, std::span<Usage> usages) {
  if (user.op == Op::virtual_object) return;
  const bool is_access = accesses_element(user);
  if (is_access && user.has_index())
    usages[user.input(0)->id] = std::max(usages[user.input(0)->id], Usage::by_variable);
  for (const Node* input : user.inputs.subspan(is_access ? 1 : 0)) usages[input->id] = Usage::escapes;
}

std::span<Usage> find_usages(const Graph& graph) {
  const std::span<Usage> usages = graph.arena.make_array<Usage>(graph.node_count());
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) note_uses(*phi, usages);
    for (const Node* node : block->nodes) note_uses(*node, usages);
  }
  return usages;
}

}  // namespace

bool move_arrays_to_stack(Graph& graph) {
  ArenaVector<Node*> arrays(graph.arena);
  int64_t room = most_words;
  int64_t taken = 0;
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (has_constant_length(node)) arrays.push_back(node);
      if (node->op == Op::stack_array) taken = std::max(taken, -node->inputs.back()->bits);
      if (node->is_call() && node->op < Op::call_runtime) room = most_words_around_calls;
    }
  }
  if (arrays.empty()) return false;

  const std::span<Usage> usages = find_usages(graph);
  for (Node* array : arrays) {
    const int64_t words = graph.words_on_stack(*array);
    if (usages[array->id] != Usage::by_variable || taken + words > room) continue;
    taken += words;
    const std::array inputs{array->input(0), graph.i32(Array::elements_offset),
                            graph.i32(static_cast<int32_t>(BasicType::void_)), graph.i32(static_cast<int32_t>(-taken))};
    array->op = Op::stack_array;
    array->inputs = graph.arena.copy(inputs);
    array->state = nullptr;
    array->deoptimizes_on_throw = false;
  }
  return false;
}

}  // namespace carafe::compiler
