// The messages of the verifier's errors, laid out as HotSpot's are.
#include "classfile/verification/method_verifier.h"

namespace carafe::verification {

Thrown MethodVerifier::refuse(std::string_view complaint, std::string_view reason, std::string_view frames) {
  std::string_view mnemonic = "<invalid>";
  if (bci_ < code_.length()) {
    uint8_t code = code_.instructions()[bci_];
    mnemonic = code < bytecode_count ? bytecode_facts[code].name : "<illegal>";
  }
  return error_.raise(
      ClassFileError::Kind::verify,
      format("{}\nException Details:\n  Location:\n    {}.{}{} @{}: {}\n  Reason:\n    {}\n{}", complaint, file_.name(),
             file_.utf8(method_.name_index), file_.utf8(method_.descriptor_index), bci_, mnemonic, reason, frames));
}

Thrown MethodVerifier::refuse_in_frame(std::string_view complaint, std::string_view reason) {
  depth_ = depth_before_instruction_;
  return refuse(complaint, reason, describe("Current Frame", current_frame()));
}

Thrown MethodVerifier::refuse_misfit(std::string_view complaint, std::string_view reason, const Frame& from,
                                     const Frame& to) {
  return refuse(complaint, reason, describe("Current Frame", from) + describe("Stackmap Frame", to));
}

Thrown MethodVerifier::refuse_operand(std::string_view complaint, Type wanted, std::string_view origin) {
  return refuse_in_frame(complaint,
                         wrong_type(stack_[depth_], format("current frame, stack[{}]", depth_), wanted, origin));
}

Thrown MethodVerifier::refuse_operand_of(Instruction instruction, Type wanted) {
  return refuse_operand(format("Bad type on operand stack in {}", instruction.facts().name), wanted);
}

Thrown MethodVerifier::refuse_class(std::string_view complaint, uint16_t index, Type wanted) {
  return refuse(complaint, wrong_type(types_.of_class_constant(index), format("constant pool {}", index), wanted));
}

Thrown MethodVerifier::refuse_local_index(std::string_view complaint, uint32_t index) {
  return refuse(complaint, format("Local index {} is invalid", index));
}

Thrown MethodVerifier::refuse_overflow() {
  return refuse_in_frame("Operand stack overflow", "Exceeded max stack size.");
}

Thrown MethodVerifier::refuse_underflow() {
  return refuse_in_frame("Operand stack underflow", "Attempt to pop empty stack.");
}

Thrown MethodVerifier::refuse_format(std::string_view complaint, uint32_t number) {
  std::string method =
      source_method_name(dotted(file_.name()), file_.utf8(method_.name_index), file_.utf8(method_.descriptor_index));
  return error_.raise(ClassFileError::Kind::class_format, format("{} {} in method '{}'", complaint, number, method));
}

std::string MethodVerifier::wrong_type(Type type, std::string_view origin, Type wanted,
                                       std::string_view wanted_origin) const {
  auto with_origin = [&](Type item, std::string_view from) {
    return from.empty() ? types_.describe(item) : format("{} ({})", types_.describe(item), from);
  };
  if (wanted == Type::top) return format("Invalid type: {}", with_origin(type, origin));
  return format("Type {} is not assignable to {}", with_origin(type, origin), with_origin(wanted, wanted_origin));
}

std::string MethodVerifier::describe(std::string_view title, const Frame& frame) const {
  auto list = [&](std::span<const Type> slots) {
    std::string text;
    for (Type type : slots) text += (text.empty() ? " " : ", ") + types_.describe(type);
    return text;
  };
  return format("  {}:\n    bci: @{}\n    flags: {{{} }}\n    locals: {{{} }}\n    stack: {{{} }}\n", title, frame.bci,
                frame.this_uninitialized ? " flagThisUninit" : "", list(frame.locals), list(frame.stack));
}

}  // namespace carafe::verification
