// Loads, stores and atomics, with their barriers, and the null checks that they make by faulting.
#include "compiler/x86_64/barrier_emitter.h"
#include "compiler/x86_64/selector.h"

namespace carafe::x86_64 {
namespace {

using compiler::Access;

bool is_reference(const Access& access) { return access.type == BasicType::reference; }
bool has_before_store(const Access& access) { return is_reference(access) && !access.skips_before_store; }
bool has_after_store(const Access& access) { return is_reference(access) && !access.skips_after_store; }
bool has_barrier(const Access& access) { return has_before_store(access) || has_after_store(access); }
Size access_size(const Access& access) { return access.is_root ? qword : operand_size(access.type); }

int32_t frame_offset_of(const Node& array) { return static_cast<int32_t>(array.inputs.back()->bits) * 8; }

// Whether it starts by reading the header of its first input.
bool tests_header(const Node& node) {
  using enum compiler::Condition;
  return (node.op == Op::guard || node.op == Op::branch) && tests_class(node.condition) &&
         (node.condition <= not_subtype || node.condition >= exact);
}

// Whether the node's first instruction touches the object, close enough to its start to fault if it is null.
bool faults_if_null(const Node& node, const Node& check) {
  if (node.inputs.empty() || node.input(0) != check.input(0)) return false;
  // An instruction has one state.
  if (tests_header(node)) return !node.state || node.state == check.state;
  if (node.op == Op::class_of) return true;
  if (node.op != Op::load && (node.op != Op::store || has_before_store(node.access))) return false;
  return !node.has_index() && !node.access.is_unsafe && node.access.offset >= 0 &&
         static_cast<size_t>(node.access.offset) < null_guard_size;
}

template <typename Write>
void with_barrier(CodeEmitter& code, const Access& access, Address slot, Use temporary, bool is_hot, Write write) {
  if (!has_barrier(access)) return write();
  BarrierEmitter barrier{code, temporary.reg(), is_hot};
  if (has_before_store(access)) heap::before_store(barrier, slot);
  write();
  if (has_after_store(access)) heap::after_store(barrier, slot);
}

}  // namespace

// Pure nodes do not rely on the check, so it may wait for an access that follows them.
void Selector::select_null_check(const Node& node, std::span<Node* const> following) {
  const auto next = std::find_if(following.begin(), following.end(), [](const Node* other) {
    return facts_of(other->op).effects & ~compiler::effect::commutes;
  });
  if (faults_if_null(**next, node)) {
    deferred_null_check_ = &node;
    return;
  }
  const Use object = in_register(node.input(0));
  add_site(node, SiteKind::fault);
  emit([=](CodeEmitter& code) {
    code.may_fault();
    code.test(dword, header_address(object.reg()), object.reg());
  });
}

void Selector::add_fault_site(const Node& node) {
  if (const Node* check = std::exchange(deferred_null_check_, nullptr)) return add_site(*check, SiteKind::fault);
  if (node.state) add_site(node, SiteKind::fault);
}

// An element's address has one part more than an instruction takes. The collector does not know of this value, so it
// never lives across a safepoint.
MachineValue& Selector::address_of(const Node* object) {
  // An older one is cheaper to work out again than to keep.
  constexpr size_t most_kept = 3;
  for (const auto& [known, address] : addresses_) {
    if (known == object) return *address;
  }
  MachineValue& address = *arena_.make<MachineValue>(MachineValue{.kind = Kind::i64});
  const Use in = in_register(object);
  const Use out = result(address);
  emit([=](CodeEmitter& code) { code.lea(qword, out.reg(), header_address(in.reg())); });
  if (addresses_.size() == most_kept) addresses_.erase(addresses_.begin());
  addresses_.emplace_back(object, &address);
  return address;
}

// May emit an instruction, so it comes before the other operands.
MemoryOperand Selector::memory_operand(const Node& node, Role role) {
  const Node* base = node.input(0);
  const Node* index = node.input(1);
  MemoryOperand memory{.shift = node.access.scale, .displacement = node.access.offset};
  if (const std::optional<int32_t> constant = immediate_of(index)) {
    const int64_t displacement = memory.displacement + (int64_t{*constant} << memory.shift);
    if (fits<int32_t>(displacement)) {
      memory = {.displacement = static_cast<int32_t>(displacement)};
      index = nullptr;
    }
  }

  if (base->op == Op::stack_array) {
    // In the frame, each reference has a word.
    const bool has_references = value_of(base).frame_references != 0;
    const int widening = has_references && !are_references_wide() ? 1 : 0;
    if (has_references) any(base);  // The collector must know of its elements up to here.
    memory.fixed_base = rbp;
    memory.shift += index ? widening : 0;
    memory.displacement = ((memory.displacement - Array::elements_offset) << widening) + frame_offset_of(*base);
  } else if (base->is_null() || base->op == Op::heap_base || base->op == Op::thread) {
    memory.fixed_base = base->op == Op::thread ? thread_register : heap_base_register;
  } else if (base->kind() != Kind::ref) {
    memory.base = add_operand(&value_of(base), role, true);
  } else if (!index) {
    memory.fixed_base = heap_base_register;
    memory.index = add_operand(&value_of(base), role, true);
    memory.shift = reference_shift;
  } else {
    memory.base = add_operand(&address_of(base), role, true);
  }
  if (index) memory.index = add_operand(&value_of(index), role, true);
  return memory;
}

void Selector::select_load(const Node& node) {
  const MemoryOperand memory = memory_operand(node, Role::input);
  const Use out = result(node);
  add_fault_site(node);
  emit([=, &access = node.access](CodeEmitter& code) {
    code.may_fault();
    if (is_floating(access.type)) return code.fmov(access_size(access), out.xmm(), memory.address());
    if (access.is_lock_entry) return code.load_locked_object(out.reg(), memory.address());
    code.load_extended(access.type, out.reg(), memory.address());
    if (!access.is_weak) return;
    BarrierEmitter barrier{code, none};
    heap::after_weak_load(barrier, out.reg());
  });
}

void Selector::select_store(const Node& node) {
  const Node* stored = node.input(2);
  const MemoryOperand memory = memory_operand(node, Role::input);
  const Use value = stored->is_number() && fits<int32_t>(stored->bits)
                        ? Use{.immediate = static_cast<int32_t>(stored->bits)}
                        : register_or_immediate(stored);
  const Use scratch = has_barrier(node.access) ? temporary() : Use{};
  add_fault_site(node);
  emit([=, &access = node.access, is_hot = graph_.is_optimizing](CodeEmitter& code) {
    const Address slot = memory.address();
    const Size size = access_size(access);
    with_barrier(code, access, slot, scratch, is_hot, [&] {
      code.may_fault();
      if (value.is_immediate()) return code.mov(size, slot, value.immediate);
      is_floating(stored->kind()) ? code.fmov(size, slot, value.xmm()) : code.mov(size, slot, value.reg());
    });
  });
}

// As in `count += step`.
bool Selector::is_update(const Node& load, const Node& operation, const Node& store) const {
  if (operation.op != Op::add || store.op != Op::store || store.input(2) != &operation) return false;
  const Access& read = load.access;
  const Access& written = store.access;
  return (read.type == BasicType::int_ || read.type == BasicType::long_) && read.type == written.type &&
         load.input(0) == store.input(0) && load.input(1) == store.input(1) && read.offset == written.offset &&
         read.scale == written.scale && !load.state && !store.state && is_only_for(load, operation) &&
         is_only_for(operation, store);
}

void Selector::select_update(const Node& load, const Node& operation) {
  const MemoryOperand memory = memory_operand(load, Role::input);
  const Use step = register_or_immediate(operation.input(operation.input(0) == &load ? 1 : 0));
  add_fault_site(load);
  emit([=, size = size_of(load.kind())](CodeEmitter& code) {
    code.may_fault();
    step.is_immediate() ? code.add(size, memory.address(), step.immediate)
                        : code.add(size, memory.address(), step.reg());
  });
}

void Selector::select_atomic(const Node& node) {
  const MemoryOperand memory = memory_operand(node, Role::late_input);
  const Use first = any(node.input(2));
  const Use replacement = node.op == Op::compare_exchange ? late_register(node.input(3)) : Use{};
  const Use scratch = has_barrier(node.access) ? temporary() : Use{};
  const Use out = result(node, place_of(rax));
  clobber(registers(rax));
  add_fault_site(node);
  emit([=, &node, is_hot = graph_.is_optimizing](CodeEmitter& code) {
    const Address slot = memory.address();
    const Size size = access_size(node.access);
    code.move(rax, first);
    with_barrier(code, node.access, slot, scratch, is_hot, [&] {
      code.may_fault();
      if (node.op == Op::exchange) return code.xchg(size, slot, rax);
      code.lock();
      node.op == Op::fetch_add ? code.xadd(size, slot, rax) : code.cmpxchg(size, slot, replacement.reg());
    });
    code.move(out, place_of(rax));
  });
}

// One load and one store, with a mask that has a bit for each element.
void Selector::select_copy_few(const Node& node) {
  MachineValue* const addresses[] = {&address_of(node.input(0)), &address_of(node.input(2))};
  const Size size = operand_size(node.narrowed);
  std::array<MemoryOperand, 2> places;
  for (size_t side = 0; side < 2; side++) {
    const Node* index = node.input((2 * side) + 1);
    places[side] = {.base = add_operand(addresses[side], Role::input, true),
                    .index = index->is_number(0) ? Use{} : in_register(index),
                    .shift = index->is_number(0) ? 0 : static_cast<int>(size),
                    .displacement = Array::elements_offset};
  }
  const Use length = in_register(node.input(4));
  const Use mask = temporary();
  emit([=](CodeEmitter& code) {
    code.mov(qword, mask.reg(), -1);
    code.bzhi(qword, mask.reg(), mask.reg(), length.reg());
    code.copy_masked(size, places[1].address(), places[0].address(), mask.reg());
  });
}

void Selector::select_class_of(const Node& node) {
  const Use object = in_register(node.input(0));
  const Use out = result(node);
  add_fault_site(node);
  emit([=](CodeEmitter& code) {
    code.may_fault();
    code.load_class(out.reg(), object.reg());
  });
}

void Selector::select_stack_array(const Node& node) {
  const int32_t start = frame_offset_of(node);
  const auto size = static_cast<int32_t>(graph_.words_on_stack(node) * 8);
  function_.slot_count = std::max<uint32_t>(function_.slot_count, -start / 8);
  if (graph_.vm.facts(node.class_id).element_type == BasicType::reference) {
    MachineValue& array = *result(node).operand->value;
    array.frame_references = node.input(0)->bits;
    array.slot = start / 8;
  }
  emit([=](CodeEmitter& code) {
    code.xorps(scratch_xmm, scratch_xmm);
    for (int32_t offset = 0; offset < size; offset += 16) code.movups(Address{rbp, start + offset}, scratch_xmm);
  });
}

}  // namespace carafe::x86_64
