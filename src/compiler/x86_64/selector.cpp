#include "compiler/x86_64/selector.h"

#include "compiler/back_end.h"
#include "machine/cpu_features.h"

namespace carafe::x86_64 {
namespace {

constexpr size_t most_extra_operands = 10;

}  // namespace

Selector::Selector(MachineFunction& function)
    : function_(function),
      graph_(function.graph),
      arena_(function.arena),

      use_counts_(arena_.make_array<uint8_t>(graph_.node_count())),
      state_values_(arena_),
      virtual_objects_(arena_),
      addresses_(arena_) {}

void Selector::count_uses() {
  auto count = [&](std::span<Node* const> used) {
    for (const Node* node : used) {
      if (node) use_counts_[node->id] = std::min(use_counts_[node->id] + 1, 2);
    }
  };
  for (const Block* block : graph_.blocks) {
    for (const Node* phi : block->phis) count(phi->inputs);
    for (const Node* node : block->nodes) count(node->inputs);
  }
  graph_.visit_states([&](const compiler::FrameState& state) { count(state.slots); });
}

bool Selector::is_only_for(const Node& node, const Node& user) const {
  return use_counts_[node.id] == 1 && std::find(user.inputs.begin(), user.inputs.end(), &node) != user.inputs.end();
}

MachineValue& Selector::make_value(const Node* node) {
  MachineValue* value = function_.values[node->id] = arena_.make<MachineValue>();
  value->kind = node->kind();
  value->is_phi = node->op == Op::phi;
  if (node->is_constant()) value->constant = node;
  return *value;
}

std::optional<int32_t> Selector::immediate_of(const Node* node) {
  if (node->is_null()) return 0;
  if (node->is_number() && is_integer(node->kind()) && fits<int32_t>(node->bits)) return node->bits;
  return std::nullopt;
}

Use Selector::add_operand(MachineValue* value, Role role, bool needs_register) {
  MachineOperand& operand = spare_operands_.front();
  spare_operands_ = spare_operands_.subspan(1);
  operand = {.value = value, .role = role, .needs_register = needs_register};
  pending_.operands = {&operand - pending_.operands.size(), &operand + 1};
  return {.operand = &operand};
}

Use Selector::any_or_immediate(const Node* node, Role role) {
  const std::optional<int32_t> immediate = immediate_of(node);
  return immediate ? Use{.immediate = *immediate} : add_operand(&value_of(node), role, false);
}

Use Selector::register_or_immediate(const Node* node) {
  const std::optional<int32_t> immediate = immediate_of(node);
  return immediate ? Use{.immediate = *immediate} : in_register(node);
}

Use Selector::result(MachineValue& value, Place natural) {
  const Use use = add_operand(&value, Role::result, true);
  pending_.result = use.operand;
  use.operand->place = natural;
  return use;
}

void Selector::add_state_values(std::span<Node* const> slots, uint32_t mark) {
  for (const Node* slot : slots) {
    if (!slot || slot->is_constant()) continue;
    MachineValue& value = value_of(slot);
    if (std::exchange(value.mark, mark) == mark) continue;
    if (!slot->is_rebuilt() || value.frame_references != 0) state_values_.push_back({.value = &value});
    if (slot->is_rebuilt()) {
      virtual_objects_.push_back(slot);
      add_state_values(slot->inputs, mark);
    }
  }
}

void Selector::add_site(const Node& node, SiteKind kind) {
  constexpr size_t words_of_interpreted_frame = 16;
  const uint32_t mark = ++function_.last_mark;
  virtual_objects_.clear();
  size_t words = 0;
  state_values_.clear();
  for (const compiler::FrameState* state = node.state; state; state = state->caller) {
    words += state->slots.size() + words_of_interpreted_frame;
    add_state_values(state->slots, mark);
  }
  if (kind < SiteKind::trap) addresses_.clear();
  needs_.has_frame = true;
  needs_.interpreted_size = std::max(needs_.interpreted_size, words * sizeof(uint64_t));
  pending_.site = arena_.make<MachineSite>(MachineSite{.node = &node,
                                                       .kind = kind,
                                                       .state = arena_.copy(state_values_),
                                                       .virtual_objects = arena_.copy(virtual_objects_)});
}

void Selector::append(MachineInstruction& instruction) {
  instruction.previous = std::exchange(block_->last, &instruction);
  (instruction.previous ? instruction.previous->next : block_->first) = &instruction;
  pending_ = {.origin = instruction.origin};
}

FrameNeeds Selector::select_all() {
  count_uses();
  select_arguments(*function_.blocks.front());
  for (MachineBlock* block : function_.blocks) select_block(*block);
  return needs_;
}

MachineInstruction* Selector::select_alone(const Node& node) {
  block_ = arena_.make<MachineBlock>(arena_, *node.block);
  addresses_.clear();
  spare_operands_ = arena_.make_array<MachineOperand>(node.inputs.size() + most_extra_operands);
  pending_.origin = &node;
  select(node);
  return block_->first;
}

void Selector::select_arguments(MachineBlock& entry) {
  if (graph_.is_osr()) {
    osr_locals_ = arena_.make<MachineValue>(MachineValue{.kind = Kind::i64});
    entry.phis = arena_.make_array<MachineOperand>(1);
    entry.phis[0] = {.value = osr_locals_, .place = place_of(argument_registers[0])};
    return;
  }
  const compiler::MethodFacts& method = graph_.vm.facts(graph_.method);
  ArenaVector<ArgumentPlace> places{arena_};
  ArgumentPlacer placer;
  if (!method.is_static()) places.push_back(placer.next(BasicType::reference));
  for (std::string_view type : Parameters{method.descriptor}) places.push_back(placer.next(basic_type_of(type[0])));

  entry.phis = arena_.make_array<MachineOperand>(places.size());
  size_t count = 0;
  for (const Node* node : entry.ir.nodes) {
    if (node->op != Op::parameter) continue;
    MachineOperand& argument = entry.phis[count++];
    argument.value = &value_of(node);
    const ArgumentPlace place = places[node->index];
    argument.place = place_of(place);
    if (argument.place != home) continue;
    argument.value->slot = static_cast<int32_t>(stack_arguments_offset / sizeof(uint64_t)) + place.number;
    needs_.has_frame = true;
  }
  entry.phis = entry.phis.first(count);
}

void Selector::select_osr_local(const Node& node) {
  const Use locals = add_operand(osr_locals_, Role::input, true);
  const Use out = result(node);
  // The state's slots are numbered as the interpreter's are.
  const auto offset = -static_cast<int32_t>(node.index * sizeof(uint64_t));
  emit([=, kind = node.kind()](CodeEmitter& code) {
    const Address local{locals.reg(), offset};
    is_floating(kind) ? code.fmov(size_of(kind), out.xmm(), local) : code.mov(size_of(kind), out.reg(), local);
  });
}

void Selector::select_block(MachineBlock& block) {
  constexpr size_t operands_at_a_time = 64;
  block_ = &block;
  addresses_.clear();
  if (!block.ir.phis.empty()) block.phis = arena_.make_array<MachineOperand>(block.ir.phis.size());
  for (size_t i = 0; i < block.ir.phis.size(); i++) block.phis[i].value = &value_of(block.ir.phis[i]);

  for (std::span<Node* const> rest = block.ir.nodes; !rest.empty(); rest = rest.subspan(select_next(rest))) {
    if (const size_t needed = rest.front()->inputs.size() + most_extra_operands; spare_operands_.size() < needed) {
      spare_operands_ = arena_.make_array<MachineOperand>(std::max(needed, operands_at_a_time));
    }
  }
  if (block.ir.last()->is_call()) select_jump(block.ir);
}

// A node is folded only into its neighbour, so nothing changes order.
size_t Selector::select_next(std::span<Node* const> nodes) {
  const Node& node = *nodes.front();
  pending_.origin = &node;
  if (node.op == Op::null_check) {
    select_null_check(node, nodes.subspan(1));
  } else if (node.op == Op::load && nodes.size() > 2 && is_update(node, *nodes[1], *nodes[2])) {
    select_update(node, *nodes[1]);
    return 3;
  } else if (((node.op == Op::load || node.op == Op::bit_and) && can_fold_into_test(node, *nodes[1])) ||
             (node.op == Op::vector_load && can_fold_into_lanewise(node, *nodes[1]))) {
    folded_ = &node;
  } else {
    select(node);
  }
  return 1;
}

void Selector::select(const Node& node) {
  const bool is_float = is_floating(node.kind());
  switch (node.op) {
    case Op::constant:
    case Op::object:
    case Op::class_pointer:
    case Op::phi:
    case Op::refine:
    case Op::checkpoint:
    case Op::vector_box:
    case Op::null_check: UNREACHABLE();
    case Op::parameter:
    case Op::virtual_object:
    case Op::compiler_fence: return;
    case Op::osr_local: return select_osr_local(node);
    case Op::caught:
    case Op::thread:
    case Op::heap_base: {
      const Register from =
          node.op == Op::caught ? result_register : (node.op == Op::thread ? thread_register : heap_base_register);
      const Use out = result(node, place_of(from));
      return emit([=](CodeEmitter& code) {
        if (!out.operand->is_last_use) code.move(out, place_of(from));
      });
    }

    case Op::add: return is_float ? select_float_binary(node) : select_add(node);
    case Op::subtract:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return is_float ? select_float_binary(node) : select_logic(node);
    case Op::multiply: return is_float ? select_float_binary(node) : select_multiply(node);
    case Op::divide:
    case Op::remainder: return is_float ? select_float_binary(node) : select_division(node);
    case Op::multiply_high: return select_multiply_high(node);
    case Op::shift_left:
    case Op::shift_right:
    case Op::shift_right_unsigned:
    case Op::rotate_left: return select_shift(node);
    case Op::negate:
    case Op::leading_zeros:
    case Op::trailing_zeros:
    case Op::bit_count:
    case Op::reverse_bytes:
    case Op::narrow:
    case Op::absolute:
    case Op::square_root:
    case Op::round_down:
    case Op::round_up:
    case Op::round_even: return is_float ? select_float_unary(node) : select_unary(node);
    case Op::minimum:
    case Op::maximum: return select_float_extreme(node);
    case Op::multiply_add: return select_multiply_add(node);
    case Op::convert: return select_convert(node);
    case Op::reinterpret: return select_reinterpret(node);
    case Op::compare: return select_compare(node);
    case Op::select: return select_select(node);

    case Op::load: return select_load(node);
    case Op::store: return select_store(node);
    case Op::compare_exchange:
    case Op::exchange:
    case Op::fetch_add: return select_atomic(node);
    case Op::copy_few: return select_copy_few(node);
    case Op::class_of: return select_class_of(node);
    case Op::fence: return emit([](CodeEmitter& code) { code.full_fence(); });
    case Op::spin_hint: return emit([](CodeEmitter& code) { code.pause(); });
    case Op::keep_alive:
      for (const Node* input : node.inputs) any(input);
      return emit([](CodeEmitter&) {});

    case Op::guard: return select_guard(node);
    case Op::spend: return select_spend(node);
    case Op::gate: return select_gate(node);
    case Op::new_instance: return select_new_instance(node);
    case Op::new_array: return select_new_array(node);
    case Op::stack_array: return select_stack_array(node);
    case Op::vector_loop: return select_vector_loop(node);
    case Op::lanewise: return select_lanewise(node);
    case Op::vector_load: return select_vector_load(node);
    case Op::vector_store: return select_vector_store(node);
    case Op::box: return select_box(node);
    case Op::monitor_enter: return select_monitor_enter(node);
    case Op::monitor_exit: return select_monitor_exit();
    case Op::poll: return select_poll(node);
    case Op::call_direct:
    case Op::call_virtual:
    case Op::call_interface:
    case Op::call_runtime:
    case Op::call_leaf: return select_call(node);
    case Op::call_llvm: return select_call_llvm(node);
    case Op::further_result: return select_further_result(node);

    case Op::jump: return select_jump(block_->ir);
    case Op::branch: return select_branch(node);
    case Op::switch_: return select_switch(node);
    case Op::return_:
    case Op::unwind:
    case Op::deoptimize:
    case Op::unreachable: return select_exit(node);
  }
}

}  // namespace carafe::x86_64

namespace carafe::compiler {

bool can_generate(Op op) {
  switch (op) {
    case Op::leading_zeros: return request_cpu_feature(CpuFeature::lzcnt);
    case Op::trailing_zeros: return request_cpu_feature(CpuFeature::bmi1);
    case Op::bit_count: return request_cpu_feature(CpuFeature::popcnt);
    case Op::multiply_add: return request_cpu_feature(CpuFeature::fma);
    case Op::copy_few: return request_cpu_feature(CpuFeature::avx512) && request_cpu_feature(CpuFeature::bmi2);
    case Op::round_down:
    case Op::round_up:
    case Op::round_even: return request_cpu_feature(CpuFeature::sse4_1);
    default: return true;
  }
}

void generate_code(Graph& graph, CompiledCode& code) {
  MachineFunction function{graph};
  const x86_64::FrameNeeds needs = x86_64::Selector{function}.select_all();
  analyze_liveness(function);
  allocate_registers(function, x86_64::allocatable_registers);
  assign_spill_slots(function);
  x86_64::CodeEmitter{function, needs, code}.emit_function();
  if (!graph.llvm_loops.empty()) x86_64::append_llvm_loops(graph, code);
}

}  // namespace carafe::compiler
