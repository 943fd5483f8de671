#include "execution/interpreter/x86_64/template_assembler.h"

#include "base/flags.h"
#include "execution/interpreter/debugger.h"

namespace carafe::x86_64 {
namespace {

bool is_two_slots(Top top) { return top == Top::pair || top == Top::double_; }
bool is_in_float_register(Top top) { return top == Top::float_ || top == Top::double_; }
Size size_of(Top top) { return is_two_slots(top) ? qword : dword; }

}  // namespace

Address TemplateAssembler::local_operand(int second_slot) {
  movzx(word, rcx, short_operand());
  return {locals_register, rcx, 3, -8 * (local_bias + second_slot)};
}

void TemplateAssembler::spill() {
  if (is_in_float_register(top)) {
    sub(qword, rsp, is_two_slots(top) ? 16 : 8);
    return fmov(qword, Address{rsp}, xmm0);
  }
  if (is_two_slots(top)) push(rax);
  push(rax);
}

void TemplateAssembler::fill(Top wanted) {
  if (wanted == Top::word) return pop(rax);
  if (wanted == Top::pair) return pop_pair(rax);
  fmov(size_of(wanted), xmm0, Address{rsp});
  add(qword, rsp, is_two_slots(wanted) ? 16 : 8);
}

void TemplateAssembler::pop_pair(Register to) {
  pop(to);
  pop(r10);
}

void TemplateAssembler::move_top(Top wanted) {
  if (top == wanted) return;
  if (wanted == Top::in_memory) {
    spill();
  } else if (top == Top::in_memory) {
    fill(wanted);
  } else if (is_in_float_register(wanted)) {
    fmov(size_of(wanted), xmm0, rax);
  } else {
    fmov(size_of(wanted), rax, xmm0);
  }
  top = wanted;
}

void TemplateAssembler::synchronize() {
  if (lag_ != 0) add(qword, instruction_register, std::exchange(lag_, 0));
}

void TemplateAssembler::begin_template(Top input) {
  top = input;
  lag_ = 0;
  has_ended_ = false;
}

void TemplateAssembler::dispatch() {
  movzx(byte, rcx, word_operand());
  synchronize();
  dispatch_as_rcx();
}

void TemplateAssembler::dispatch_as_rcx() {
  jmp(Address{tables_register, rcx, 3, 8 * opcode_count * static_cast<int>(top)});
  end();
}

void TemplateAssembler::dispatch_again_as_rcx() {
  if (!debugger) return dispatch_as_rcx();
  lea(qword, r10, Address{shared.tables});
  jmp(Address{r10, rcx, 3, 8 * opcode_count * static_cast<int>(top)});
  end();
}

void TemplateAssembler::move_by(Register distance) {
  if (lag_ == 0) return add(qword, instruction_register, distance);
  lea(qword, instruction_register, Address{distance, instruction_register, 0, std::exchange(lag_, 0)});
}

void TemplateAssembler::dispatch_backward() {
  if (flags.use_compiler) {
    mov(qword, rcx, FRAME_ADDRESS(state));
    dec(dword, MEMBER_ADDRESS(rcx, MethodState, loops_left));
    jump_if(Condition::sign, shared.hot_loop);
  }
  poll(shared.poll);
  dispatch();
}

void TemplateAssembler::call_runtime(const void* function) {
  DCHECK(lag_ == 0);
  mov(rax, function);
  call(shared.call_runtime);
}

void TemplateAssembler::raise(const void* function) {
  DCHECK(lag_ == 0);
  mov(rax, function);
  jmp(shared.raise);
}

void choose_tables(StubAssembler& a) {
  if (!debugger) return;
  a.mov(qword, r10, FRAME_ADDRESS(state));
  a.mov(dword, r10, MEMBER_ADDRESS(r10, MethodState, observing_tables));
  a.or_(dword, r10, THREAD_ADDRESS(observing_tables));
  a.add(qword, tables_register, r10);
}

void TemplateAssembler::load_tables() {
  lea(qword, tables_register, Address{shared.tables});
  choose_tables(*this);
}

void TemplateAssembler::reload_registers() {
  mov(qword, instruction_register, FRAME_ADDRESS(instruction));
  mov(dword, locals_register, FRAME_ADDRESS(locals_offset));
  load_tables();
  add(qword, locals_register, rbp);
}

Label& TemplateAssembler::out_of_line(std::function<void()> emit) {
  Label& label = new_label();
  deferred_.emplace_back([this, &label, emit = std::move(emit), top = top, lag = lag_] {
    bind(label);
    begin_template(top);
    advance(lag);
    emit();
  });
  return label;
}

void TemplateAssembler::seldom(Condition condition, std::function<void()> steps) {
  Label& done = new_label();
  jump_if(condition, out_of_line([this, &done, steps = std::move(steps)] {
            steps();
            jmp(done);
          }));
  bind(done);
}

void TemplateAssembler::emit_out_of_line_code() {
  for (; !deferred_.empty(); deferred_.pop_front()) deferred_.front()();
  labels_.clear();
}

}  // namespace carafe::x86_64
