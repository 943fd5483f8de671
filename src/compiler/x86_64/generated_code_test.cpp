// Compiles random graphs, runs the code, and compares it with a direct evaluation of the graph. The stubs stand in for
// the VM: at each site they read the frame state through the site table, and "move" every object that the stack map
// names, so that a reference which it misses is stale at the next site.
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

#include "base/os.h"
#include "compiler/back_end.h"
#include "compiler/fake_vm.h"
#include "compiler/x86_64/code_emitter.h"

namespace carafe::compiler {
namespace {

using namespace x86_64;  // NOLINT(google-build-using-namespace)
using Trace = std::vector<int64_t>;

constexpr Kind kinds[] = {Kind::i32, Kind::i64, Kind::f64, Kind::ref};
constexpr int64_t bits_per_move = 16;  // A reference is an identity below this, plus this for each move.
constexpr int argument_count = 9;      // More than there are registers for.
constexpr Kind argument_kind(int index) { return index % 3 == 2 ? Kind::ref : kinds[index % 3]; }

double as_double(int64_t bits) { return std::bit_cast<double>(bits); }
int64_t bits_of(double value) { return std::bit_cast<int64_t>(std::isnan(value) ? double{NAN} : value); }
int64_t normalized(Kind kind, int64_t bits) {
  if (kind == Kind::f64) return bits_of(as_double(bits));
  return kind == Kind::i32 ? static_cast<int32_t>(bits) : bits;
}

uint64_t mix(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, uint64_t h) {
  return a + (3 * b) + (5 * c) + (7 * d) + (11 * e) + (13 * f) + (17 * g) + (19 * h);
}

class RandomGraph {
 public:
  RandomGraph(Graph& graph, unsigned seed) : graph_(graph), random_(seed), block_(graph.add_block()) {
    for (int i = 0; i < argument_count; i++) {
      variables_.push_back(add(Op::parameter, argument_kind(i), {}));
      variables_.back()->index = i;
    }
    variables_.push_back(graph.number(Kind::f64, bits_of(1.5)));
    for (int count = below(40); count > 0; count--) variables_.push_back(expression(kinds[below(4)]));
    statements(0);
    add_with_state(Op::poll, Kind::none, {}, 100);
    add(Op::return_, Kind::none, {variable(Kind::i64)});
  }

 private:
  int below(size_t bound) { return static_cast<int>(random_() % bound); }
  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  Node* add(Op op, Kind kind, std::initializer_list<Node*> inputs) {
    Node* node = graph_.make(op, kind, inputs);
    node->block = block_;
    node->condition = Condition{static_cast<uint8_t>(below(10))};
    block_->nodes.push_back(node);
    return node;
  }

  Node* add_with_state(Op op, Kind kind, std::initializer_list<Node*> inputs, int percent_live) {
    Node* node = add(op, kind, inputs);
    std::span<Node*> slots = graph_.arena.copy(variables_);
    for (Node*& slot : slots) slot = below(100) < percent_live ? slot : nullptr;
    for (std::span<Node*> part : {slots.first(4), slots.subspan(4)}) {
      node->state = graph_.arena.make<FrameState>(FrameState{
          .caller = node->state, .method = graph_.method, .bci = static_cast<uint16_t>(node->id), .slots = part});
    }
    return node;
  }

  Node* variable(Kind kind) {
    for (;;) {
      if (Node* node = variables_[below(variables_.size())]; node->kind() == kind) return node;
    }
  }

  Node* operand(Kind kind) {
    if (below(4) != 0) return variable(kind);
    if (kind == Kind::ref) return graph_.null();
    const auto number = one_of<int64_t>({0, 1, -1, 3, 9, 31, 255, 65535, 0xffffffff, INT32_MIN, INT64_MIN, 1234567});
    return graph_.number(kind, kind == Kind::f64 ? bits_of(static_cast<double>(number)) : number);
  }

  Node* expression(Kind kind) {
    const Kind compared = kinds[below(3)];
    if (kind == Kind::ref || (kind != Kind::f64 && below(10) == 0)) {
      return add(Op::select, kind, {variable(compared), operand(compared), operand(kind), operand(kind)});
    }
    if (compared != kind && below(6) == 0) return add(Op::convert, kind, {variable(compared)});
    if (below(12) == 0) return add(Op::negate, kind, {variable(kind)});
    if (kind == Kind::f64) {
      return add(one_of({Op::add, Op::subtract, Op::multiply, Op::divide}), kind, {operand(kind), operand(kind)});
    }
    switch (below(8)) {
      case 0:
        return add(one_of({Op::shift_left, Op::shift_right, Op::shift_right_unsigned, Op::rotate_left}), kind,
                   {operand(kind), operand(Kind::i32)});
      case 1: {
        Node* odd = add(Op::bit_or, kind, {variable(kind), graph_.number(kind, 1)});
        return add(one_of({Op::divide, Op::remainder}), kind, {operand(kind), odd});
      }
      case 2:
        if (kind == Kind::i64) return add(Op::multiply_high, kind, {variable(kind), operand(kind)});
        return add(Op::compare, kind, {variable(compared), operand(compared)});
      default:
        return add(one_of({Op::add, Op::add, Op::subtract, Op::multiply, Op::bit_and, Op::bit_xor}), kind,
                   {variable(kind), operand(kind)});
    }
  }

  void assign(Node* value) {
    size_t index = below(variables_.size());
    while (variables_[index]->kind() != value->kind()) index = below(variables_.size());
    variables_[index] = value;
  }

  void statements(int depth) {
    auto number = [&] { return operand(Kind::i64); };
    for (int count = below(depth == 0 ? 24 : 8); count > 0; count--) {
      const Kind kind = kinds[below(4)];
      switch (below(20) + (depth < 3 ? 0 : 4)) {
        case 0:
        case 1:
        case 2: choice(depth + 1); break;
        case 3: loop(depth + 1); break;
        case 4: add_with_state(Op::poll, Kind::none, {}, 30); break;
        case 5: assign(add_with_state(Op::call_runtime, Kind::i64, {number(), number(), number()}, 30)); break;
        case 6:
          assign(add(Op::call_leaf, Kind::i64,
                     {number(), number(), number(), number(), number(), number(), number(), number()}));
          break;
        case 7:
          add_with_state(Op::guard, Kind::none, {variable(Kind::i32), graph_.i32(9)}, 50)->condition =
              Condition::not_equal;
          break;
        case 8:
        case 9: assign(operand(kind)); break;
        default: assign(expression(kind));
      }
    }
  }

  static void connect(Block* from, Block* to) {
    from->successors.push_back(to);
    to->predecessors.push_back(from);
  }

  void start_block_after(Block* from) {
    block_ = graph_.add_block();
    block_->loop_depth = loop_depth_;
    if (from) connect(from, block_);
  }

  Node* add_phi(std::span<Node* const> inputs) {
    Node* phi = graph_.make(Op::phi, inputs[0]->kind(), inputs);
    phi->block = block_;
    block_->phis.push_back(phi);
    return phi;
  }

  int add_switch() {
    const int arms = 2 + below(4);
    std::span<SwitchCase> cases = graph_.arena.make_array<SwitchCase>(1 + below(30));
    int32_t key = -16;
    for (SwitchCase& one : cases)
      one = {.key = key += below(9) == 0 ? 200 : 1 + below(3), .successor = 0U + below(arms)};
    Node* small = add(Op::shift_right, Kind::i32, {variable(Kind::i32), graph_.i32(one_of({23, 27}))});
    add(Op::switch_, Kind::none, {small})->cases = {.first = cases.data(),
                                                    .count = static_cast<uint32_t>(cases.size())};
    return arms;
  }

  void choice(int depth) {
    const Kind kind = kinds[below(3)];
    const bool is_switch = below(4) == 0;
    if (!is_switch) add(Op::branch, Kind::none, {variable(kind), operand(kind)});
    const int arms = is_switch ? add_switch() : 2;
    Block* head = block_;
    const std::vector<Node*> before = variables_;
    std::vector<std::vector<Node*>> inputs(before.size());
    std::vector<Block*> ends;
    for (int arm = 0; arm < arms; arm++) {
      variables_ = before;
      start_block_after(head);
      block_->is_cold = below(5) == 0;
      statements(depth + arms - 2);
      add(Op::jump, Kind::none, {});
      ends.push_back(block_);
      for (size_t i = 0; i < before.size(); i++) inputs[i].push_back(variables_[i]);
    }
    start_block_after(nullptr);
    for (Block* end : ends) connect(end, block_);
    for (size_t i = 0; i < before.size(); i++) {
      if (std::count(inputs[i].begin(), inputs[i].end(), inputs[i][0]) != arms) variables_[i] = add_phi(inputs[i]);
    }
  }

  void loop(int depth) {
    add(Op::jump, Kind::none, {});
    loop_depth_++;
    start_block_after(block_);
    Block* header = block_;
    header->is_loop_header = true;
    std::map<size_t, Node*> phis;
    for (size_t i = 0; i < variables_.size(); i++) {
      if (below(3) == 0) phis[i] = variables_[i] = add_phi({{variables_[i], variables_[i]}});
    }
    Node* counter = add_phi({{graph_.i32(below(4)), nullptr}});
    if (below(2) == 0) statements(depth);
    add(Op::branch, Kind::none, {counter, graph_.i32(0)})->condition = Condition::greater;
    Block* test = block_;
    const std::vector<Node*> at_exit = variables_;
    start_block_after(test);
    statements(depth);
    counter->inputs[1] = add(Op::add, Kind::i32, {counter, graph_.i32(-1)});
    for (auto [index, phi] : phis) phi->inputs[1] = variables_[index];
    add(Op::jump, Kind::none, {});
    connect(block_, header);
    loop_depth_--;
    variables_ = at_exit;
    start_block_after(test);
  }

  Graph& graph_;
  std::mt19937 random_;
  Block* block_;
  uint16_t loop_depth_ = 0;
  std::vector<Node*> variables_;
};

// Gives the state at each site that it passes, and then the result unless a guard fails.
class Evaluator {
 public:
  Evaluator(const Graph& graph, std::span<const int64_t> arguments)
      : values_(graph.node_count()), arguments_(arguments) {
    for (const Block* block = graph.entry(); block;) block = run(*block);
  }

  Trace trace;

 private:
  int64_t value(const Node* node) const { return node->is_constant() ? node->bits : values_[node->id]; }

  const Block* run(const Block& block) {
    for (const Node* node : block.nodes) {
      if (node->op == Op::guard && holds(*node)) continue;
      for (const FrameState* state = node->state; state; state = state->caller) {
        for (const Node* slot : state->slots) trace.push_back(slot ? value(slot) : 0);
      }
      if (node->op == Op::return_) trace.push_back(value(node->input(0)));
      if (node->op == Op::return_ || node->op == Op::guard) return nullptr;
      if (node->kind() != Kind::none) values_[node->id] = normalized(node->kind(), compute(*node));
    }
    const Block* next = block.successors[successor_of(*block.last())];
    std::vector<int64_t> inputs;
    for (const Node* phi : next->phis) inputs.push_back(value(phi->input(next->predecessor_index(&block))));
    for (size_t i = 0; i < inputs.size(); i++) values_[next->phis[i]->id] = inputs[i];
    return next;
  }

  size_t successor_of(const Node& node) const {
    if (node.op != Op::switch_) return node.op == Op::branch && !holds(node) ? 1 : 0;
    for (const SwitchCase& one : node.cases) {
      if (one.key == value(node.input(0))) return one.successor;
    }
    return 0;
  }

  bool holds(const Node& node) const {
    const int64_t a = value(node.input(0));
    const int64_t b = value(node.input(1));
    const bool is_unsigned = node.condition >= Condition::below;
    std::partial_ordering order = is_unsigned ? static_cast<uint64_t>(a) <=> static_cast<uint64_t>(b) : a <=> b;
    if (node.input(0)->kind() == Kind::f64) order = as_double(a) <=> as_double(b);
    if (order == std::partial_ordering::unordered) return is_unsigned || node.condition == Condition::not_equal;
    const bool outcomes[] = {order == 0, order != 0, order < 0, order >= 0, order > 0, order <= 0};
    return outcomes[static_cast<int>(node.condition) - (is_unsigned ? 4 : 0)];
  }

  static int64_t convert(Kind to, Kind from, int64_t bits) {
    if (to == Kind::f64) return bits_of(static_cast<double>(bits));
    if (from != Kind::f64) return bits;
    const int64_t most = to == Kind::i32 ? INT32_MAX : INT64_MAX;
    if (std::isnan(as_double(bits))) return 0;
    if (std::abs(as_double(bits)) >= static_cast<double>(most) + 1) return bits < 0 ? ~most : most;
    return static_cast<int64_t>(as_double(bits));
  }

  static double compute_float(Op op, double a, double b) {
    if (op == Op::add || op == Op::subtract) return op == Op::add ? a + b : a - b;
    return op == Op::negate ? -a : (op == Op::multiply ? a * b : a / b);
  }

  int64_t compute(const Node& node) const {
    int64_t in[8] = {};
    for (size_t i = 0; i < node.inputs.size(); i++) in[i] = value(node.input(i));
    if (node.op == Op::convert) return convert(node.kind(), node.input(0)->kind(), in[0]);
    if (node.kind() == Kind::f64) return bits_of(compute_float(node.op, as_double(in[0]), as_double(in[1])));
    const bool is_wide = node.kind() == Kind::i64;
    const uint64_t a = is_wide ? in[0] : static_cast<uint32_t>(in[0]);
    const uint64_t b = in[1];
    const int count = static_cast<int>(b % (is_wide ? 64 : 32));
    switch (node.op) {
      case Op::parameter: return arguments_[node.index];
      case Op::add: return a + b;
      case Op::subtract: return a - b;
      case Op::multiply: return a * b;
      case Op::negate: return -a;
      case Op::divide: return in[1] == -1 ? -a : in[0] / in[1];
      case Op::remainder: return in[1] == -1 ? 0 : in[0] % in[1];
      case Op::multiply_high: return static_cast<int64_t>((__int128_t{in[0]} * in[1]) >> 64);
      case Op::bit_and: return a & b;
      case Op::bit_or: return a | b;
      case Op::bit_xor: return a ^ b;
      case Op::shift_left: return a << count;
      case Op::shift_right: return in[0] >> count;
      case Op::shift_right_unsigned: return a >> count;
      case Op::rotate_left: return is_wide ? std::rotl(a, count) : std::rotl(static_cast<uint32_t>(a), count);
      case Op::compare: return holds(node) ? 1 : 0;
      case Op::select: return holds(node) ? in[2] : in[3];
      default: return mix(in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7]);
    }
  }

  std::vector<int64_t> values_;
  std::span<const int64_t> arguments_;
};

class Runner {
 public:
  Runner(const Graph& graph, const CompiledCode& code) : graph_(graph), sites_(code.sites.table()) {
    static auto* const memory = reinterpret_cast<uint8_t*>(os::reserve(mib, os::Access::read_write_execute));
    code_ = memory;
    std::copy(code.bytes.begin(), code.bytes.end(), code_);
    MacroAssembler stubs{{code_ + code.bytes.size(), code_ + mib}};
    for (const Relocation& relocation : code.relocations) {
      uint8_t* field = code_ + relocation.offset;
      store_unaligned<int32_t>(field, load_unaligned<int32_t>(field) + (stubs.here() - (field + 4)));
      const bool is_stub = relocation.kind == Relocation::Kind::stub_code;
      is_stub ? assemble_stub(stubs, static_cast<Stub>(code.links[relocation.link].subject))
              : stubs.data(qword, reinterpret_cast<int64_t>(&mix));
    }
    entry_ = stubs.here();
    assemble_entry(stubs);
  }

  Trace run(std::span<const int64_t> arguments) {
    ThreadContext thread;
    thread.poll_limit = ThreadContext::poll_requested;
    trace_.clear();
    moves_ = 0;
    has_trapped_ = false;
    const int64_t result = reinterpret_cast<int64_t (*)(ThreadContext*, const int64_t*)>(const_cast<uint8_t*>(entry_))(
        &thread, arguments.data());
    if (!has_trapped_) trace_.push_back(result);
    return trace_;
  }

 private:
  void assemble_entry(MacroAssembler& code) const {
    code.enter();
    for (Register kept : {rbx, r12, r13, r14, r15, r15}) code.push(kept);
    code.sub(qword, rsp, 32);
    code.mov(qword, thread_register, rdi);
    code.mov(qword, r11, rsi);
    ArgumentPlacer placer;
    for (int i = 0; i < argument_count; i++) {
      const ArgumentPlace place = placer.next(BasicType::long_);
      const bool is_on_stack = place.kind == ArgumentPlace::Kind::stack;
      code.mov(x86_64::size_of(argument_kind(i)), is_on_stack ? rax : place.general(), Address{r11, 8 * i});
      if (is_on_stack) code.mov(qword, Address{rsp, 8 * place.number}, rax);
    }
    code.call(code_);
    code.add(qword, rsp, 32);
    for (Register kept : {r15, r15, r14, r13, r12, rbx}) code.pop(kept);
    code.leave();
    code.ret();
  }

  void assemble_stub(MacroAssembler& code, Stub stub) {
    if (stub == Stub::method_entry_check) {
      MacroAssembler after_check;
      after_check.enter();
      return code.jmp(std::search(code_, code_ + mib, after_check.code().begin(), after_check.code().end()));
    }
    auto for_each_register = [&](auto visit) {
      for (int i = 0; i < 16; i++) {
        if (Register{static_cast<uint8_t>(i)} != rsp) visit(static_cast<Register>(i), Address{rsp, 8 * i});
      }
    };
    code.enter();
    code.sub(qword, rsp, sizeof(SavedRegisters));
    for_each_register([&](Register reg, Address place) { code.mov(qword, place, reg); });
    for (int i = 0; i < 16; i++) code.fmov(qword, Address{rsp, 128 + (8 * i)}, static_cast<Xmm>(i));
    code.mov(rdi, this);
    code.mov(qword, rsi, rbp);
    code.mov(qword, rdx, rsp);
    code.mov(rax, reinterpret_cast<const void*>(&at_site));
    code.call(rax);
    for_each_register([&](Register reg, Address place) { code.mov(qword, reg, place); });
    for (int i = 0; i < 16; i++) code.fmov(qword, static_cast<Xmm>(i), Address{rsp, 128 + (8 * i)});
    code.leave();
    if (stub == Stub::deoptimize) code.leave();
    code.ret();
  }

  static void at_site(Runner& self, const FrameRecord& stub_frame, SavedRegisters& registers) {
    auto* frame = reinterpret_cast<uint64_t*>(stub_frame.caller);
    const SiteTable::Entry* entry = self.sites_.find(stub_frame.return_address - self.code_);
    CHECK(entry != nullptr);
    const Site site = self.sites_.site(*entry);
    if (site.kind == SiteKind::call) destroy_registers(registers);
    if (site.kind == SiteKind::trap) {
      self.has_trapped_ = true;
    } else {
      self.move_objects(*entry, frame, registers);
    }
    self.read_state(site.scope, frame, registers);
  }

  static void destroy_registers(SavedRegisters& registers) {
    auto argument = [&](int index) { return registers.general[static_cast<int>(argument_registers[index])]; };
    const uint64_t result = mix(argument(0), argument(1), argument(2), 0, 0, 0, 0, 0);
    for (int i = 0; i < 16; i++) {
      if ((allocatable_registers[0] & set_of(i)) != 0) registers.general[i] = 0xbad;
      registers.floating[i] = 0xbad;
    }
    registers.general[static_cast<int>(result_register)] = result;
  }

  void move_objects(const SiteTable::Entry& entry, uint64_t* frame, SavedRegisters& registers) {
    auto move = [&](uint64_t& root) {
      if (root == 0) return;
      EXPECT_EQ(root / bits_per_move, moves_) << "a root is stale, or is named twice";
      root += bits_per_move;
    };
    sites_.for_each_stack_root(entry, [&](int32_t slot) { move(frame[slot]); });
    for (int i = 0; i < 16; i++) {
      if ((sites_.site(entry).register_roots & set_of(i)) != 0) move(registers.general[i]);
    }
    moves_++;
  }

  // The graph's generator has put the node's id in place of a bci.
  const Node& node_with_id(uint32_t id) const {
    for (const Block* block : graph_.blocks) {
      for (const Node* node : block->nodes) {
        if (node->id == id) return *node;
      }
    }
    UNREACHABLE();
  }

  void read_state(uint32_t scope, const uint64_t* frame, const SavedRegisters& registers) {
    const auto words = std::bit_cast<std::array<int64_t, register_count>>(registers);
    for (const FrameState* state = node_with_id(sites_.scope(scope).bci).state; state; state = state->caller) {
      auto slot = state->slots.begin();
      sites_.for_each_value(scope, [&](ValueSource source) {
        const Kind kind = *slot ? (*slot)->kind() : Kind::none;
        ++slot;
        int64_t bits = source.number;
        if (source.kind == ValueSource::Kind::register_) bits = words[source.number];
        if (source.kind == ValueSource::Kind::stack) bits = static_cast<int64_t>(frame[source.number]);
        if (kind == Kind::i32 && source.kind != ValueSource::Kind::constant) EXPECT_EQ(bits >> 32, 0);
        if (kind == Kind::ref && bits != 0) bits -= static_cast<int64_t>(moves_) * bits_per_move;
        trace_.push_back(normalized(kind, bits));
      });
      scope = sites_.scope(scope).caller;
    }
  }

  const Graph& graph_;
  SiteTable sites_;
  uint8_t* code_;
  const uint8_t* entry_;
  Trace trace_;
  uint64_t moves_ = 0;
  bool has_trapped_ = false;
};

TEST(GeneratedCode, AgreesWithEvaluationOnRandomGraphs) {
  for (unsigned seed = 0; seed < 2000 && !HasFailure(); seed++) {
    Arena arena;
    FakeVm vm;
    Graph graph{arena, vm, vm.method_named("A.f(IJLA;IJLA;IJLA;)J")};
    const RandomGraph generator{graph, seed};
    CompiledCode code;
    generate_code(graph, code);
    Runner runner{graph, code};
    std::mt19937_64 random{seed};
    for (int round = 0; round < 4; round++) {
      int64_t arguments[argument_count];
      for (int i = 0; i < argument_count; i++) {
        const int64_t number = static_cast<int64_t>(random()) >> (round == 0 ? 61 : random() % 64);
        arguments[i] = argument_kind(i) == Kind::ref ? i : normalized(argument_kind(i), number);
      }
      ASSERT_EQ(runner.run(arguments), Evaluator(graph, arguments).trace) << "seed " << seed << ", round " << round;
    }
  }
}

}  // namespace
}  // namespace carafe::compiler
