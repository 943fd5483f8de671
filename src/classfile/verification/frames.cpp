// The current frame's locals, and whether one frame is assignable to another (JVMS 4.10.1.4).
#include "classfile/verification/method_verifier.h"

namespace carafe::verification {

Frame MethodVerifier::initial_frame() {
  const Signature& signature = types_.of_descriptor(method_.descriptor_index);
  std::span<Type> locals = arena_.make_array<Type>(signature.parameter_slots + 1);
  size_t count = 0;
  bool constructs = file_.utf8(method_.name_index) == "<init>" && types_.this_class != types_.object;
  if (!(method_.access & acc_static)) locals[count++] = constructs ? Type::uninitialized_this : types_.this_class;
  for (Type parameter : signature.parameters) {
    locals[count++] = parameter;
    if (parameter.is_first_half()) locals[count++] = parameter.second_half();
  }
  return {.bci = 0, .locals = locals.first(count), .this_uninitialized = constructs};
}

void MethodVerifier::adopt(const Frame& frame) {
  for (size_t i = frame.locals.size(); i < local_count_; i++) locals_[i] = Type::top;
  std::copy(frame.locals.begin(), frame.locals.end(), locals_.begin());
  std::copy(frame.stack.begin(), frame.stack.end(), stack_.begin());
  local_count_ = static_cast<uint32_t>(frame.locals.size());
  depth_ = static_cast<uint32_t>(frame.stack.size());
  this_uninitialized_ = frame.this_uninitialized;
  locals_version_++;
}

// `complaint` is a pattern that may use the bci of `to`.
Result<void> MethodVerifier::check_fit(const Frame& from, const Frame& to, fmt::string_view complaint) {
  auto misfit = [&](std::string_view reason) {
    return refuse_misfit(fmt::vformat(complaint, fmt::make_format_args(to.bci)), reason, from, to);
  };
  auto check_slots = [&](std::span<const Type> have, std::span<const Type> want, const char* part) -> Result<void> {
    for (size_t i = 0; i < want.size(); i++) {
      Type type = i < have.size() ? have[i] : Type::top;
      if (TRY(types_.is_assignable(type, want[i]))) continue;
      bci_ = to.bci;
      return misfit(
          wrong_type(type, format("current frame, {}[{}]", part, i), want[i], format("stack map, {}[{}]", part, i)));
    }
    return {};
  };
  if (from.stack.size() != to.stack.size()) return misfit("Current frame's stack size doesn't match stackmap.");
  TRY(check_slots(from.locals, to.locals, "locals"));
  TRY(check_slots(from.stack, to.stack, "stack"));
  if (!from.this_uninitialized || to.this_uninitialized) return {};
  bci_ = to.bci;
  return misfit("Current frame's flags are not assignable to stack map frame's.");
}

Result<void> MethodVerifier::check_transfer(const Frame& from, uint32_t target, fmt::string_view complaint) {
  auto to = std::partition_point(stack_map_.begin(), stack_map_.end(),
                                 [&](const Frame& frame) { return frame.bci < target; });
  if (to != stack_map_.end() && to->bci == target) return check_fit(from, *to, complaint);
  return refuse(format("Expecting a stackmap frame at branch target {}", static_cast<int32_t>(target)),
                "Expected stackmap frame at this location.");
}

Result<void> MethodVerifier::check_jump(uint32_t target) {
  return check_transfer(current_frame(), target, "Inconsistent stackmap frames at branch target {}");
}

// If the call that initializes `this` fails, the object is unusable however far that got, so a handler must not return.
Result<void> MethodVerifier::check_handlers(bool initializes_this) {
  for (size_t i = 0; i < version_checked_by_handler_.size(); i++) {
    ExceptionHandler row = code_.handler(static_cast<int>(i));
    if (bci_ < row.start || bci_ >= row.end) continue;
    if (std::exchange(version_checked_by_handler_[i], locals_version_) == locals_version_) continue;
    Type exception = row.catch_type == 0 ? types_.throwable : types_.of_class_constant(row.catch_type);
    Frame frame = current_frame();
    frame.stack = {&exception, 1};
    frame.this_uninitialized |= initializes_this;
    TRY(check_transfer(frame, row.handler, "Stack map does not match the one at exception handler {}"));
  }
  return {};
}

Result<Type> MethodVerifier::load(uint32_t index, Type wanted) {
  if (wanted.is_first_half() && index + 1 >= local_count_) {
    return refuse_local_index("get long/double overflows locals", index);
  }
  if (index >= locals_.size()) return refuse_local_index("Local variable table overflow", index);
  Type type = locals_[index];
  if (TRY(types_.is_assignable(type, wanted))) return type;
  return refuse_in_frame("Bad local variable type",
                         wrong_type(type, format("current frame, locals[{}]", index), wanted));
}

Result<void> MethodVerifier::store(uint32_t index, Type type) {
  uint32_t last = index + (type.is_first_half() ? 1 : 0);
  if (last >= locals_.size()) return refuse_local_index("Local variable table overflow", index);
  if (locals_[index] == type) return {};
  if (locals_[index].is_second_half()) locals_[index - 1] = Type::top;
  if (locals_[last].is_first_half()) locals_[last + 1] = Type::top;
  locals_[index] = type;
  if (last != index) locals_[last] = type.second_half();
  local_count_ = std::max(local_count_, last + 1);
  locals_version_++;
  return {};
}

void MethodVerifier::initialize(Type uninitialized, Type initialized) {
  std::replace(locals_.begin(), locals_.begin() + local_count_, uninitialized, initialized);
  std::replace(stack_.begin(), stack_.begin() + depth_, uninitialized, initialized);
  if (uninitialized == Type::uninitialized_this) this_uninitialized_ = false;
  locals_version_++;
}

}  // namespace carafe::verification
