// Assembles a MachineFunction whose values have their places. The instructions' closures do most of it; this gives
// them operands, links, labels and room out of line, and adds the frame and the moves between them.
//
//   | stack check | prologue | hot blocks | cold blocks | slow paths and traps | constants |
#pragma once

#include "compiler/backend/code_records.h"
#include "compiler/backend/parallel_move.h"
#include "machine/x86_64/macro_assembler.h"

namespace carafe::x86_64 {

using compiler::Block;
using compiler::ClassId;
using compiler::home;
using compiler::Kind;
using compiler::MachineBlock;
using compiler::MachineFunction;
using compiler::MachineInstruction;
using compiler::MachineOperand;
using compiler::MachineSite;
using compiler::MachineValue;
using compiler::Node;
using compiler::Op;
using compiler::Place;
using compiler::RegisterSet;
using compiler::Storage;
using compiler::Transfer;

inline constexpr Place first_xmm_place = 16;
constexpr Place place_of(Register reg) { return static_cast<Place>(reg); }
constexpr Place place_of(Xmm reg) { return first_xmm_place + static_cast<Place>(reg); }
constexpr Place place_of(ArgumentPlace place) {
  if (place.kind == ArgumentPlace::Kind::stack) return home;
  return place.number + (place.kind == ArgumentPlace::Kind::floating ? first_xmm_place : 0);
}
constexpr Place result_place(Kind kind) {
  return compiler::is_floating(kind) ? place_of(float_result_register) : place_of(result_register);
}

template <typename... Registers>
constexpr RegisterSet registers(Registers... all) {
  return (compiler::set_of(place_of(all)) | ...);
}

// Never allocated. Its content does not outlive an instruction.
inline constexpr Xmm scratch_xmm = xmm15;
inline constexpr compiler::RegisterClasses allocatable_registers = {
    0xffff & ~registers(rsp, rbp, thread_register, heap_base_register), 0xffff0000 & ~registers(scratch_xmm)};

constexpr Size size_of(Kind kind) {
  if (kind == Kind::ref) return operand_size(BasicType::reference);
  return compiler::takes_two_slots(kind) ? qword : dword;
}

// An instruction's own name for one of its operands, or for a number that it encodes itself.
struct Use {
  MachineOperand* operand = nullptr;
  int32_t immediate = 0;

  bool is_immediate() const { return operand == nullptr; }
  bool is_register() const { return operand && operand->place != home; }
  bool is_with(Use other) const {
    return is_register() && other.is_register() && operand->place == other.operand->place;
  }
  Register reg() const { return static_cast<Register>(operand->place); }
  Xmm xmm() const { return static_cast<Xmm>(operand->place - first_xmm_place); }
};

// What selection has learnt about the frame.
struct FrameNeeds {
  bool has_frame = false;
  bool calls_java = false;
  int outgoing_words = 0;
  size_t interpreted_size = 0;  // An upper bound on the frames that deoptimisation may make.
};

class CodeEmitter : public MacroAssembler {
 public:
  CodeEmitter(MachineFunction& function, const FrameNeeds& needs, CompiledCode& code);

  void emit_function();

  // Operands. A constant that is not in a register is read from memory.
  Operand operand(Use use) { return use.is_register() ? Operand{use.reg()} : address_of(Storage::of(*use.operand)); }
  XmmOperand xmm_operand(Use use) {
    return use.is_register() ? XmmOperand{use.xmm()} : address_of(Storage::of(*use.operand));
  }
  Address constant(int64_t bits);
  Storage outgoing_argument(int index) const { return {.slot = index - frame_words_}; }

  // These may change the flags. An int or a reference is zero-extended in registers and slots alike.
  void move(const Transfer& transfer);
  void move(Place to, Use from) { move({{.place = to}, Storage::of(*from.operand), from.operand->value->kind}); }
  void move(Register to, Use from) { move(place_of(to), from); }
  void move(Use to, Use from) { move(to.operand->place, from); }
  void move(Use to, Place from) { move({Storage::of(*to.operand), {.place = from}, to.operand->value->kind}); }
  bool exchange(const Storage& left, const Storage& right);
  // Makes the transfers that have been added, all at once.
  void add_transfer(const Transfer& transfer) { transfers_.push_back(transfer); }
  void make_transfers();

  // Links.
  template <typename... Subject>
  Address link(Subject... subject) {
    return Address{link_label(records_.link(subject...))};
  }
  Address inline_cache(const compiler::CallTarget& target) {
    return Address{link_label(records_.add_inline_cache(target))};
  }
  // Both keep the vectors that are in registers. The second makes the call the instruction's site.
  void call_stub(Stub stub);
  void call_stub_at_site(Stub stub) { call_stub_at_site(stub, instruction_->site->kind); }
  void jump_to_stub(Stub stub) { jmp(stub_labels_[static_cast<int>(stub)]); }
  // Until append_llvm_loops() has placed the loop, the call has a relocation with its number.
  void call_llvm_loop(uint32_t number) {
    data(byte, 0xe8);
    data(dword, 0);
    code_.relocations.push_back({.offset = offset() - 4, .link = number, .kind = Relocation::Kind::llvm_loops});
  }
  // For the four bytes that were assembled last.
  void relocate(Relocation::Kind kind, ClassId id);

  // Sites, each for the current instruction. The first is for the call that was assembled last.
  void record_return();
  // The next machine instruction is the one that may fault, if any does.
  void may_fault();
  Label& trap();
  // If the next machine instruction faults, the code goes on at the label.
  void add_detour(const Label& target);
  // Room for the call that closes it.
  void open_gate(uint32_t number);

  // Control.
  Label& new_label() { return *function_.arena.make<Label>(); }
  Label& label_of(const Block* block) { return block_labels_[jump_target(function_, block).ir.id]; }
  bool is_next(const Label& label) const { return &label == next_label_; }
  void go_to(Label& label) {
    if (!is_next(label)) jmp(label);
  }
  void leave_frame();
  // Before any other code runs, which may use SSE. No vector is in a register.
  void clear_upper_halves() {
    if (function_.graph.has_vectors) vzeroupper();
  }

  // Assembles `steps()` later, after the blocks.
  template <typename Steps>
  Label& out_of_line(Steps steps) {
    struct Closure : Deferred {
      Steps steps;
    };
    auto run = [](Deferred& self) { static_cast<Closure&>(self).steps(); };
    auto* closure = function_.arena.make<Closure>(Deferred{.run = run, .instruction = instruction_}, steps);
    deferred_.push_back(closure);
    return closure->label;
  }

  // For a fast path that jumps to the first label when it cannot go on, and binds the second at its end.
  template <typename Steps>
  std::pair<Label&, Label&> slow_path(Steps steps) {
    Label& back = new_label();
    return {out_of_line([this, steps, &back]() mutable {
              steps();
              jmp(back);
            }),
            back};
  }

  template <typename Steps>
  void seldom(Condition condition, Steps steps) {
    auto [slow, back] = slow_path(steps);
    jump_if(condition, slow);
    bind(back);
  }

 protected:
  // The steps of emit_function() that code around LLVM's needs too.
  void emit_stack_check();
  void emit_instruction(const MachineInstruction& instruction);
  void emit_slow_paths_and_constants();
  void finish();

  CompiledCode& code_;
  compiler::CodeRecords records_;
  const Label* landing_pad_ = nullptr;  // Of the current instruction, if it is a call with an exception edge.

 private:
  struct Deferred {
    void (*run)(Deferred& self);
    const MachineInstruction* instruction;
    Label label{};
  };

  struct PlacedSite {
    uint32_t offset;
    SiteKind kind;
    const MachineSite* site;  // Null for a detour.
    const Label* target;      // Where a detour leads, or a call's landing pad.
  };

  struct PooledConstant {
    int64_t bits;
    Label* label;
  };

  Address address_of(const Storage& storage);
  Label& link_label(uint32_t link);
  void load_constant(Place to, const Node& node);
  void store(Address to, const Transfer& transfer);
  void move_vector(const Storage& to, const Storage& from);
  void save_vectors();
  void restore_vectors();
  void call_stub_at_site(Stub stub, SiteKind kind);

  void explain_instruction() const;
  void emit_block(const MachineBlock& block);
  void store_definition(const MachineOperand& definition);

  MachineFunction& function_;
  const FrameNeeds needs_;
  const int32_t frame_words_;
  const bool has_frame_;

  const MachineInstruction* instruction_ = nullptr;
  const Label* next_label_ = nullptr;
  std::span<Label> block_labels_;
  Label stub_labels_[stub_count];
  ArenaVector<Label*> link_labels_;
  ArenaVector<PooledConstant> constants_;
  ArenaVector<Deferred*> deferred_;
  ArenaVector<PlacedSite> sites_;
  ArenaVector<Transfer> transfers_;
};

}  // namespace carafe::x86_64
