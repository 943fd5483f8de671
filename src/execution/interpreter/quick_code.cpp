#include "execution/interpreter/quick_code.h"

#include <memory>

#include "base/flags.h"
#include "execution/interpreter/debugger.h"
#include "execution/interpreter/stopped_frame.h"
#include "execution/interpreter/superinstructions.h"
#include "runtime/loader.h"

namespace carafe {
namespace {

using enum Bytecode;

bool is_wide_increment(Instruction instruction) {
  return instruction.code() == iinc && !fits<int8_t>(instruction.increment());
}

// How one bytecode is translated. Most need nothing but their row, which matters because much code runs only once.
struct Recipe {
  enum class Work : uint8_t { none, local, constant, branch, return_, increment, cases, wide };

  uint8_t length;  // Zero where either length varies.
  uint8_t quick_length;
  Opcode opcodes[2];  // For narrow references, and for wide ones.
  Work work;
  uint16_t operand;  // If the bytecode implies one.
  bool takes_bci;
  bool is_locking;
};

constexpr Recipe::Work work_of(Bytecode code) {
  using enum Recipe::Work;
  switch (facts_of(code).operands) {
    case Operands::local: return local;
    case Operands::signed8:
    case Operands::signed16: return constant;
    case Operands::branch16:
    case Operands::branch32: return branch;
    case Operands::increment: return increment;
    case Operands::variable: return code == Bytecode::wide ? wide : cases;
    default: return code >= ireturn && code <= Bytecode::return_ ? return_ : none;
  }
}

constexpr std::optional<uint16_t> implied_operand(Bytecode code) {
  auto since = [code](Bytecode first) { return static_cast<int>(code) - static_cast<int>(first); };
  if (code >= iload_0 && code <= aload_3) return local_bias - (since(iload_0) % 4);
  if (code >= istore_0 && code <= astore_3) return local_bias - (since(istore_0) % 4);
  if (code >= iconst_m1 && code <= iconst_5) return since(iconst_0);
  return code == aconst_null ? std::optional<uint16_t>{0} : std::nullopt;
}

constexpr Opcode first_opcode(Bytecode code) {
  if (code == checkcast || code == instanceof) return opcode_of(Quick::unresolved_test);
  bool is_symbolic = (code >= ldc && code <= ldc2_w) || (code >= getstatic && code <= anewarray);
  return is_symbolic ? opcode_of(Quick::unresolved) : opcode_of(code);
}

constexpr auto recipes = [] {
  std::array<Recipe, bytecode_count> table{};
  for (int number = 0; number < bytecode_count; number++) {
    auto code = static_cast<Bytecode>(number);
    table[number] = {
        .length = static_cast<uint8_t>(fixed_length(code)),
        .quick_length = static_cast<uint8_t>(quick_length(code)),
        .opcodes = {first_opcode(code), depends_on_width(code) ? static_cast<Opcode>(code) : first_opcode(code)},
        .work = work_of(code),
        .operand = implied_operand(code).value_or(0),
        .takes_bci = !implied_operand(code),
        .is_locking = code == monitorenter || code == monitorexit,
    };
  }
  return table;
}();

// The same instruction in both forms of the code.
struct Position {
  uint32_t bci = 0;
  uint32_t offset = 0;

  void advance(Bytes code) {
    const Recipe& recipe = recipes[code[bci]];
    if (recipe.length == 0) [[unlikely]]
      return advance_past_variable({code, bci});
    bci += recipe.length;
    offset += recipe.quick_length;
  }

  void advance_past_variable(Instruction instruction) {
    Bytecode code = instruction.code();
    bci = instruction.next_bci();
    offset += quick_length(code) + (is_wide_increment(instruction) ? 4 : 0);
    if (code == tableswitch || code == lookupswitch) offset += instruction.case_count() * (code == tableswitch ? 4 : 8);
  }
};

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
      : method_(method),
        code_(method.has_code() ? method.code().instructions() : Bytes{}),
        offsets_(std::make_unique_for_overwrite<uint32_t[]>(code_.size())) {}

  // The operands that quickening has added stay, as a frame that is in a call needs them to return.
  void translate_again(MethodState& state) {
    measure();
    state_ = &state;
    add_instructions();
  }

  MethodState& translate() {
    Position end = measure();
    state_ = new (method_.holder->lifetime->allocate(sizeof(MethodState) + end.offset)) MethodState{
        .method = &method_,
        .calls_left = flags.use_interpreter ? clamped(flags.invocation_threshold) : 0,
        .loops_left = clamped(flags.back_edge_threshold),
        .may_lock = may_lock_,
    };
    if (debugger && debugger->observes(method_)) state_->observing_tables = observing_tables_offset;
    add_instructions();
    return *state_;
  }

 private:
  static int32_t clamped(int64_t threshold) {
    return static_cast<int32_t>(std::clamp<int64_t>(threshold, 0, INT32_MAX));
  }

  Position measure() {
    Position end;
    bool may_lock = method_.is_synchronized();
    for (; end.bci < code_.size(); end.advance(code_)) {
      offsets_[end.bci] = end.offset;
      may_lock |= recipes[code_[end.bci]].is_locking;
    }
    may_lock_ = may_lock;
    return end;
  }

  void add_instructions() {
    // The opcodes of the runs that reach up to the instruction, and are two instructions and one instruction long.
    Opcode nowhere = 0;
    Opcode* pair = &nowhere;
    Opcode* single = &nowhere;
    uint8_t* start = state_->quick_code();
    const size_t width = are_references_wide() ? 1 : 0;
    for (Position at; at.bci < code_.size(); at.advance(code_)) {
      const Recipe& recipe = recipes[code_[at.bci]];
      auto& word = *reinterpret_cast<InstructionWord*>(start + at.offset);
      word = {.opcode = recipe.opcodes[width],
              .small = single == &(&word)[-1].opcode,
              .operand = recipe.takes_bci ? static_cast<uint16_t>(at.bci) : recipe.operand};
      if (recipe.work != Recipe::Work::none) set_operands(recipe.work, {code_, at.bci}, word);

      static_assert(Superinstruction::max_parts == 3);
      Opcode of_three = fuse(*pair, word.opcode);
      Opcode of_two = fuse(*single, word.opcode);
      *(of_three != 0 ? pair : &nowhere) = of_three;
      pair = of_two != 0 ? single : &nowhere;
      *pair = of_two;
      single = &word.opcode;
    }
  }

  void set_operands(Recipe::Work work, Instruction instruction, InstructionWord& word) {
    using enum Recipe::Work;
    if (work == wide) {
      word.opcode = opcode_of(instruction.code());
      work = instruction.code() == iinc ? increment : local;
    }
    switch (work) {
      case local: word.operand = local_bias - instruction.local_index(); return;
      case constant: word.operand = instruction.immediate(); return;
      case branch: return set_branch(instruction, word);
      case return_: return set_return(word);
      case increment: return set_increment(instruction, word);
      case cases: return set_cases(instruction, word);
      default: UNREACHABLE();
    }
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
    if (word.opcode == opcode_of(ireturn) && size_of(type) < size_of(BasicType::reference)) {
      word.opcode = opcode_of(type == BasicType::boolean ? Quick::return_boolean : Quick::return_narrow);
    }
    if (state_->may_lock) word.small = std::exchange(word.opcode, opcode_of(Quick::return_locked));
  }

  Method& method_;
  Bytes code_;
  std::unique_ptr<uint32_t[]> offsets_;  // By bci.
  MethodState* state_ = nullptr;
  bool may_lock_ = false;
};

template <typename IsThere>
Position search(const MethodState& state, IsThere is_there) {
  Bytes code = state.method->code().instructions();
  Position at;
  while (!is_there(at)) at.advance(code);
  return at;
}

}  // namespace

MethodState& state_of(Method& method) {
  MethodState* state = load_acquire(method.state);
  if (state) return *state;
  MethodState* made = &Translator{method}.translate();
  return std::atomic_ref(method.state).compare_exchange_strong(state, made) ? *made : *state;
}

void forget_resolutions(MethodState& state) { Translator{*state.method}.translate_again(state); }

void for_each_quick_instruction(MethodState& state, FunctionRef<void(Instruction, QuickInstruction&)> visit) {
  const Bytes code = state.method->code().instructions();
  search(state, [&](Position at) {
    if (at.bci >= code.size()) return true;
    visit(Instruction(code, at.bci), *reinterpret_cast<QuickInstruction*>(state.quick_code() + at.offset));
    return false;
  });
}

QuickInstruction& instruction_at(MethodState& state, uint32_t bci) {
  uint32_t offset = search(state, [=](Position at) { return at.bci >= bci; }).offset;
  return *reinterpret_cast<QuickInstruction*>(state.quick_code() + offset);
}

uint32_t bci_of(MethodState& state, const QuickInstruction& instruction) {
  InstructionWord word = load_acquire(*reinterpret_cast<const InstructionWord*>(&instruction));
  if (holds_bci[word.opcode]) return word.operand;
  ptrdiff_t offset = reinterpret_cast<const uint8_t*>(&instruction) - state.quick_code();
  return search(state, [=](Position at) { return at.offset >= offset; }).bci;
}

}  // namespace carafe
