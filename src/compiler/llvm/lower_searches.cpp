// A search is a strip that only reads arrays, and leaves early when it finds something. LLVM vectorises it only if it
// knows that the elements beyond the one that is found may be read too, and can see that it stays among them.
//
//   assume that `rounds` elements at `first` can be read
//   for (round = 0; round != rounds; round++) if (first[round] == wanted) break
//
// They can be read if no check is left in the loop, unless a check was dropped because of the early exit. So that exit
// must say nothing about the counter.
#include "compiler/llvm/loop_lowering.h"

namespace carafe::compiler {
namespace {

constexpr int64_t largest_search = 30;

bool is_stream(const Strip& strip, const Node& node) {
  return node.op == Op::load && is_element(node.access.location) && node.input(0)->kind() == Kind::ref &&
         strip.loop.is_invariant(node.input(0)) && node.input(1)->kind() == Kind::i32 &&
         1 << node.access.scale == size_of(node.access.type) && strip.counter.is_followed_by(strip.loop, node.input(1));
}

bool depends_on_counter(const Strip& strip, const Node& node) {
  if (strip.loop.is_invariant(&node) || node.op == Op::load) return false;
  auto depends = [&](const Node* input) { return depends_on_counter(strip, *input); };
  return node.op == Op::phi || std::ranges::any_of(node.inputs, depends);
}

}  // namespace

bool is_search(const Graph& graph, const Strip& strip) {
  const Loop& loop = strip.loop;
  if (strip.counter.step != 1 || loop.header->phis.size() != 1 || loop.size(graph) > largest_search) return false;
  int early_exits = 0;
  auto belongs = [&](const Node* node) {
    if (node->op == Op::branch && node->block != strip.counter.test) {
      return ++early_exits == 1 && !depends_on_counter(strip, *node);
    }
    return (node->op >= Op::add && node->op <= Op::select) || is_stream(strip, *node) || node->op == Op::jump ||
           node->op == Op::branch || node->op == Op::virtual_object;
  };
  auto is_plain = [&](const Block* block) {
    return loop.always_runs(*block) && std::ranges::all_of(block->nodes, belongs);
  };
  return std::ranges::all_of(loop.blocks(graph), is_plain) && early_exits == 1;
}

const Strip* LoopLowering::search_of(const Block* header) const {
  auto is_it = [&](const Strip& strip) { return strip.is_search && strip.loop.header == header; };
  const auto found = std::ranges::find_if(hints_.strips, is_it);
  return found == hints_.strips.end() ? nullptr : &*found;
}

Lowering::Text LoopLowering::first_index(const Strip& search, Node* index) {
  if (index == search.counter.phi) return value(search.loop.initial(*index));
  if (search.loop.is_invariant(index)) return value(index);
  const Text left = first_index(search, index->input(0));
  const Text right = first_index(search, index->input(1));
  return temporary("{} i32 {}, {}", index->op == Op::add ? "add" : "sub", left, right);
}

void LoopLowering::prepare_search(const Strip& search) {
  const uint32_t id = search.loop.header->id;
  const Text span = temporary("sub {}, {}", typed(search.counter.limit), first_index(search, search.counter.phi));
  line("  %rounds{} = add nuw i64 {}, 1", id, temporary("zext i32 {} to i64", span));
  for (const Block* block : region_.blocks) {
    for (const Node* load : block->nodes) {
      if (block->loop != search.loop.header || load->op != Op::load) continue;
      const Text index = temporary("zext i32 {} to i64", first_index(search, load->input(1)));
      const Text elements = temporary("ptrtoint ptr {} to i64", pointer_to(load->input(0)));
      const Text offset =
          temporary("add i64 {}, {}", temporary("shl i64 {}, {}", index, load->access.scale), load->access.offset);
      line("  %first{} = inttoptr i64 {} to ptr", load->id, temporary("add i64 {}, {}", elements, offset));
      const Text size = temporary("shl nuw i64 %rounds{}, {}", id, load->access.scale);
      line(R"(  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %first{}, i64 {})])", load->id, size);
    }
  }
}

void LoopLowering::count_rounds(const Strip& search) {
  const Loop& loop = search.loop;
  line("  %round{0} = phi i64 [0, %e{1}], [%next{0}, %e{2}]", loop.header->id, loop.preheader->id, loop.latch->id);
  line("  %next{0} = add nuw nsw i64 %round{0}, 1", loop.header->id);
}

}  // namespace carafe::compiler
