#include "execution/interpreter/quick_code.h"

#include <vector>

#include "base/flags.h"
#include "execution/interpreter/superinstructions.h"
#include "runtime/loader.h"

namespace carafe {
namespace {

using enum Bytecode;

bool is_wide_increment(Instruction instruction) {
  return instruction.code() == iinc && !fits<int8_t>(instruction.increment());
}

template <typename Fact>
constexpr auto table_by_bytecode(Fact fact) {
  std::array<uint8_t, bytecode_count> table{};
  for (int code = 0; code < bytecode_count; code++) table[code] = fact(Bytecode(code));
  return table;
}

constexpr auto plain_lengths = table_by_bytecode(quick_length);
constexpr auto plain_opcodes = table_by_bytecode([](Bytecode code) { return opcode_of(code); });

uint32_t length_of(Instruction instruction) {
  Bytecode code = instruction.code();
  uint32_t length = plain_lengths[static_cast<int>(code)];
  if (code == tableswitch || code == lookupswitch)
    return length + (instruction.case_count() * (code == tableswitch ? 4 : 8));
  return is_wide_increment(instruction) ? length + 4 : length;
}

// For the instructions at which frames mostly stand.
constexpr auto holds_bci = [] {
  std::array<bool, opcode_count> table{};
  for (int code = static_cast<int>(invokevirtual); code <= static_cast<int>(multianewarray); code++) {
    table[code] = has_own_opcode(Bytecode(code));
  }
  for (Quick quick : {Quick::unresolved, Quick::unresolved_test, Quick::guarded, Quick::guarded_call,
                      Quick::unusual_field, Quick::invoke_checked, Quick::invoke_handle}) {
    table[opcode_of(quick)] = true;
  }
  return table;
}();

class Translator {
 public:
  explicit Translator(Method& method)
      : method_(method), code_(method.has_code() ? method.code().instructions() : Bytes{}), offsets_(code_.size()) {}

  MethodState& translate() {
    uint32_t size = 0;
    bool may_lock = method_.is_synchronized();
    for (uint32_t bci = 0; bci < code_.size();) {
      Instruction instruction{code_, bci};
      offsets_[bci] = size;
      size += length_of(instruction);
      may_lock |= instruction.code() == monitorenter || instruction.code() == monitorexit;
      bci = instruction.next_bci();
    }
    state_ = new (method_.holder->loader->allocate(sizeof(MethodState) + size)) MethodState{
        .method = &method_,
        .calls_left = flags.use_interpreter ? clamped(flags.invocation_threshold) : 0,
        .loops_left = clamped(flags.back_edge_threshold),
        .may_lock = may_lock,
    };
    for (uint32_t bci = 0; bci < code_.size();) {
      Instruction instruction{code_, bci};
      add(instruction);
      bci = instruction.next_bci();
    }
    return *state_;
  }

 private:
  static int32_t clamped(int64_t threshold) {
    return static_cast<int32_t>(std::clamp<int64_t>(threshold, 0, INT32_MAX));
  }

  void add(Instruction instruction) {
    auto& word = *reinterpret_cast<InstructionWord*>(state_->quick_code() + offsets_[instruction.bci()]);
    word = {.opcode = plain_opcodes[static_cast<int>(instruction.code())],
            .small = 0,
            .operand = static_cast<uint16_t>(instruction.bci())};
    set_operands(instruction, word);

    // The runs that reach up to here may grow by this instruction.
    Opcode plain = word.opcode;
    size_t kept = 0;
    for (InstructionWord* run : std::span(open_runs_, open_run_count_)) {
      if (Opcode fused = fuse(run->opcode, plain)) (open_runs_[kept++] = run)->opcode = fused;
    }
    open_runs_[kept] = &word;
    open_run_count_ = kept + 1;
  }

  void set_operands(Instruction instruction, InstructionWord& word) {
    Bytecode code = instruction.code();
    switch (Bytecode{word.opcode}) {
      case sipush: word.operand = constant_of(instruction); return;
      case iinc: return set_increment(instruction, word);
      case tableswitch:
      case lookupswitch: return set_cases(instruction, word);
      case multianewarray: return;
      default: break;
    }
    Operands operands = facts_of(Bytecode{word.opcode}).operands;
    if (operands == Operands::local) {
      word.operand = local_bias - instruction.local_index();
    } else if (operands == Operands::branch16) {
      set_branch(instruction, word);
    } else if (operands != Operands::none) {
      word.opcode = opcode_of(code == checkcast || code == instanceof ? Quick::unresolved_test : Quick::unresolved);
      ptrdiff_t previous_length = open_run_count_ == 0 ? 0 : &word - open_runs_[open_run_count_ - 1];
      word.small = previous_length == 1 ? sizeof word : 0;
    } else if (code >= ireturn && code <= return_) {
      set_return(word);
    }
  }

  static int32_t constant_of(Instruction instruction) {
    Bytecode code = instruction.code();
    if (code == bipush || code == sipush) return instruction.immediate();
    return code == aconst_null ? 0 : static_cast<int>(code) - static_cast<int>(iconst_0);
  }

  static int32_t* words_after(InstructionWord& word) { return reinterpret_cast<int32_t*>(&word + 1); }

  static void set_increment(Instruction instruction, InstructionWord& word) {
    word.operand = local_bias - instruction.local_index();
    word.small = instruction.increment();
    if (!is_wide_increment(instruction)) return;
    word.opcode = opcode_of(Quick::iinc_wide);
    *words_after(word) = instruction.increment();
  }

  int32_t distance(Instruction from, uint32_t target) const {
    return static_cast<int32_t>(offsets_[target] - offsets_[from.bci()]);
  }

  void set_branch(Instruction instruction, InstructionWord& word) const {
    int32_t bytes = distance(instruction, instruction.branch_target());
    if (word.opcode == opcode_of(goto_) && bytes <= 0) word.opcode = opcode_of(Quick::goto_back);
    if (word.opcode == opcode_of(jsr)) *words_after(word) = static_cast<int32_t>(instruction.next_bci());
    word = std::bit_cast<InstructionWord>((bytes * opcode_count) | word.opcode);
  }

  void set_cases(Instruction instruction, InstructionWord& word) const {
    auto count = static_cast<int32_t>(instruction.case_count());
    auto* header = new (words_after(word)) SwitchHeader{
        .default_distance = distance(instruction, instruction.default_target()),
        .case_count = count,
        .first_key = count == 0 ? 0 : instruction.case_key(0),
    };
    auto* next = reinterpret_cast<int32_t*>(header + 1);
    for (int32_t i = 0; i < count; i++) {
      if (instruction.code() == lookupswitch) *next++ = instruction.case_key(i);
      *next++ = distance(instruction, instruction.case_target(i));
    }
  }

  void set_return(InstructionWord& word) const {
    BasicType type = method_.result_type;
    if (word.opcode == opcode_of(ireturn) && size_of(type) < size_of(BasicType::int_)) {
      word.opcode = opcode_of(type == BasicType::boolean ? Quick::return_boolean : Quick::return_narrow);
    }
    if (state_->may_lock) word.small = std::exchange(word.opcode, opcode_of(Quick::return_locked));
  }

  Method& method_;
  Bytes code_;
  std::vector<uint32_t> offsets_;  // By bci.
  MethodState* state_ = nullptr;
  InstructionWord* open_runs_[Superinstruction::max_parts];
  size_t open_run_count_ = 0;
};

// Steps through both forms of the code until `is_there` says so, and gives the bci and the offset.
template <typename IsThere>
std::pair<uint32_t, uint32_t> search(const MethodState& state, IsThere is_there) {
  Bytes code = state.method->code().instructions();
  uint32_t bci = 0;
  uint32_t offset = 0;
  while (!is_there(bci, offset)) {
    Instruction instruction{code, bci};
    offset += length_of(instruction);
    bci = instruction.next_bci();
  }
  return {bci, offset};
}

}  // namespace

MethodState& state_of(Method& method) {
  MethodState* state = load_acquire(method.state);
  if (state) return *state;
  MethodState* made = &Translator{method}.translate();
  return std::atomic_ref(method.state).compare_exchange_strong(state, made) ? *made : *state;
}

QuickInstruction& instruction_at(MethodState& state, uint32_t bci) {
  uint32_t offset = search(state, [=](uint32_t at, uint32_t) { return at >= bci; }).second;
  return *reinterpret_cast<QuickInstruction*>(state.quick_code() + offset);
}

uint32_t bci_of(MethodState& state, const QuickInstruction& instruction) {
  InstructionWord word = load_acquire(*reinterpret_cast<const InstructionWord*>(&instruction));
  if (holds_bci[word.opcode]) return word.operand;
  ptrdiff_t offset = reinterpret_cast<const uint8_t*>(&instruction) - state.quick_code();
  return search(state, [=](uint32_t, uint32_t at) { return at >= offset; }).first;
}

}  // namespace carafe
