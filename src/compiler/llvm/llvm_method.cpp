#include "compiler/llvm/llvm_method.h"

#include "compiler/llvm/llvm_process.h"
#include "compiler/llvm/method_lowering.h"

namespace carafe::compiler {
namespace {

// A hole cannot branch, so the test of a class becomes a value.
void separate_class_tests(Graph& graph) {
  for (Block* block : graph.blocks) {
    for (size_t position = 0; position < block->nodes.size(); position++) {
      Node& user = *block->nodes[position];
      if ((user.op != Op::guard && user.op != Op::branch) || !tests_class(user.condition)) continue;
      Node* test = graph.make(Op::compare, Type::range(0, 1), user.inputs);
      test->condition = std::exchange(user.condition, Condition::not_equal);
      test->block = block;
      user.inputs = graph.arena.copy(std::array{test, graph.i32(0)});
      block->nodes.insert(block->nodes.begin() + static_cast<ptrdiff_t>(position), test);
    }
  }
}

}  // namespace

int32_t words_of_stack_arrays(const Graph& graph) {
  int64_t words = 0;
  for (const Block* block : graph.blocks) {
    for (const Node* node : block->nodes) {
      if (node->op == Op::stack_array) words = std::max(words, -node->inputs.back()->bits);
    }
  }
  return static_cast<int32_t>(words);
}

std::string compile_method_with_llvm(Graph& graph, CompiledCode& code) {
  if (graph.has_vectors) return "only the back end compiles the Vector API";
  separate_class_tests(graph);
  MethodLowering lowering(graph);
  ObjectCode object;
  if (std::string failure = ask_llvm(lowering.module(), object); !failure.empty()) return failure;
  const std::optional<StackMaps> maps = StackMaps::read(object.stack_maps);
  const bool fits =
      maps &&
      fill_holes(graph, {.object = object, .stack_maps = *maps, .holes = lowering.holes(), .words = lowering.words()},
                 code);
  return fits ? "" : "LLVM's stack maps do not fit the VM's";
}

}  // namespace carafe::compiler
