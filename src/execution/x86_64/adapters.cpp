// The entries that pass a call on: adapters to the other calling convention, and linkers to a method handle's target.
#include "execution/x86_64/stub_assembler.h"

namespace carafe {

using namespace x86_64;

namespace {

int stack_words_of(const CallShape& shape) {
  ArgumentPlacer placer;
  shape.for_each_argument([&](BasicType type, int) { placer.next(type); });
  return placer.stack_words();
}

const void* generate_interpreted_to_compiled(const CallShape& shape) {
  StubAssembler a;
  a.enter();
  if (int words = stack_words_of(shape)) a.sub(qword, rsp, 8 * words);
  a.align_stack();
  ArgumentPlacer placer;
  shape.for_each_argument(
      [&](BasicType type, int slot) { a.load_argument(placer.next(type), type, operand_address(shape, slot)); });
  a.call(entry_address(Convention::compiled));
  a.leave();
  a.return_popping(shape.slots);
  return a.install(CodeKind::adapter, "interpreted_to_compiled", shape.slots);
}

const void* generate_compiled_to_interpreted(const CallShape& shape) {
  StubAssembler a;
  a.enter();
  ArgumentPlacer placer;
  shape.for_each_argument([&](BasicType type, int) {
    ArgumentPlace place = placer.next(type);
    if (slots_of(type) == 2) a.push(rax);
    if (place.kind == ArgumentPlace::Kind::stack) return a.push(saved_address(place));
    if (place.kind == ArgumentPlace::Kind::general) return a.push(place.general());
    a.fmov(qword, rax, place.floating());
    a.push(rax);
  });
  a.call(entry_address(Convention::interpreted));
  a.leave();
  a.ret();
  return a.install(CodeKind::adapter, "compiled_to_interpreted");
}

class LinkerGenerator : StubAssembler {
 public:
  LinkerGenerator(const CallShape& shape, Convention caller) : shape_(shape), caller_(caller) {}

  const void* generate(Linker linker) {
    if (linker == Linker::invoke_basic) {
      load_receiver(shape_.slots);
      load_reference(member, field_address(receiver, MethodHandle::form_field.offset()));
      load_reference(member, field_address(member, LambdaForm::entry_field.offset()));
    } else {
      take_last_argument();
      if (linker != Linker::link_to_static) load_receiver(shape_.slots - 1);
    }
    mov(qword, method_register, field_address(member, MemberName::target_method_field.offset()));
    if (linker == Linker::link_to_virtual) select_virtual();
    if (linker == Linker::link_to_interface) select_interface();
    jmp(entry_address(caller_));

    bind(null_);
    tail_call_runtime(function_address(stub_functions::raise_null_pointer));
    return install(CodeKind::stub, "linker");
  }

 private:
  static constexpr Register receiver = argument_registers[0];
  static constexpr Register member = r11;

  // A compiled caller pops its own arguments, and the others stay where they are.
  void take_last_argument() {
    if (caller_ == Convention::interpreted) {
      pop(rax);
      mov(qword, member, Address{rsp});
      return mov(qword, Address{rsp}, rax);
    }
    load_last_argument(member, shape_);
  }

  void load_receiver(int slots) {
    if (caller_ == Convention::interpreted) mov(qword, receiver, Address{rsp, 8 * slots});
    test(qword, receiver, receiver);
    jump_if(Condition::zero, null_);
  }

  // A class has no slots of its own for the methods that it inherits from interfaces.
  void select_virtual() {
    mov(qword, rax, MEMBER_ADDRESS(method_register, Method, holder));
    test(word, MEMBER_ADDRESS(rax, Class, access), acc_interface);
    Label inherited;
    jump_if(Condition::not_zero, inherited);
    mov(dword, rax, MEMBER_ADDRESS(method_register, Method, dispatch_index));
    load_class(method_register, receiver);
    mov(qword, method_register, Address{method_register, rax, 3, sizeof(Class)});
    jmp(entry_address(caller_));
    bind(inherited);
    push(0);
    select_through_interface();
  }

  void select_interface() {
    load_reference(rax, field_address(member, MemberName::holder_field.offset()));
    push(field_address(rax, offsetof(MirrorHeader, mirrored)));
    select_through_interface();
  }

  // With an InlineCache on the stack, whose bound has been pushed. It is marked as used so that it is not written.
  void select_through_interface() {
    static_assert(offsetof(InlineCache, method) == 8 && offsetof(InlineCache, bound) == 16);
    push(method_register);
    push(-1);
    load_class_index(receiver_index_register, receiver);
    mov(qword, inline_cache_register, rsp);
    mov(r11, carafe::address_of(Stub::find_interface_method));
    call(r11);
    add(qword, rsp, sizeof(InlineCache));
  }

  const CallShape& shape_;
  Convention caller_;
  Label null_;
};

}  // namespace

const void* generate_adapter(const CallShape& shape, Convention caller) {
  return caller == Convention::interpreted ? generate_interpreted_to_compiled(shape)
                                           : generate_compiled_to_interpreted(shape);
}

const void* generate_linker(Linker linker, const CallShape& shape, Convention caller) {
  return LinkerGenerator{shape, caller}.generate(linker);
}

void for_each_compiled_argument(const Frame& frame, const CallShape& shape,
                                FunctionRef<void(BasicType, Value&)> visit) {
  ArgumentPlacer placer;
  shape.for_each_argument(
      [&](BasicType type, int) { visit(type, frame.at<Value>(saved_address(placer.next(type)).displacement)); });
}

}  // namespace carafe
