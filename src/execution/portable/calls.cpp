// Entering and leaving frames, normally and by an exception.
#include "execution/leaves/leaves.h"
#include "execution/portable/interpreter.h"
#include "execution/portable/native_call.h"
#include "runtime/allocation.h"
#include "runtime/bytecode_errors.h"
#include "runtime/initialization.h"
#include "runtime/method_handles.h"
#include "runtime/monitors.h"
#include "runtime/resolution.h"

namespace carafe::portable {

void Interpreter::switch_to(Frame* frame) {
  frame_ = frame;
  if (frame != base_ && frame->method->has_code()) code_ = frame->method->code().instructions();
}

Result<void> Interpreter::invoke() {
  const LinkedCall& call = *TRY(resolve_call(thread_, *frame_->method, frame_->bci));
  Method* method = call.method;
  if (call.dispatch == Dispatch::static_) TRY(initialize_class(thread_, *method->holder));
  if (call.appendix) frame_->push(*call.appendix);
  frame_->top -= method->argument_slots;
  std::span<const Value> arguments(frame_->top, method->argument_slots);
  if (call.dispatch != Dispatch::static_) {
    auto receiver = arguments[0].as<Ref<Object>>();
    if (!receiver) return thread_.raise<NullPointerException>();
    method = TRY(select_method(thread_, call, receiver->type()));
  }
  return enter(*method, arguments);
}

Result<void> Interpreter::enter(Method& method, std::span<const Value> arguments) {
  if (method.linker != Linker::none) {
    Method* target = TRY(
        linker_target(thread_, method.linker, arguments.front().as<Ref<Object>>(), arguments.back().as<Ref<Object>>()));
    return enter(*target, arguments.first(target->argument_slots));
  }
  if (method.is_abstract()) return raise_abstract_method(thread_, method, &method, nullptr);
  switch_to(TRY(push_frame(thread_, method, arguments)));
  if (method.is_synchronized()) {
    Rooted<Object> owner{thread_, method.is_static() ? method.holder->mirror : arguments[0].as<Ref<Object>>()};
    enter_monitor(thread_, owner);
  }
  if (is_object_constructor(method)) TRY(register_finalizer(thread_, arguments[0].as<Ref<Object>>()));
  if (is_replaced(method))
    return leave(call_replacement(method, arguments[1].as<double>(), arguments.back().as<double>()));
  if (method.is_native()) return leave(TRY(call_native(thread_, *frame_)));
  return thread_.is_poll_requested() ? thread_.poll_in_java() : Result<void>{};
}

Result<void> Interpreter::leave(Value result) {
  Method& method = *frame_->method;
  Result<void> released = release_frame_monitors(thread_, frame_->first_lock, method.is_synchronized());
  pop_frame(thread_);
  switch_to(newest_frame(thread_));
  if (!released.ok()) return released;
  result_ = narrow(method.result_type, result);
  if (frame_ != base_) {
    frame_->push(method.result_type, result_);
    frame_->bci += fixed_length(Bytecode{code_[frame_->bci]});
  }
  return {};
}

bool Interpreter::unwind() {
  for (; frame_ != base_; pop_frame(thread_), switch_to(newest_frame(thread_))) {
    Method& method = *frame_->method;
    frame_->top = frame_->operands();
    if (auto handler = method.has_code() ? find_exception_handler(thread_, method, frame_->bci) : std::nullopt) {
      frame_->push(thread_.take_exception());
      frame_->bci = *handler;
      return true;
    }
    // If it fails, its exception goes on instead.
    (void)release_frame_monitors(thread_, frame_->first_lock, method.is_synchronized());
  }
  return false;
}

}  // namespace carafe::portable
