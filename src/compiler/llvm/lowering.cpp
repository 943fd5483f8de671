// Control and memory. A node's value is %vID. A block starts at bID and leaves from eID, as checks divide it.
#include "compiler/llvm/lowering.h"

#include "compiler/back_end.h"
#include "object/thread_context.h"

namespace carafe::compiler {
namespace {

constexpr float total_weight = 1 << 20;
// The numbered metadata of locations follows this.
constexpr int first_location_tag = 2;
constexpr std::string_view fixed_metadata = R"(!0 = !{!"Java"}
!1 = !{!"branch_weights", i32 1048576, i32 0}
)";
constexpr std::string_view nearly_always = "!prof !1";
// A loop's metadata must name itself.
constexpr uint32_t first_loop_tag = 1 << 20;

int weight_of(float probability) { return std::max(static_cast<int>(probability * total_weight), 1); }

std::string range_of(const Type& type) {
  if (type.kind != Kind::i32 || (type.low == INT32_MIN && type.high == INT32_MAX)) return {};
  return format(", !range !{{i32 {}, i32 {}}}", type.low, static_cast<int32_t>(int64_t{type.high} + 1));
}

int bits_of(const Access& access) { return access.is_root ? 64 : 8 * size_of(access.type); }

}  // namespace

std::string_view Lowering::type_of(Kind kind) {
  constexpr std::string_view names[] = {"void", "i32", "i64", "float", "double", "i64"};
  return names[static_cast<int>(kind)];
}

Lowering::Text Lowering::constant(Kind kind, int64_t bits) {
  if (kind == Kind::f32) return format("bitcast (i32 {} to float)", static_cast<int32_t>(bits));
  return kind == Kind::f64 ? format("0x{:016X}", static_cast<uint64_t>(bits)) : format("{}", bits);
}

Lowering::Text Lowering::value(Node* node) {
  if (node->is_number()) return constant(node->kind(), node->bits);
  if (node->is_null()) return "0";
  // A virtual thread may have changed its carrier since the node ran.
  if (node->op == Op::thread) return "%thread_address";
  if (region_.defines(*node)) return format("%v{}", node->id);
  const auto position = std::ranges::find(inputs_, node) - inputs_.begin();
  if (position == std::ssize(inputs_)) inputs_.push_back(node);
  return format("%input{}", position);
}

Lowering::Lowering(Graph& graph, const Region& region, const LoopHints& hints)
    : region_(region), hints_(hints), inputs_(region.header.phis), exits_(graph.arena), locations_(graph.arena) {
  if (region.is_restartable()) add_exit({.from = &region.header, .to = region.header.successors[0]});
  for (Block* block : region.blocks) lower_block(*block);
}

void Lowering::lower_block(Block& block) {
  line("b{}:", block.id);
  for (const Node* phi : block.phis) lower_phi(*phi);
  if (const Strip* search = search_of(&block)) count_rounds(*search);
  for (const Node* node : std::span(block.nodes).first(block.nodes.size() - 1)) lower_node(*node);
  if (const Strip* search = search_of(block.successors[0]); search && search->loop.preheader == &block) {
    prepare_search(*search);
  }
  line("  br label %e{0}\ne{0}:", block.id);
  if (block.last()->op == Op::jump) return lower_jump(block);
  block.last()->op == Op::branch ? lower_branch(block) : lower_switch(block);
}

void Lowering::lower_phi(const Node& phi) {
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

void Lowering::lower_node(const Node& node) {
  switch (node.op) {
    case Op::virtual_object:
    case Op::poll: return;
    case Op::keep_alive:
      // As inputs, they outlive each poll.
      for (Node* input : node.inputs) {
        if (!input->is_rebuilt()) value(input);
      }
      return;
    case Op::null_check: return lower_check(node, temporary("icmp ne {}, 0", typed(node.input(0))));
    case Op::guard: return lower_check(node, test(node));
    case Op::store: return store(node);
    default: return line("  %v{} = {}", node.id, node.op == Op::load ? load(node) : arithmetic(node));
  }
}

Lowering::Text Lowering::add_exit(Exit exit) {
  exits_.push_back(exit);
  return format("%exit{}", exits_.size() - 1);
}

Lowering::Text Lowering::label_of_edge(Block& from, Block& to) {
  return region_.contains(to) ? format("%b{}", to.id) : add_exit({.from = &from, .to = &to});
}

void Lowering::lower_check(const Node& node, const Text& holds) {
  line("  br i1 {}, label %passed{}, label {}, {}", holds, node.id, add_exit({.check = &node}), nearly_always);
  line("passed{}:", node.id);
}

void Lowering::lower_jump(Block& block) {
  Block& to = *block.successors[0];
  const Text label = label_of_edge(block, to);
  if (!region_.contains(to) || to.nodes.front()->op != Op::poll) {
    const bool repeats_seldom = to.id <= block.id && std::ranges::count(hints_.last_rounds, &to) != 0;
    return line("  br label {}{}", label, repeats_seldom ? format(", !llvm.loop !{}", first_loop_tag + to.id) : "");
  }
  const Text place = temporary("getelementptr i8, ptr %thread, i64 {}", offsetof(ThreadContext, poll_limit));
  const Text limit = temporary("load volatile i64, ptr {}", place);
  const Text is_calm = temporary("icmp ne i64 {}, {}", limit, static_cast<int64_t>(ThreadContext::poll_requested));
  line("  br i1 {}, label {}, label {}, {}", is_calm, label, add_exit({.from = &block, .to = &to}), nearly_always);
}

void Lowering::lower_branch(Block& block) {
  const Node& node = *block.last();
  const Strip* search = search_of(block.loop);
  const bool ends_search = search && search->counter.test == &block;
  const Text holds = ends_search ? temporary("icmp ne i64 %next{0}, %rounds{0}", block.loop->id) : test(node);
  const Text first = label_of_edge(block, *block.successors[0]);
  const Text second = label_of_edge(block, *block.successors[1]);
  float probability = node.probability;
  if (probability == 0 && block.successors[0]->is_cold != block.successors[1]->is_cold) {
    probability = block.successors[0]->is_cold ? 1 / total_weight : 1;
  }
  const Text weights =
      format(R"(, !prof !{{!"branch_weights", i32 {}, i32 {}}})", weight_of(probability), weight_of(1 - probability));
  line("  br i1 {}, label {}, label {}{}", holds, first, second, probability == 0 ? "" : weights);
}

void Lowering::lower_switch(Block& block) {
  const Node& node = *block.last();
  std::vector<Text> labels;
  labels.reserve(block.successors.size());
  for (Block* to : block.successors) labels.push_back(label_of_edge(block, *to));
  Text weights = format("i32 {}", weight_of(block.successors[0]->switch_share));
  line("  switch {}, label {} [", typed(node.input(0)), labels[0]);
  for (const SwitchCase& row : node.cases) {
    line("    i32 {}, label {}", row.key, labels[row.successor]);
    const auto rows = std::ranges::count(node.cases, row.successor, &SwitchCase::successor);
    weights += format(", i32 {}", weight_of(block.successors[row.successor]->switch_share / static_cast<float>(rows)));
  }
  line(R"(  ], !prof !{{!"branch_weights", {}}})", weights);
}

// To LLVM each object is one of its own, which may still be the same as another. Native memory is one large array, so
// that LLVM sees how an address moves.
Lowering::Text Lowering::pointer_to(Node* base) {
  if (base->op == Op::stack_array) return temporary("inttoptr {} to ptr", typed(base));
  if (base->kind() != Kind::ref) return temporary("getelementptr i8, ptr %origin, {}", typed(base));
  const Text distance = temporary("shl {}, {}", typed(base), reference_shift);
  return temporary("inttoptr i64 {} to ptr", temporary("add i64 %heap_base, {}", distance));
}

Lowering::Text Lowering::address_of(const Node& node) {
  const Access& access = node.access;
  if (search_of(node.block->loop)) {
    return temporary("getelementptr inbounds i{}, ptr %first{}, i64 %round{}", 8 << access.scale, node.id,
                     node.block->loop->id);
  }
  Node* base = node.input(0);
  Node* index = node.input(1);
  const bool is_in_object = base->kind() == Kind::ref && index->kind() == Kind::i32 && access.offset >= 0;
  const std::string_view bounds = is_in_object ? "inbounds " : "";
  const Text first = temporary("getelementptr {}i8, ptr {}, i64 {}", bounds, pointer_to(base), access.offset);
  const Text count = index->kind() == Kind::i32 ? temporary("zext nneg {} to i64", typed(index)) : value(index);
  return temporary("getelementptr {}i{}, ptr {}, i64 {}", bounds, 8 << access.scale, first, count);
}

Lowering::Text Lowering::facts_of_access(const Access& access) {
  if (access.location == Location::any) return ", align 1";
  const auto position = std::ranges::find(locations_, access.location) - locations_.begin();
  if (position == std::ssize(locations_)) locations_.push_back(access.location);
  return format(", align 1, !tbaa !{{!{0}, !{0}, i64 0}}", first_location_tag + position);
}

Lowering::Text Lowering::load(const Node& node) {
  const Access& access = node.access;
  const Text address = address_of(node);
  const int bits = bits_of(access);
  if (is_floating(node.kind()) || bits == (node.kind() == Kind::i32 ? 32 : 64)) {
    return format("load {}, ptr {}{}{}", type_of(node.kind()), address, facts_of_access(access), range_of(node.type));
  }
  const Text narrow = temporary("load i{}, ptr {}{}", bits, address, facts_of_access(access));
  const bool is_signed = access.type == BasicType::byte || access.type == BasicType::short_;
  return format("{} i{} {} to {}", is_signed ? "sext" : "zext", bits, narrow, type_of(node.kind()));
}

void Lowering::store(const Node& node) {
  const Text address = address_of(node);
  const int bits = bits_of(node.access);
  Text stored = typed(node.input(2));
  if (bits < 32) stored = format("i{} {}", bits, temporary("trunc {} to i{}", stored, bits));
  line("  store {}, ptr {}{}", stored, address, facts_of_access(node.access));
}

Lowering::Text Lowering::word(size_t position) {
  return temporary("getelementptr i64, ptr %values, i64 {}", LlvmLoop::first_value + position);
}

void Lowering::load_inputs() {
  for (size_t position = 0; const Node* input : inputs_) {
    line("  %input{} = load {}, ptr {}, !noundef !{{}}{}", position, type_of(input->kind()), word(position),
         range_of(input->type));
    position++;
  }
}

std::string Lowering::finish(std::span<const ArenaVector<Node*>> results) {
  const LlvmTarget target = llvm_target();
  const Text blocks = std::exchange(text_, {});
  line("define {} {} {{\nstart:", target.signature, target.attributes);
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
  line("}}\n{}", fixed_metadata);
  for (size_t position = 0; position < locations_.size(); position++) {
    line(R"(!{} = !{{!"location {}", !0, i64 0}})", first_location_tag + position, position);
  }
  for (const Block* header : hints_.last_rounds) {
    line(R"(!{0} = distinct !{{!{0}, !{{!"llvm.loop.isvectorized", i32 1}}, !{{!"llvm.loop.unroll.disable"}}}})",
         first_loop_tag + header->id);
  }
  return std::move(text_);
}

}  // namespace carafe::compiler
