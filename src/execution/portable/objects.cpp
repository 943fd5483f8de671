// The instructions that resolve a constant or work on an object as a whole.
#include "execution/portable/interpreter.h"
#include "runtime/allocation.h"
#include "runtime/bytecode_errors.h"
#include "runtime/class_loading.h"
#include "runtime/field_access.h"
#include "runtime/initialization.h"
#include "runtime/monitors.h"
#include "runtime/resolution.h"

namespace carafe::portable {

Result<void> Interpreter::load_constant(uint16_t index) {
  Value value = TRY(resolve_constant(thread_, current_class(), index));
  frame_->push(constant_type(current_class().file, index), value);
  return {};
}

Result<void> Interpreter::access_field(Bytecode code, uint16_t index) {
  Field& field = *TRY(resolve_field(thread_, *frame_->method, index, code));
  if (field.is_static()) TRY(initialize_class(thread_, *field.holder));
  bool is_store = code == Bytecode::putstatic || code == Bytecode::putfield;
  Value value = is_store ? frame_->pop(field.type) : Value();
  Ref<Object> object = field.is_static() ? field.holder->mirror : frame_->pop<Ref<Object>>();
  if (!object) return thread_.raise<NullPointerException>();
  if (is_store) {
    store_field(object, field, value);
  } else {
    frame_->push(field.type, load_field(object, field));
  }
  return {};
}

Result<void> Interpreter::allocate(Instruction instruction) {
  Bytecode code = instruction.code();
  Class* type = code == Bytecode::newarray ? &primitive_class(instruction.array_type())
                                           : TRY(resolve_class(thread_, current_class(), instruction.constant_index()));
  if (code == Bytecode::new_) {
    TRY(check_instantiable(thread_, *type, false));
    TRY(initialize_class(thread_, *type));
    frame_->push(TRY(allocate_instance(thread_, *type)));
  } else if (code == Bytecode::multianewarray) {
    std::vector<int32_t> lengths(instruction.dimensions());
    std::generate(lengths.rbegin(), lengths.rend(), [&] { return frame_->pop<int32_t>(); });
    frame_->push(TRY(allocate_multi_array(thread_, *type, lengths)));
  } else {
    Class* array_type = TRY(array_class_of(thread_, *type));
    frame_->push(TRY(allocate_array(thread_, *array_type, frame_->pop<int32_t>())));
  }
  return {};
}

Result<void> Interpreter::test_type(Bytecode code, uint16_t index) {
  // Null passes a cast and is no instance, without the class being resolved. Its bits are those of `false`.
  if (!frame_->top[-1].as<Ref<Object>>()) return {};
  Class& wanted = *TRY(resolve_class(thread_, current_class(), index));
  Class& actual = frame_->top[-1].as<Ref<Object>>()->type();
  if (code == Bytecode::instanceof) {
    frame_->top[-1] = actual.is_subtype_of(wanted);
  } else if (!actual.is_subtype_of(wanted)) {
    return raise_class_cast(thread_, actual, wanted);
  }
  return {};
}

Result<void> Interpreter::use_monitor(Bytecode code) {
  Rooted<Object> object{thread_, frame_->pop<Ref<Object>>()};
  if (!object) return thread_.raise<NullPointerException>();
  if (code == Bytecode::monitorexit) return exit_monitor(thread_, object, frame_->first_lock);
  enter_monitor(thread_, object);
  return {};
}

}  // namespace carafe::portable
