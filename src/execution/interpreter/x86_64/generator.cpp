// Puts the interpreter together: the routines that templates share, then each opcode's template with an entry for each
// Top that may precede it, then one dispatch table for each Top.
#include "base/flags.h"
#include "execution/interpreter/debugger.h"
#include "execution/interpreter/quickening.h"
#include "execution/interpreter/slow_paths.h"
#include "execution/interpreter/stopped_frame.h"
#include "execution/interpreter/superinstructions.h"
#include "execution/interpreter/x86_64/templates.h"
#include "execution/unwinder.h"
#include "runtime/bytecode_errors.h"

namespace carafe {
namespace x86_64 {
namespace {

using enum Bytecode;

// One opcode that is not a superinstruction.
struct Part {
  enum class Kind : uint8_t { none, bytecode, quick, field };

  Kind kind = Kind::none;
  Bytecode like = nop;
  uint8_t index = 0;  // In the table of its kind.

  Quick quick() const { return static_cast<Quick>(index); }
  FieldAccess field() const { return field_accesses[index]; }
  std::string_view name() const { return kind == Kind::quick ? quick_facts[index].name : facts_of(like).name; }
  // Whether it needs the instruction register to be exact.
  bool may_stop() const { return facts_of(like).trait == Trait::may_throw || like == athrow || kind == Kind::quick; }
};

constexpr auto parts = [] {
  std::array<Part, opcode_count> table;
  for (int code = 0; code < bytecode_count; code++) {
    if (has_own_opcode(Bytecode(code))) table[code] = {Part::Kind::bytecode, Bytecode(code)};
  }
  for (uint8_t i = 0; i < std::size(quick_facts); i++)
    table[opcode_of(Quick(i))] = {Part::Kind::quick, quick_facts[i].like, i};
  for (uint8_t i = 0; i < std::size(field_accesses); i++) {
    table[opcode_of(field_accesses[i])] = {Part::Kind::field, field_accesses[i].code, i};
  }
  return table;
}();

Top input_of(const Part& part) {
  if (part.kind == Part::Kind::field && (part.like == putfield || part.like == putstatic))
    return top_of(part.field().type);
  if (part.kind == Part::Kind::quick && part.quick() == Quick::unusual_field) return Top::in_memory;
  if (part.like == dup || part.like == pop) return Top::word;
  std::string_view pops = facts_of(part.like).pops;
  return pops.empty() || pops == "*" ? Top::in_memory : top_of(type_of_letter(pops.back()));
}

// The Top that holds the same slots in the other kind of register.
Top twin_of(Top top) {
  constexpr Top twins[top_count] = {Top::in_memory, Top::float_, Top::double_, Top::word, Top::pair};
  return twins[static_cast<int>(top)];
}

void emit_bytecode(TemplateAssembler& a, Bytecode code) {
  if ((code >= iaload && code <= saload) || (code >= iastore && code <= sastore)) return emit_array_access(a, code);
  if (code <= swap || code == iinc) return emit_move(a, code);
  if (code <= dcmpg) return emit_arithmetic(a, code);
  if (canonical(code) <= lookupswitch) return emit_jump(a, code);
  if (code <= return_) return emit_return(a, code);
  if (code <= invokedynamic) return emit_invoke(a, code);
  emit_object_operation(a, code);
}

void emit_quick(TemplateAssembler& a, Quick form) {
  switch (form) {
    case Quick::unresolved: a.jmp(a.shared.unresolved); return a.end();
    case Quick::unresolved_test: return emit_unresolved_test(a);
    case Quick::guarded: return emit_guarded(a);
    case Quick::unusual_field: return emit_unusual_field(a);
    case Quick::get_referent: return emit_get_referent(a);
    case Quick::ldc_object: return emit_ldc_object(a);
    case Quick::iinc_wide: return emit_iinc_wide(a);
    case Quick::goto_back: return emit_goto_back(a);
    case Quick::guarded_call:
    case Quick::invoke_checked:
    case Quick::invoke_handle:
    case Quick::construct_object: return emit_quick_invoke(a, form);
    case Quick::return_boolean:
    case Quick::return_narrow:
    case Quick::return_locked: return emit_quick_return(a, form);
  }
}

class Generator {
 public:
  void generate() {
    emit_runtime_calls();
    emit_exception_routines();
    emit_loop_routines();
    emit_entry_routines();
    if (debugger) emit_observing_routines();
    for (int opcode = 0; opcode < opcode_count; opcode++) {
      Opcode alone = opcode;
      if (parts[opcode].kind != Part::Kind::none) emit_template(opcode, {&alone, 1});
    }
    for (size_t i = 0; i < superinstructions().size(); i++) {
      emit_template(superinstruction_opcode(i), superinstructions()[i].parts());
    }
    install();
  }

 private:
  // A template of at most this size is repeated for each Top, which saves a jump.
  static constexpr uint32_t repeated_size = 40;

  template <typename Pointer>
  void publish(Pointer& routine) {
    published_.emplace_back(reinterpret_cast<const void**>(&routine), a_.offset());
  }

  void start_routine(Label& label) {
    a_.emit_out_of_line_code();
    a_.bind(label);
    a_.begin_template(Top::in_memory);
  }

  void emit_runtime_calls() {
    // Offset zero is where the tables send what verified code never does.
    a_.ud2();
    Label forward;
    for (Label* label : {&a_.shared.call_unchecked, &a_.shared.call_runtime}) {
      start_routine(*label);
      a_.save_instruction();
      a_.call_in_exit_frame();
      a_.load_tables();
      a_.test_exception();
      if (label == &a_.shared.call_runtime) a_.jump_if(Condition::not_zero, forward);
      a_.ret();
    }
    a_.bind(forward);
    a_.jump_absolute(routines.forward_exception);

    start_routine(a_.shared.unresolved);
    a_.call_runtime(function_address(debugger ? quicken_for_debugger : quicken));
    a_.movzx(byte, rcx, a_.word_operand());
    a_.dispatch_again_as_rcx();
  }

  void drop_operands() { a_.lea(qword, rsp, FRAME_ADDRESS(locals_offset)); }

  // The function returns a Continuation.
  void continue_as_told_by(const void* function) {
    Label ask;
    a_.mov(rax, function);
    a_.call(ask);
    a_.jump_absolute(routines.continue_elsewhere);
    a_.bind(ask);
    a_.call_in_exit_frame();
    a_.ret();
  }

  // What every entry of the observing tables leads to.
  void emit_observing_routines() {
    Label stop;
    start_routine(stop);
    a_.save_instruction();
    continue_as_told_by(function_address(stop_for_debugger));
    for (int top = 0; top < top_count; top++) {
      observing_entries_[top] = a_.offset();
      a_.begin_template(Top(top));
      a_.move_top(Top::in_memory);
      a_.jmp(stop);
    }
    publish(debugger_routines.resume_at_template);
    a_.reload_registers();
    a_.jmp(rax);
  }

  void report_entry() {
    publish(debugger_routines.method_entered);
    a_.cmp(dword, THREAD_ADDRESS(observing_tables), 0);
    a_.seldom(Condition::not_equal, [this] { a_.call_runtime(function_address(report_method_entry)); });
  }

  void emit_exception_routines() {
    start_routine(a_.shared.out_of_bounds);
    a_.mov(dword, rdx, length_address(rdx));
    a_.raise(function_address(raise_index_out_of_bounds));

    publish(routines.throw_null_pointer);
    start_routine(a_.shared.null_pointer);
    a_.mov(rax, function_address(stub_functions::raise_null_pointer));
    start_routine(a_.shared.raise);
    drop_operands();
    a_.call(a_.shared.call_unchecked);

    publish(routines.catch_exception);
    start_routine(a_.shared.catch_exception);
    drop_operands();
    continue_as_told_by(function_address(debugger ? catch_for_debugger : catch_in_interpreter));

    publish(routines.resume_with_exception);
    a_.push(rax);
    publish(routines.resume);
    a_.reload_registers();
    a_.dispatch();
  }

  void emit_loop_routines() {
    start_routine(a_.shared.poll);
    a_.call_runtime(function_address(slow_paths::poll));
    a_.dispatch();

    start_routine(a_.shared.hot_loop);
    a_.mov(qword, rsi, rsp);
    a_.call_runtime(function_address(slow_paths::hot_loop));
    a_.test(qword, rax, rax);
    a_.jump_if(Condition::zero, a_.shared.poll);
    a_.jump_absolute(routines.enter_loop);

    start_routine(a_.shared.backward_branch);
    a_.dispatch_backward();
  }

  void emit_entry_routines() {
    Label has_object;
    publish(routines.lock_method);
    a_.begin_template(Top::in_memory);
    a_.mov(qword, rsi, Address{locals_register});
    a_.mov(qword, rax, MEMBER_ADDRESS(method_register, Method, info));
    a_.test(byte, MEMBER_ADDRESS(rax, MemberInfo, access), acc_static);
    a_.jump_if(Condition::zero, has_object, Reach::short_);
    a_.mov(qword, rax, MEMBER_ADDRESS(method_register, Method, holder));
    a_.mov(qword, rsi, MEMBER_ADDRESS(rax, Class, mirror));
    a_.bind(has_object);
    emit_lock(a_);
    if (debugger) report_entry();
    a_.dispatch();
    a_.emit_out_of_line_code();

    publish(routines.after_call);
    emit_after_call(a_);
  }

  void emit_body(std::span<const Opcode> opcodes) {
    for (Opcode opcode : opcodes) {
      const Part& part = parts[opcode];
      a_.move_top(input_of(part));
      if (part.may_stop()) a_.synchronize();
      switch (part.kind) {
        case Part::Kind::quick: emit_quick(a_, part.quick()); break;
        case Part::Kind::field: emit_field_access(a_, part.field()); break;
        default: emit_bytecode(a_, part.like);
      }
      a_.advance(quick_length(part.like));
    }
    if (!a_.has_ended()) a_.dispatch();
    a_.emit_out_of_line_code();
  }

  void start_entry(Opcode opcode, Top top) {
    entries_[static_cast<int>(top)][opcode] = a_.offset();
    a_.begin_template(top);
  }

  void emit_template(Opcode opcode, std::span<const Opcode> opcodes) {
    // The most likely other Top falls into the template.
    Top input = input_of(parts[opcodes[0]]);
    Top before = input == Top::in_memory ? Top::word : Top::in_memory;
    a_.align(16);
    if (flags.write_perf_map) name_template(opcodes);
    start_entry(opcode, before);
    a_.move_top(input);
    Label body;
    a_.bind(body);
    start_entry(opcode, input);
    emit_body(opcodes);

    bool is_repeated = a_.offset() - body.offset() <= repeated_size;
    for (Top top : {Top::word, Top::pair, Top::float_, Top::double_}) {
      if (top == before || (input != Top::in_memory && top != twin_of(input))) continue;
      start_entry(opcode, top);
      a_.move_top(input);
      is_repeated ? emit_body(opcodes) : a_.jmp(body);
    }
  }

  void name_template(std::span<const Opcode> opcodes) {
    std::string name = "interpreter";
    for (Opcode opcode : opcodes) name.append(" ").append(parts[opcode].name());
    names_.emplace_back(a_.offset(), name);
  }

  void install() {
    names_.emplace_back(a_.offset(), "");
    a_.align(code_space::code_alignment);
    publish(routines.dispatch_tables);
    a_.bind(a_.shared.tables);
    std::vector<uint8_t> image(a_.code().begin(), a_.code().end());
    image.resize(image.size() + (size_t{debugger ? 2U : 1U} * observing_tables_offset));
    uint8_t* start = code_space::install(CodeKind::interpreter, "interpreter", image).start;

    auto* entry = reinterpret_cast<const void**>(start + a_.offset());
    for (const auto& table : entries_) {
      for (uint32_t offset : table) *entry++ = start + offset;
    }
    for (int top = 0; debugger && top < top_count; top++)
      entry = std::fill_n(entry, opcode_count, start + observing_entries_[top]);
    for (auto [routine, offset] : published_) *routine = start + offset;
    for (size_t i = 0; i + 1 < names_.size(); i++) {
      code_space::announce(start + names_[i].first, names_[i + 1].first - names_[i].first, names_[i].second);
    }
  }

  TemplateAssembler a_;
  uint32_t entries_[top_count][opcode_count]{};
  uint32_t observing_entries_[top_count]{};
  std::vector<std::pair<const void**, uint32_t>> published_;
  std::vector<std::pair<uint32_t, std::string>> names_{{0, "interpreter routines"}};
};

// The loop's entry is in rax. The interpreted frame stays where it is, to be popped when the method returns.
const void* generate_enter_loop() {
  StubAssembler a;
  a.mov(qword, argument_registers[0], locals_register);
  a.align_stack();
  a.call(rax);
  a.mov(dword, locals_register, FRAME_ADDRESS(locals_offset));
  a.add(qword, locals_register, rbp);
  a.return_from_interpreted_frame(locals_register);
  return a.install(CodeKind::osr_adapter, "enter_loop");
}

}  // namespace
}  // namespace x86_64

void generate_interpreter() {
  routines.enter_loop = x86_64::generate_enter_loop();
  x86_64::Generator{}.generate();
}

}  // namespace carafe
