#include "compiler/backend/code_records.h"

namespace carafe::compiler {

CodeRecords::CodeRecords(const MachineFunction& function, CompiledCode& code)
    : function_(function),
      arena_(function.arena),
      code_(code),
      last_scopes_(arena_),
      last_objects_(arena_),
      values_(arena_),
      roots_(arena_) {
  link(function.graph.method);
}

uint32_t CodeRecords::link(Link::Kind kind, uint32_t subject) {
  std::span<uint32_t>& known = links_[static_cast<int>(kind)];
  if (subject >= known.size()) {
    const std::span<uint32_t> larger = arena_.make_array<uint32_t>((2 * subject) + 16);
    std::copy(known.begin(), known.end(), larger.begin());
    known = larger;
  }
  if (known[subject] == 0) {
    code_.links.push_back({.kind = kind, .subject = subject});
    known[subject] = code_.links.size();
  }
  return known[subject] - 1;
}

uint32_t CodeRecords::add_inline_cache(const CallTarget& target) {
  const uint32_t first = code_.links.size();
  const bool has_bound = target.receiver_bound != ClassId::none;
  code_.links.insert(code_.links.end(), {{.kind = Link::Kind::zero, .subject = 0},
                                         {.kind = Link::Kind::method, .subject = static_cast<uint32_t>(target.method)},
                                         {.kind = has_bound ? Link::Kind::class_ : Link::Kind::zero,
                                          .subject = static_cast<uint32_t>(target.receiver_bound)}});
  return first;
}

ValueSource CodeRecords::source_of(const Node* node) {
  using enum ValueSource::Kind;
  if (!node) return {};
  if (node->is_constant()) {
    if (node->is_number()) return {.kind = constant, .number = node->bits};
    CHECK(node->op == Op::object);
    if (node->is_null()) return {.kind = constant, .number = 0};
    return {.kind = object, .number = link(node->object)};
  }
  if (node->is_rebuilt()) return {.kind = virtual_object, .number = function_.values[node->id]->list_index};
  const MachineValue& value = *function_.values[node->id];
  if (value.constant) return source_of(value.constant);  // LLVM has found out.
  // A slot that is always right stays the same from site to site, which lets them share the scope.
  const bool is_in_slot = value.place == home || value.is_stored_at_definition;
  // The record only says where the lanes lie, as for an array in the frame.
  if (value.kind == Kind::vector)
    return {.kind = constant, .number = is_in_slot ? value.slot : function_.save_slot(value.place)};
  if (is_in_slot) return {.kind = stack, .number = value.slot};
  return {.kind = register_, .number = value.place};
}

uint32_t CodeRecords::add_record(const Scope& head, std::span<Node* const> slots, ArenaVector<uint32_t>& last,
                                 size_t index) {
  values_.resize(slots.size());
  for (size_t i = 0; i < slots.size(); i++) values_[i] = source_of(slots[i]);
  if (index == last.size()) last.push_back(no_scope);
  return last[index] = code_.sites.add_scope(head, values_, last[index]);
}

uint32_t CodeRecords::add_scope(const FrameState& state, size_t& depth) {
  const uint32_t caller = state.caller ? add_scope(*state.caller, depth) : no_scope;
  const std::span<Node*> locks = state.lock_slots();
  const auto in_lock_stack = locks.empty() ? state.lock_count : std::count(locks.begin(), locks.end(), nullptr);
  return add_record({.caller = caller,
                     .method = link(state.method),
                     .bci = state.bci,
                     .lock_count = static_cast<uint32_t>(in_lock_stack),
                     .local_count = state.local_count,
                     .stack_depth = static_cast<uint32_t>(state.stack().size()),
                     .lock_slot_count = state.lock_slot_count},
                    state.slots, last_scopes_, depth++);
}

void CodeRecords::add_scopes(MachineSite& site) {
  for (const MachineOperand& operand : site.state) operand.value->place = operand.place;
  for (uint32_t index = 0; const Node* object : site.virtual_objects)
    function_.values[object->id]->list_index = index++;
  for (size_t index = 0; const Node* object : site.virtual_objects) {
    site.last_virtual_object = add_record({.caller = site.last_virtual_object,
                                           .method = link(object->class_id),
                                           .bci = static_cast<uint32_t>(object->input(0)->bits),
                                           .local_count = static_cast<uint32_t>(object->inputs.size() - 1)},
                                          object->inputs.subspan(1), last_objects_, index++);
  }
  size_t depth = 0;
  site.scope = add_scope(*site.node->state, depth);
}

// Its scope only says whose code it is.
void CodeRecords::add_detour(uint32_t offset, uint32_t target) {
  const uint32_t scope = code_.sites.add_scope({.method = link(function_.graph.method)}, {});
  code_.sites.add_site(offset,
                       {.kind = SiteKind::fault,
                        .resumes_after = true,
                        .reason = static_cast<uint8_t>(Reason::intrinsic),
                        .scope = scope,
                        .landing_pad = target},
                       {});
}

void CodeRecords::add_site(uint32_t offset, SiteKind kind, const MachineSite& site, uint32_t landing_pad) {
  const Node& node = *site.node;
  Site record{.kind = kind,
              .resumes_after = node.state->resume == Resume::after,
              .scope = site.scope,
              .virtual_objects = site.last_virtual_object,
              .landing_pad = landing_pad,
              .register_roots = site.register_roots};
  if (kind == SiteKind::call) {
    record.result = basic_type_of(node.kind());
    if (node.deoptimizes_on_throw && landing_pad == 0) record.landing_pad = Site::deoptimizes_on_throw;
  } else {
    // Only a call leaves its result where deoptimisation can find it.
    CHECK(!record.resumes_after || node.kind() == Kind::none);
    CHECK(!record.resumes_after || kind != SiteKind::fault);
    const bool is_null_check = node.op == Op::null_check || (site.checks_null && kind == SiteKind::fault);
    record.reason = static_cast<uint8_t>(is_null_check ? Reason::null_check : node.reason);
  }
  roots_.clear();
  for (const MachineOperand& root : site.roots) {
    if (root.place == home || root.value->is_stored_at_definition) roots_.push_back(root.value->slot);
    for (int word = 1; word < root.value->frame_references; word++) roots_.push_back(root.value->slot + word);
  }
  code_.sites.add_site(offset, record, roots_);
}

}  // namespace carafe::compiler
