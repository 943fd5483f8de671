// Control and memory.
#include "compiler/llvm/lowering.h"

#include "object/thread_context.h"

namespace carafe::compiler {
namespace {

constexpr float total_weight = 1 << 20;
// The numbered metadata of locations follows this.
constexpr int first_location_tag = 2;
constexpr std::string_view fixed_metadata = R"(!0 = !{!"Java"}
!1 = !{!"branch_weights", i32 1048576, i32 0}
)";

int weight_of(float probability) { return std::max(static_cast<int>(probability * total_weight), 1); }

int bits_of(const Access& access) { return access.is_root ? 64 : 8 * size_of(access.type); }

bool is_plain_access(const Node& node) {
  const Access& access = node.access;
  if (access.is_ordered || access.is_weak || access.is_lock_entry) return false;
  return access.type != BasicType::reference || (node.op == Op::load && node.input(0)->op != Op::stack_array);
}

}  // namespace

bool can_lower(const Node& node) {
  if (node.has(effect::conditional)) return !tests_class(node.condition);
  switch (node.op) {
    case Op::load:
    case Op::store: return is_plain_access(node);
    case Op::null_check:
    case Op::virtual_object:
    case Op::jump:
    case Op::switch_: return true;
    default: return node.op >= Op::thread && node.op <= Op::narrow;
  }
}

Node* make_trap(Graph& graph, const Node& check, Block& block) {
  Node* trap = graph.make(Op::deoptimize, {});
  trap->block = &block;
  trap->state = check.state;
  trap->reason = check.op == Op::null_check ? Reason::null_check : check.reason;
  return trap;
}

std::string range_of(const Type& type) {
  if (type.kind != Kind::i32 || (type.low == INT32_MIN && type.high == INT32_MAX)) return {};
  return format(", !range !{{i32 {}, i32 {}}}", type.low, static_cast<int32_t>(int64_t{type.high} + 1));
}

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
  return node->op == Op::thread ? thread() : variable(node);
}

void Lowering::lower_plain(const Node& node) {
  switch (node.op) {
    case Op::null_check: return lower_check(node, temporary("icmp ne {}, 0", typed(node.input(0))));
    case Op::guard: return lower_check(node, test(node));
    case Op::store: return store(node);
    default: return line("  %v{} = {}", node.id, node.op == Op::load ? load(node) : arithmetic(node));
  }
}

void Lowering::lower_check(const Node& node, const Text& holds) {
  line("  br i1 {}, label %passed{}, label {}, {}", holds, node.id, label_of_failure(node), nearly_always);
  line("passed{}:", node.id);
}

void Lowering::lower_poll(const Text& usual_label, const Text& polling_label) {
  const Text context = temporary("inttoptr i64 {} to ptr", thread());
  const Text place = temporary("getelementptr i8, ptr {}, i64 {}", context, offsetof(ThreadContext, poll_limit));
  const Text limit = temporary("load volatile i64, ptr {}", place);
  const Text is_calm = temporary("icmp ne i64 {}, {}", limit, static_cast<int64_t>(ThreadContext::poll_requested));
  line("  br i1 {}, label {}, label {}, {}", is_calm, usual_label, polling_label, nearly_always);
}

void Lowering::lower_branch(Block& block, const Text& holds) {
  const Node& node = *block.last();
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

// To LLVM each object is one of its own, which may still be the same as another.
Lowering::Text Lowering::pointer_to(Node* base) {
  if (base->op == Op::stack_array) return temporary("inttoptr {} to ptr", typed(base));
  if (base->kind() != Kind::ref) return native_pointer(value(base));
  const Text distance = temporary("shl {}, {}", typed(base), reference_shift);
  return temporary("inttoptr i64 {} to ptr", temporary("add i64 {}, {}", heap_base(), distance));
}

Lowering::Text Lowering::address_of(const Node& node) {
  const Access& access = node.access;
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

void Lowering::add_metadata() {
  line("{}", fixed_metadata);
  for (size_t position = 0; position < locations_.size(); position++) {
    line(R"(!{} = !{{!"location {}", !0, i64 0}})", first_location_tag + position, position);
  }
}

}  // namespace carafe::compiler
