// The text is words between spaces, with one node or label to a line. A value or block may be used before its line.

#include <charconv>

#include "base/hash_map.h"
#include "compiler/ir/text.h"

namespace carafe::compiler {
namespace {

std::string_view name_in(std::string_view name) { return name; }
template <typename Row>
std::string_view name_in(const Row& row) {
  return row.name;
}

// Takes what comes before the first separator, and that too.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  size_t end = std::min(text.find(separator), text.size());
  return std::exchange(text, text.substr(std::min(end + separator.size(), text.size()))).substr(0, end);
}

class TextParser {
 public:
  TextParser(Graph& graph, TextNames& names) : graph_(graph), names_(names) {}

  std::string run(std::string_view text) {
    while (!text.empty() && fault_.empty()) {
      std::string_view line = take_until(text, "\n");
      line_number_++;
      rest_ = take_until(line, " ;");
      if (!peek().empty()) peek().ends_with(':') ? parse_label() : parse_node();
      if (!peek().empty()) fail("the end of the line", peek());
    }
    for (const auto& [name, value] : values_) {
      if (!value->block) fail("a value that is defined", name);
    }
    for (const auto& [name, block] : blocks_) {
      if (block->nodes.empty()) fail("a block with nodes", name);
    }
    for (Block* block : graph_.blocks) {
      for (Block* successor : block->successors) {
        if (successor->predecessor_index(block) == successor->predecessors.size())
          successor->predecessors.push_back(block);
      }
    }
    return fault_;
  }

 private:
  void fail(std::string_view expected, std::string_view found) {
    if (fault_.empty()) fault_ = format("line {}: expected {}, found '{}'", line_number_, expected, found);
    rest_ = {};
  }

  std::string_view peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    return rest_.substr(0, rest_.find(' '));
  }
  std::string_view take() { return peek().empty() ? "" : take_until(rest_, " "); }
  bool accept(std::string_view word) { return peek() == word && !take().empty(); }
  void expect(std::string_view word) {
    if (!accept(word)) fail(word, peek());
  }

  template <typename Table>
  int find(const Table& table, std::string_view what, std::string_view word) {
    auto row = std::find_if(std::begin(table), std::end(table), [&](const auto& row) { return name_in(row) == word; });
    if (row != std::end(table)) return static_cast<int>(row - std::begin(table));
    fail(what, word);
    return 0;
  }

  int64_t number(std::string_view word) {
    std::string_view digits = word;
    bool is_negative = take_prefix(digits, "-");
    int base = take_prefix(digits, "0x") ? 16 : 10;
    uint64_t value = 0;
    auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error != std::errc() || end != digits.end()) fail("a number", word);
    return static_cast<int64_t>(is_negative ? 0 - value : value);
  }
  int32_t small_number(std::string_view word) { return static_cast<int32_t>(number(word)); }

  float fraction(std::string_view word) {
    float value = 0;
    if (std::from_chars(word.begin(), word.end(), value).ptr != word.end()) fail("a fraction", word);
    return value;
  }

  ClassId class_named(std::string_view word) { return word == "_" ? ClassId::none : names_.class_named(word); }

  BasicType basic_type() {
    return static_cast<BasicType>(find(basic_type_facts, "a stored type", take()) +
                                  static_cast<int>(BasicType::boolean));
  }

  Block* block_named(std::string_view name) {
    Block*& block = blocks_[name];
    if (!block) block = graph_.arena.make<Block>(graph_.arena);
    return block;
  }

  Node* value_named(std::string_view name) {
    Node*& value = values_[name];
    if (!value) value = graph_.make(Op::unreachable, {});
    return value;
  }

  void parse_blocks(ArenaVector<Block*>& blocks) {
    while (!peek().empty()) blocks.push_back(block_named(take()));
  }

  void parse_label() {
    std::string_view label = take();
    graph_.blocks.push_back(block_named(take_until(label, ":")));
    graph_.blocks.back()->id = graph_.blocks.size() - 1;
    if (accept("from")) parse_blocks(graph_.blocks.back()->predecessors);
  }

  Type parse_type() {
    std::string_view word = take();
    std::string_view kind = word.substr(0, word.find_first_of(":!="));
    Type type = static_cast<Kind>(find(kind_names, "a kind", kind));
    word.remove_prefix(kind.size());
    type.is_non_null = take_prefix(word, "!");
    type.is_exact = take_prefix(word, "=");
    take_prefix(word, ":");
    if (word.empty()) return type;
    if (type.kind == Kind::ref) return Type::instance(class_named(word), type.is_non_null, type.is_exact);
    int32_t low = small_number(take_until(word, ".."));
    return Type::range(low, small_number(word));
  }

  Node* parse_value() {
    std::string_view word = take();
    if (word == "_") return nullptr;
    if (word == "null") return graph_.null();
    if (word.starts_with('%')) return value_named(word);
    if (take_prefix(word, "class:")) return graph_.class_pointer(class_named(word));
    if (take_prefix(word, "object:")) return graph_.object(static_cast<ObjectId>(number(word)));
    if (word.find(':') == std::string_view::npos) return graph_.i32(small_number(word));
    auto kind = static_cast<Kind>(find(kind_names, "a kind", take_until(word, ":")));
    return graph_.number(kind, number(word));
  }

  void parse_values(ArenaVector<Node*>& values) {
    constexpr std::string_view endings[] = {"", "to", "else", "deoptimizes_on_throw", "{", "|", "holding", "}"};
    while (std::ranges::count(endings, peek()) == 0) values.push_back(parse_value());
  }

  void parse_access(Access& access) {
    access.type = basic_type();
    peek();
    if (take_prefix(rest_, "@")) access.location = static_cast<Location>(number(take()));
    if (take_prefix(rest_, "+")) access.offset = small_number(take());
    if (take_prefix(rest_, "<<")) access.scale = number(take());
    if (accept("bytes")) access.vector_bytes = number(take());
#define X(flag) access.flag = accept(#flag);
    CARAFE_ACCESS_FLAGS(X)
#undef X
  }

  SwitchCases parse_cases() {
    ArenaVector<SwitchCase> cases(graph_.arena);
    while (accept("case")) cases.push_back({small_number(take()), static_cast<uint32_t>(number(take()))});
    return {graph_.arena.copy(cases).data(), static_cast<uint32_t>(cases.size())};
  }

  uint8_t vector_register() { return accept("_") ? VectorStep::unused : number(take_after("v")); }
  std::string_view take_after(std::string_view prefix) {
    peek();
    if (!take_prefix(rest_, prefix)) fail(prefix, peek());
    return take();
  }

  VectorOp vector_operation() {
    return static_cast<VectorOp>(find(vector_operation_names, "a vector operation", take()));
  }

  Lanewise parse_lanewise() {
    expect("(");
    const Lanewise step{.op = vector_operation(),
                        .type = basic_type(),
                        .other = basic_type(),
                        .bytes = static_cast<uint8_t>(number(take())),
                        .number = small_number(take())};
    expect(")");
    return step;
  }

  const VectorSteps* parse_steps() {
    expect("lanes");
    const int lanes = small_number(take());
    const bool may_fault = accept("may_fault");
    ArenaVector<VectorStep> steps(graph_.arena);
    while (accept("(")) {
      const uint8_t to = vector_register();
      steps.push_back({.op = vector_operation(),
                       .type = basic_type(),
                       .other = basic_type(),
                       .to = to,
                       .a = vector_register(),
                       .b = vector_register(),
                       .input = static_cast<uint8_t>(number(take())),
                       .number = small_number(take()),
                       .scale = static_cast<uint8_t>(number(take()))});
      expect(")");
    }
    return graph_.arena.make<VectorSteps>(lanes, graph_.arena.copy(steps), may_fault);
  }

  void parse_payload(Node& node) {
    switch (facts_of(node.op).payload) {
      case Payload::class_id: node.class_id = class_named(take()); return;
      case Payload::index: node.index = number(take()); return;
      case Payload::narrowed: node.narrowed = basic_type(); return;
      case Payload::function: node.function = static_cast<Function>(find(function_facts, "a function", take())); return;
      case Payload::access: return parse_access(node.access);
      case Payload::probability: node.probability = accept("probability") ? fraction(take()) : 0; return;
      case Payload::cases: node.cases = parse_cases(); return;
      case Payload::steps: node.steps = parse_steps(); return;
      case Payload::lanewise: node.lanewise = parse_lanewise(); return;
      case Payload::call:
        node.call.method = names_.method_named(take());
        if (node.op == Op::call_interface) node.call.receiver_bound = class_named(take());
        return;
      default: return;
    }
  }

  FrameState* parse_state() {
    if (!accept("{")) return nullptr;
    FrameState& state = *graph_.arena.make<FrameState>();
    state.method = names_.method_named(take());
    state.resume = accept("after") ? Resume::after : Resume::before;
    if (state.resume == Resume::before) expect("before");
    state.bci = number(take());
    if (accept("locks")) state.lock_count = number(take());
    ArenaVector<Node*> slots(graph_.arena);
    parse_values(slots);
    state.local_count = slots.size();
    if (accept("|")) parse_values(slots);
    if (accept("holding")) {
      state.lock_slot_count = state.lock_count;
      parse_values(slots);
    }
    state.slots = graph_.arena.copy(slots);
    expect("}");
    state.caller = parse_state();
    return &state;
  }

  void parse_node() {
    if (graph_.blocks.empty()) return fail("a label", peek());
    Block& block = *graph_.blocks.back();
    bool has_value = peek().starts_with('%');
    Node& node = has_value ? *value_named(take()) : *graph_.make(Op::unreachable, {});
    if (has_value) {
      node.type = parse_type();
      expect("=");
    }
    node.op = static_cast<Op>(find(effect::operation_facts, "an operation", take()));
    if (node.has(effect::conditional))
      node.condition = static_cast<Condition>(find(condition_names, "a condition", take()));
    parse_payload(node);
    ArenaVector<Node*> inputs(graph_.arena);
    parse_values(inputs);
    if (std::ranges::count(inputs, nullptr) != 0) fail("a value", "_");
    node.inputs = graph_.arena.copy(inputs);
    if (accept("else")) node.reason = static_cast<Reason>(find(reason_names, "a reason", take()));
    node.deoptimizes_on_throw = accept("deoptimizes_on_throw");
    node.state = parse_state();
    if (accept("to")) parse_blocks(block.successors);
    node.block = &block;
    (node.op == Op::phi ? block.phis : block.nodes).push_back(&node);
  }

  Graph& graph_;
  TextNames& names_;
  HashMap<std::string_view, Node*> values_;
  HashMap<std::string_view, Block*> blocks_;
  std::string_view rest_;  // Of the line.
  int line_number_ = 0;
  std::string fault_;
};

}  // namespace

std::string parse_text(std::string_view text, Graph& graph, TextNames& names) {
  return TextParser(graph, names).run(text);
}

}  // namespace carafe::compiler
