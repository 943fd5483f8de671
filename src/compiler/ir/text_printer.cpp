#include "compiler/ir/text.h"

namespace carafe::compiler {
namespace {

class Printer {
 public:
  Printer(const Graph& graph, Detail detail) : graph_(graph), detail_(detail), numbers_(graph.node_count(), -1) {}

  std::string run() {
    int next = 0;
    for (const Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) numbers_[phi->id] = next++;
      for (const Node* node : block->nodes) {
        if (node->kind() != Kind::none) numbers_[node->id] = next++;
      }
    }
    for (const Block* block : graph_.blocks) print_block(*block);
    return std::move(text_);
  }

 private:
  void print_block(const Block& block) {
    text_ += format("b{}:", block.id);
    if (block.predecessors.size() > 1) print_blocks(" from", block.predecessors);
    if (detail_ == Detail::all && block.loop_depth > 0) text_ += format("  ; loop depth {}", block.loop_depth);
    if (detail_ == Detail::all && block.is_cold) text_ += "  ; cold";
    for (const Node* phi : block.phis) print_node(*phi);
    for (const Node* node : block.nodes) print_node(*node);
    if (!block.successors.empty()) print_blocks(" to", block.successors);
    text_ += '\n';
  }

  void print_blocks(std::string_view word, const ArenaVector<Block*>& blocks) {
    text_ += word;
    for (const Block* block : blocks) text_ += format(" b{}", block->id);
  }

  void print_node(const Node& node) {
    text_ += "\n  ";
    if (node.kind() != Kind::none) text_ += format("%{} {} = ", numbers_[node.id], type_text(node.type));
    text_ += facts_of(node.op).name;
    if (node.has(effect::conditional)) text_ += format(" {}", name_of(node.condition));
    print_payload(node);
    for (const Node* input : node.inputs) print_value(input);
    if (node.state && !node.has(effect::safepoint)) text_ += format(" else {}", name_of(node.reason));
    if (node.deoptimizes_on_throw) text_ += " deoptimizes_on_throw";
    for (const FrameState* state = node.state; state; state = state->caller) print_state(*state);
  }

  std::string type_text(const Type& type) const {
    std::string text(kind_names[static_cast<int>(type.kind)]);
    if (detail_ == Detail::structure) return text;
    if (type.low != INT32_MIN || type.high != INT32_MAX) text += format(":{}..{}", type.low, type.high);
    if (type.is_non_null) text += '!';
    if (type.bound != ClassId::none) text += format("{}{}", type.is_exact ? '=' : ':', class_name(type.bound));
    return text;
  }

  std::string_view class_name(ClassId type) const { return type == ClassId::none ? "_" : graph_.vm.facts(type).name; }

  void print_payload(const Node& node) {
    switch (facts_of(node.op).payload) {
      case Payload::class_id: text_ += format(" {}", class_name(node.class_id)); return;
      case Payload::index: text_ += format(" {}", node.index); return;
      case Payload::narrowed: text_ += format(" {}", facts_of(node.narrowed).name); return;
      case Payload::function: text_ += format(" {}", facts_of(node.function).name); return;
      case Payload::access: return print_access(node.access);
      case Payload::call:
        text_ += format(" {}", method_text(graph_.vm, node.call.method));
        if (node.op == Op::call_interface) text_ += format(" {}", class_name(node.call.receiver_bound));
        return;
      case Payload::probability:
        text_ += node.probability == 0 ? "" : format(" probability {}", node.probability);
        return;
      case Payload::cases:
        for (SwitchCase row : node.cases) text_ += format(" case {} {}", row.key, row.successor);
        return;
      case Payload::steps: return print_steps(*node.steps);
      case Payload::lanewise: return print_lanewise(node.lanewise);
      default: return;
    }
  }

  void print_lanewise(const Lanewise& step) {
    text_ += format(" ( {} {} {} {} {} )", vector_operation_names[static_cast<int>(step.op)], facts_of(step.type).name,
                    facts_of(step.other).name, step.bytes, step.number);
  }

  void print_steps(const VectorSteps& body) {
    text_ += format(" lanes {}{}", body.lanes, body.may_fault ? " may_fault" : "");
    auto name = [](uint8_t number) { return number == VectorStep::unused ? "_" : format("v{}", number); };
    for (const VectorStep& step : body.steps) {
      text_ += format(" ( {} {} {} {} {} {} {} {} {} )", name(step.to),
                      vector_operation_names[static_cast<int>(step.op)], facts_of(step.type).name,
                      facts_of(step.other).name, name(step.a), name(step.b), step.input, step.number, step.scale);
    }
  }

  void print_access(const Access& access) {
    text_ += format(" {} @{} +{}", facts_of(access.type).name, static_cast<uint32_t>(access.location), access.offset);
    if (access.scale != 0) text_ += format(" <<{}", access.scale);
    if (access.vector_bytes != 0) text_ += format(" bytes {}", access.vector_bytes);
#define X(flag) text_ += access.flag ? " " #flag : "";
    CARAFE_ACCESS_FLAGS(X)
#undef X
  }

  void print_value(const Node* value) { text_ += ' ' + (value ? value_text(*value) : "_"); }

  std::string value_text(const Node& value) const {
    if (value.op == Op::class_pointer) return format("class:{}", class_name(value.class_id));
    if (value.op == Op::object) return value.is_null() ? "null" : format("object:{}", value.bits);
    if (!value.is_number()) return format("%{}", numbers_[value.id]);
    if (value.kind() == Kind::i32) return format("{}", value.bits);
    std::string_view kind = kind_names[static_cast<int>(value.kind())];
    if (value.kind() == Kind::i64) return format("{}:{}", kind, value.bits);
    return format("{}:{:#x}", kind, static_cast<uint64_t>(value.bits));
  }

  void print_state(const FrameState& state) {
    text_ += format(" {{ {} {} {}", method_text(graph_.vm, state.method),
                    state.resume == Resume::before ? "before" : "after", state.bci);
    if (state.lock_count > 0) text_ += format(" locks {}", state.lock_count);
    for (const Node* local : state.locals()) print_value(local);
    if (!state.stack().empty()) text_ += " |";
    for (const Node* operand : state.stack()) print_value(operand);
    if (state.lock_slot_count > 0) text_ += " holding";
    for (const Node* monitor : state.lock_slots()) print_value(monitor);
    text_ += " }";
  }

  const Graph& graph_;
  Detail detail_;
  std::vector<int> numbers_;  // By node.
  std::string text_;
};

}  // namespace

std::string to_text(const Graph& graph, Detail detail) { return Printer(graph, detail).run(); }

std::string method_text(const VmQuery& vm, MethodId method) {
  const MethodFacts& facts = vm.facts(method);
  const std::string_view holder = vm.glance_at(facts.holder).name;
  std::string text;
  text.reserve(holder.size() + 1 + facts.name.size() + facts.descriptor.size());
  text.append(holder).append(1, '.').append(facts.name).append(facts.descriptor);
  return text;
}

}  // namespace carafe::compiler
