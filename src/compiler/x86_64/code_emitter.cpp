#include "compiler/x86_64/code_emitter.h"

#include "base/flags.h"
#include "compiler/ir/explainer.h"

namespace carafe::x86_64 {
namespace {

constexpr int32_t word_size = 8;
constexpr uint32_t loop_alignment = 32;

bool is_xmm(Place place) { return place >= first_xmm_place; }
Register general(Place place) { return static_cast<Register>(place); }
Xmm floating(Place place) { return static_cast<Xmm>(place - first_xmm_place); }

bool is_number_or_null(const Node& node) { return node.is_number() || node.is_null(); }

// As a register or a slot holds it.
int64_t word_of(const Node& node) {
  if (node.is_null()) return 0;
  return node.kind() == Kind::i32 ? static_cast<uint32_t>(node.bits) : node.bits;
}

}  // namespace

CodeEmitter::CodeEmitter(MachineFunction& function, const FrameNeeds& needs, CompiledCode& code)
    : code_(code),
      records_(function, code),
      function_(function),
      needs_(needs),
      frame_words_(
          align_up(static_cast<int32_t>(function.slot_count) + needs.outgoing_words, stack_alignment / word_size)),
      has_frame_(needs.has_frame || frame_words_ > 0 || flags.preserve_frame_pointer),
      block_labels_(function.arena.make_array<Label>(function.blocks.size())),
      link_labels_(function.arena),
      constants_(function.arena),
      deferred_(function.arena),
      sites_(function.arena),
      transfers_(function.arena) {
  if (function.graph.has_vectors) avoid_sse();
}

Label& CodeEmitter::link_label(uint32_t link) {
  if (link >= link_labels_.size()) link_labels_.resize(link + 16);
  if (!link_labels_[link]) link_labels_[link] = &new_label();
  return *link_labels_[link];
}

Address CodeEmitter::constant(int64_t bits) {
  // Looking only so far back keeps a method with thousands of constants linear.
  constexpr size_t searched = 32;
  for (const PooledConstant& pooled : std::span{constants_}.last(std::min(searched, constants_.size()))) {
    if (pooled.bits == bits) return Address{*pooled.label};
  }
  constants_.push_back({.bits = bits, .label = &new_label()});
  return Address{*constants_.back().label};
}

Address CodeEmitter::address_of(const Storage& storage) {
  const Node* node = storage.constant;
  if (!node) return Address{rbp, storage.slot * word_size};
  if (is_number_or_null(*node)) return constant(word_of(*node));
  return node->op == Op::object ? link(node->object) : link(node->class_id);
}

void CodeEmitter::load_constant(Place to, const Node& node) {
  const bool is_zero = is_number_or_null(node) && word_of(node) == 0;
  if (is_xmm(to)) {
    return is_zero ? xorps(floating(to), floating(to)) : fmov(qword, floating(to), constant(node.bits));
  }
  if (is_zero) return xor_(dword, general(to), general(to));
  if (node.is_number()) return mov(qword, general(to), word_of(node));
  mov(size_of(node.kind()), general(to), address_of({.constant = &node}));
}

void CodeEmitter::store(Address to, const Transfer& transfer) {
  const Storage& from = transfer.from;
  if (from.is_register()) {
    return is_xmm(from.place) ? fmov(qword, to, floating(from.place)) : mov(qword, to, general(from.place));
  }
  if (from.constant && is_number_or_null(*from.constant) && fits<int32_t>(word_of(*from.constant))) {
    return mov(qword, to, word_of(*from.constant));
  }
  push(address_of(from));
  pop(to);
}

void CodeEmitter::move_vector(const Storage& to, const Storage& from) {
  using compiler::vector_size;
  if (to.is_register()) {
    return vector(Vector::vmovups, vector_size, floating(to.place),
                  from.is_register() ? XmmOperand{floating(from.place)} : address_of(from));
  }
  if (from.is_register()) return vector(Vector::store_vmovups, vector_size, floating(from.place), address_of(to));
  // The scratch register may be holding a part of a parallel move.
  for (int32_t offset = 0; offset < vector_size; offset += word_size) {
    push(address_of(from) + offset);
    pop(address_of(to) + offset);
  }
}

void CodeEmitter::move(const Transfer& transfer) {
  const auto& [to, from, kind] = transfer;
  if (to == from) return;
  if (kind == Kind::vector) return move_vector(to, from);
  if (!to.is_register()) return store(address_of(to), transfer);
  if (from.constant) return load_constant(to.place, *from.constant);
  if (!from.is_register()) {
    if (is_xmm(to.place)) return fmov(qword, floating(to.place), address_of(from));
    return mov(size_of(kind), general(to.place), address_of(from));
  }
  if (is_xmm(to.place)) {
    return is_xmm(from.place) ? movaps(floating(to.place), floating(from.place))
                              : fmov(qword, floating(to.place), general(from.place));
  }
  is_xmm(from.place) ? fmov(qword, general(to.place), floating(from.place))
                     : mov(size_of(kind), general(to.place), general(from.place));
}

bool CodeEmitter::exchange(const Storage& left, const Storage& right) {
  if (left.place >= first_xmm_place || right.place >= first_xmm_place) return false;
  xchg(qword, general(left.place), general(right.place));
  return true;
}

void CodeEmitter::make_transfers() {
  compiler::move_in_parallel(transfers_, {.place = place_of(scratch_xmm)}, *this);
  transfers_.clear();
}

void CodeEmitter::relocate(Relocation::Kind kind, ClassId id) {
  code_.relocations.push_back({.offset = offset() - 4, .link = records_.link(id), .kind = kind});
}

void CodeEmitter::save_vectors() {
  for (RegisterSet rest = instruction_->vector_registers; rest != 0; rest &= rest - 1) {
    const Place place = std::countr_zero(rest);
    move_vector({.slot = function_.save_slot(place)}, {.place = place});
  }
}

// No instruction that calls a stub has written a vector's register before that.
void CodeEmitter::restore_vectors() {
  for (RegisterSet rest = instruction_->vector_registers; rest != 0; rest &= rest - 1) {
    const Place place = std::countr_zero(rest);
    move_vector({.place = place}, {.slot = function_.save_slot(place)});
  }
}

void CodeEmitter::call_stub(Stub stub) {
  save_vectors();
  clear_upper_halves();
  call(stub_labels_[static_cast<int>(stub)]);
  restore_vectors();
}

void CodeEmitter::call_stub_at_site(Stub stub, SiteKind kind) {
  save_vectors();
  clear_upper_halves();
  call(stub_labels_[static_cast<int>(stub)]);
  sites_.push_back({.offset = offset(), .kind = kind, .site = instruction_->site, .target = landing_pad_});
  if (stub != Stub::deoptimize) restore_vectors();
}

void CodeEmitter::record_return() {
  sites_.push_back(
      {.offset = offset(), .kind = instruction_->site->kind, .site = instruction_->site, .target = landing_pad_});
}

void CodeEmitter::may_fault() {
  const MachineSite* site = instruction_->site;
  if (!site || (site->kind != SiteKind::fault && !site->checks_null)) return;
  // The call that the signal handler makes up would not save them.
  if (instruction_->vector_registers != 0) {
    return add_detour(out_of_line([this] { call_stub_at_site(Stub::deoptimize, SiteKind::fault); }));
  }
  sites_.push_back({.offset = offset() + 1, .kind = SiteKind::fault, .site = site});
}

void CodeEmitter::add_detour(const Label& target) {
  sites_.push_back({.offset = offset() + 1, .kind = SiteKind::fault, .site = nullptr, .target = &target});
}

Label& CodeEmitter::trap() {
  return out_of_line([this] { call_stub_at_site(Stub::deoptimize); });
}

void CodeEmitter::open_gate(uint32_t number) {
  save_vectors();
  nop(CompiledCode::patch_size);
  code_.relocations.push_back({.offset = offset() - 4, .link = number, .kind = Relocation::Kind::gate});
  record_return();
}

void CodeEmitter::leave_frame() {
  clear_upper_halves();
  if (has_frame_) frame_words_ > 0 ? leave() : pop(rbp);
}

// The check comes before the frame, so that an overflow is thrown in the caller. It also covers the interpreted frames
// that may take this one's place.
void CodeEmitter::emit_stack_check() {
  const auto extent = static_cast<int32_t>(std::max<size_t>(frame_words_ * word_size, needs_.interpreted_size));
  const bool is_large = extent > small_frame_size;
  if (!function_.graph.is_osr() && (needs_.calls_java || is_large)) {
    if (is_large) lea(qword, result_register, Address{rsp, -extent});
    cmp(qword, is_large ? result_register : rsp, THREAD_ADDRESS(poll_limit));
    jump_if(Condition::below, out_of_line([this, is_large] {
              if (!is_large) mov(qword, result_register, rsp);
              jump_to_stub(Stub::method_entry_check);
            }));
  }
}

void CodeEmitter::store_definition(const MachineOperand& definition) {
  const MachineValue& value = *definition.value;
  if (!value.is_stored_at_definition || definition.place == home) return;
  move({.to = Storage::of(value, home), .from = Storage::of(definition), .kind = value.kind});
}

void CodeEmitter::explain_instruction() const {
  compiler::Explainer* explainer = function_.graph.explainer;
  if (explainer && instruction_) explainer->note_code(offset(), instruction_->origin);
}

void CodeEmitter::emit_instruction(const MachineInstruction& instruction) {
  instruction_ = &instruction;
  if (instruction.site) records_.add_scopes(*instruction.site);
  instruction.assemble(instruction, this);
  landing_pad_ = nullptr;
}

void CodeEmitter::emit_block(const MachineBlock& block) {
  auto transfer_of = [](const compiler::Move& move) {
    return Transfer{.to = Storage::of(*move.to_value, move.to),
                    .from = Storage::of(*move.from_value, move.from),
                    .kind = move.to_value->kind};
  };
  bind(block_labels_[block.ir.id]);
  for (const MachineOperand& phi : block.phis) store_definition(phi);
  for (instruction_ = block.first; instruction_; instruction_ = instruction_->next) {
    explain_instruction();
    for (const compiler::Move& before : instruction_->moves_before) move(transfer_of(before));
    if (instruction_ == block.last && !block.exit_moves.empty()) {
      for (const compiler::Move& exit : block.exit_moves) add_transfer(transfer_of(exit));
      make_transfers();
    }
    if (instruction_->is_call && instruction_->origin == block.ir.last())
      landing_pad_ = &label_of(block.ir.successors[1]);
    emit_instruction(*instruction_);
    if (instruction_->result) store_definition(*instruction_->result);
  }
}

void CodeEmitter::emit_function() {
  emit_stack_check();
  if (has_frame_) enter();
  if (frame_words_ > 0) sub(qword, rsp, frame_words_ * word_size);
  const ArenaVector<MachineBlock*> layout = lay_out_blocks(function_);
  for (size_t i = 0; i < layout.size(); i++) {
    const MachineBlock& block = *layout[i];
    // A rotated loop is entered by a jump, so the padding before it is never run.
    const bool is_loop_top = i > 0 && block.ir.loop_depth > layout[i - 1]->ir.loop_depth;
    if (is_loop_top && !block.is_cold) align_when_shrunk(block.ir.is_loop_header ? loop_alignment / 2 : loop_alignment);
    next_label_ = i + 1 < layout.size() ? &block_labels_[layout[i + 1]->ir.id] : nullptr;
    emit_block(block);
  }
  emit_slow_paths_and_constants();
  shrink();
  finish();
}

void CodeEmitter::emit_slow_paths_and_constants() {
  // A slow path may add another.
  for (size_t i = 0; i < deferred_.size(); i++) {  // NOLINT(modernize-loop-convert)
    Deferred& deferred = *deferred_[i];
    instruction_ = deferred.instruction;
    explain_instruction();
    bind(deferred.label);
    deferred.run(deferred);
  }
  if (!constants_.empty()) align_when_shrunk(word_size);
  for (const PooledConstant& pooled : constants_) {
    bind(*pooled.label);
    data(qword, pooled.bits);
  }
}

void CodeEmitter::finish() {
  code_.bytes.assign(code().begin(), code().end());
  code_.frame_size = frame_words_ * word_size;
  if (function_.graph.explainer) function_.graph.explainer->end_code([&](uint32_t at) { return shrunk_offset(at); });

  for (const auto& [site_offset, kind, site, target] : sites_) {
    if (!site) {
      records_.add_detour(shrunk_offset(site_offset), shrunk_offset(target->offset()));
      continue;
    }
    records_.add_site(shrunk_offset(site_offset), kind, *site, target ? shrunk_offset(target->offset()) : 0);
    const size_t patch_end = shrunk_offset(site_offset) + CompiledCode::patch_size;
    if (site->is_safepoint() && code_.bytes.size() < patch_end) code_.bytes.resize(patch_end);
  }
  for (Relocation& relocation : code_.relocations) relocation.offset = shrunk_offset(relocation.offset);
  auto relocate_uses = [&](const Label& label, uint32_t link, Relocation::Kind kind) {
    for_each_use(label,
                 [&](uint32_t field) { code_.relocations.push_back({.offset = field, .link = link, .kind = kind}); });
  };
  for (uint32_t link = 0; link < link_labels_.size(); link++) {
    if (link_labels_[link]) relocate_uses(*link_labels_[link], link, Relocation::Kind::link_word);
  }
  for (int stub = 0; stub < stub_count; stub++) {
    if (!stub_labels_[stub].is_used()) continue;
    relocate_uses(stub_labels_[stub], records_.link(Link::Kind::stub, stub), Relocation::Kind::stub_code);
  }
}

}  // namespace carafe::x86_64
