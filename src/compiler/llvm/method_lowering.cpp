#include "compiler/llvm/method_lowering.h"

#include <fmt/ranges.h>

namespace carafe::compiler {
namespace {

constexpr std::string_view reference_type = "ptr addrspace(1)";

bool is_check(const Node& node) { return node.op == Op::guard || node.op == Op::null_check; }

bool is_hole(const Node& node) {
  switch (node.op) {
    case Op::parameter:
    case Op::osr_local:
    case Op::caught:
    case Op::return_: return false;
    // An address in the frame must not be kept, as the frames of a virtual thread move.
    case Op::load:
    case Op::store: return !can_lower(node) || may_fault(node) || node.input(0)->op == Op::stack_array;
    default: return !can_lower(node);
  }
}

bool has_value(const Node& node) { return node.kind() != Kind::none && !node.is_rebuilt(); }

}  // namespace

MethodLowering::MethodLowering(Graph& graph)
    : Lowering(graph.arena),
      graph_(graph),
      target_(llvm_target_for_method(graph)),
      hole_numbers_(graph.arena.make_array<uint32_t>(graph.node_count())) {
  plan();
  for (Block* block : graph.blocks) lower_block(*block);
  for (const Node* check : checks_) {
    line("failed{}:", check->id);
    call_hole(hole_numbers_[check->id], "i64");
    line("  unreachable");
  }
  wrap_in_module();
}

void MethodLowering::plan() {
  std::vector<const Node*> nodes;
  for (const Block* block : graph_.blocks) {
    for (const Node* node : block->nodes) {
      hole_numbers_[node->id] = nodes.size();
      if (is_check(*node)) nodes.push_back(make_trap(graph_, *node, *node->block));
      if (is_hole(*node)) nodes.push_back(node);
    }
  }
  holes_ = plan_holes(graph_, nodes);
}

void MethodLowering::wrap_in_module() {
  const Text body = std::exchange(text_, {});
  line(R"(define {} {} @method({}) {} gc "statepoint-example" {{)", target_.convention, result_type_,
       target_.parameters, target_.attributes);
  line("  %arrays = alloca [{} x i64], align 8", words_of_stack_arrays(graph_));
  line("  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 0, i32 0, ptr %arrays)");
  line("  br label %b{}\n{}}}", graph_.entry()->id, body);
  line("declare void @hole()");
  for (size_t number = 0; number < words_.size(); number++) {
    line("@{}{} = external hidden global i64, align 8", ObjectCode::word_prefix, number);
  }
  add_metadata();
}

// It is read at each use. Otherwise LLVM would save a copy around each call.
Lowering::Text MethodLowering::fixed_register(std::string_view name) {
  return temporary(R"(call i64 @llvm.read_register.i64(metadata !{{!"{}"}}))", name);
}

Lowering::Text MethodLowering::variable(Node* node) {
  if (node->is_constant()) {
    const auto number = std::ranges::find(words_, node) - words_.begin();
    if (number == std::ssize(words_)) words_.push_back(node);
    return temporary("load i64, ptr @{}{}", ObjectCode::word_prefix, number);
  }
  if (node->op == Op::heap_base) return heap_base();
  if (node->kind() == Kind::ref) return temporary("ptrtoint {} %r{} to i64", reference_type, node->id);
  return format("%v{}", node->id);
}

Lowering::Text MethodLowering::word_of(Node* node) {
  switch (node->kind()) {
    case Kind::i32: return temporary("zext {} to i64", typed(node));
    case Kind::f32: return temporary("zext i32 {} to i64", temporary("bitcast {} to i32", typed(node)));
    case Kind::f64: return temporary("bitcast {} to i64", typed(node));
    default: return value(node);
  }
}

void MethodLowering::define_from_word(const Node& node, const Text& word) {
  const bool is_half = node.kind() == Kind::i32 || node.kind() == Kind::f32;
  const Text bits = is_half ? "i32 " + temporary("trunc i64 {} to i32", word) : "i64 " + word;
  line("  %v{} = bitcast {} to {}", node.id, bits, type_of(node.kind()));
}

void MethodLowering::define_pointer(const Node& node) {
  if (node.kind() == Kind::ref && has_value(node)) line("  %r{0} = inttoptr i64 %v{0} to {1}", node.id, reference_type);
}

void MethodLowering::lower_block(Block& block) {
  line("b{}:", block.id);
  for (const Node* phi : block.phis) lower_phi(*phi);
  for (const Node* node : block.nodes) {
    lower_node(*node);
    define_pointer(*node);
  }
  give_to_phis(block);
  line("  br label %e{0}\ne{0}:", block.id);
  lower_end(block);
}

void MethodLowering::lower_phi(const Node& phi) {
  Text arms;
  for (const Block* from : phi.block->predecessors) arms += format(", [%to{0}.from{1}, %e{1}]", phi.id, from->id);
  const bool is_reference = phi.kind() == Kind::ref;
  line("  %{}{} = phi {}{}", is_reference ? 'r' : 'v', phi.id, is_reference ? reference_type : type_of(phi.kind()),
       arms.substr(1));
}

// An input may take instructions, which cannot stand among the phis.
void MethodLowering::give_to_phis(const Block& block) {
  for (const Block* next : block.successors) {
    const size_t edge = next->predecessor_index(&block);
    for (const Node* phi : next->phis) {
      const bool is_reference = phi->kind() == Kind::ref;
      line("  %to{}.from{} = {} {} to {}", phi->id, block.id, is_reference ? "inttoptr" : "bitcast",
           typed(phi->input(edge)), is_reference ? reference_type : type_of(phi->kind()));
    }
  }
}

void MethodLowering::lower_node(const Node& node) {
  switch (node.op) {
    case Op::parameter:
      if (!is_floating(node.kind())) return define_from_word(node, format("%argument{}", node.index));
      return line("  %v{0} = bitcast {1} %argument{2} to {1}", node.id, type_of(node.kind()), node.index);
    case Op::osr_local: {
      const Text local = temporary("getelementptr i64, ptr {}, i64 -{}", native_pointer("%argument0"), node.index);
      return line("  %v{} = load {}, ptr {}", node.id, type_of(node.kind()), local);
    }
    case Op::caught: return define_from_word(node, format("%thrown{}", node.block->predecessors[0]->id));
    case Op::poll:
      lower_poll(format("%polled{}", node.id), format("%poll{}", node.id));
      line("poll{}:", node.id);
      lower_hole(node);
      return line("  br label %polled{0}\npolled{0}:", node.id);
    default:
      if (is_hole(node)) return lower_hole(node);
      if (!node.has(effect::ends) && node.op != Op::virtual_object) lower_plain(node);
  }
}

void MethodLowering::lower_end(Block& block) {
  const Node& node = *block.last();
  if (node.is_call()) {
    return line("  br i1 {}, label %b{}, label %b{}, {}", temporary("icmp eq i64 %thrown{}, 0", block.id),
                block.successors[0]->id, block.successors[1]->id, nearly_always);
  }
  switch (node.op) {
    case Op::jump: return line("  br label %b{}", block.successors[0]->id);
    case Op::branch: return lower_branch(block, test(node));
    case Op::switch_: return lower_switch(block);
    case Op::return_: {
      if (node.inputs.empty()) return line("  ret void");
      Node* result = node.input(0);
      const bool is_fraction = is_floating(result->kind());
      result_type_ = is_fraction ? type_of(result->kind()) : "i64";
      return line("  ret {} {}", result_type_, is_fraction ? value(result) : word_of(result));
    }
    default: return line("  unreachable");
  }
}

Lowering::Text MethodLowering::label_of_failure(const Node& check) {
  checks_.push_back(&check);
  return format("%failed{}", check.id);
}

void MethodLowering::lower_hole(const Node& node) {
  const uint32_t number = hole_numbers_[node.id];
  Text word;
  if (holes_[number].has_exception_edge()) {
    const Text pair = call_hole(number, "{i64, i64}");
    line("  %thrown{} = extractvalue {{i64, i64}} {}, 0", node.block->id, pair);
    word = temporary("extractvalue {{i64, i64}} {}, 1", pair);
  } else if (is_floating(node.kind())) {
    const std::string_view type = type_of(node.kind());
    return line("  %v{0} = bitcast {1} {2} to {1}", node.id, type, call_hole(number, type));
  } else {
    word = call_hole(number, "i64");
  }
  if (has_value(node)) define_from_word(node, word);
}

// LLVM turns a plain call into a statepoint.
Lowering::Text MethodLowering::call_hole(size_t number, std::string_view result_type) {
  const Hole& hole = holes_[number];
  std::vector<Text> arguments;
  for (Node* word : hole.words) arguments.push_back("i64 " + (word ? word_of(word) : "poison"));
  for (Node* fraction : hole.fractions) arguments.push_back(typed(fraction));
  if (!hole.is_statepoint()) {
    arguments.insert(arguments.begin(),
                     format("i64 {}, i32 {}, ptr null, i32 {}", number, hole.size, arguments.size()));
    return temporary("call {} {} (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint({})", hole.convention,
                     result_type, fmt::join(arguments, ", "));
  }
  std::vector<Text> state;
  for (Node* slot : hole.state) {
    const bool may_move = slot->kind() == Kind::ref && hole.needs_lasting_state();
    state.push_back(may_move ? format("{} %r{}", reference_type, slot->id) : "i64 " + word_of(slot));
  }
  return temporary(
      R"(call {} {} @hole({}) "statepoint-id"="{}" "statepoint-num-patch-bytes"="{}" "deopt-lowering"="{}" ["deopt"({})])",
      hole.convention, result_type, fmt::join(arguments, ", "), number, hole.size,
      hole.needs_lasting_state() ? "live-through" : "live-in", fmt::join(state, ", "));
}

}  // namespace carafe::compiler
