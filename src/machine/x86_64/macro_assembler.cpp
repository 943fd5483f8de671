#include "machine/x86_64/macro_assembler.h"

#include "object/contended_classes.h"

namespace carafe::x86_64 {
namespace {

constexpr int locked_bit = std::countr_zero(header::locked);
constexpr int reentered_bit = std::countr_zero(LockStack::reentered);

}  // namespace

void MacroAssembler::enter() {
  push(rbp);
  mov(qword, rbp, rsp);
}

void MacroAssembler::load_extended(BasicType type, Register to, Operand from) {
  switch (type) {
    case BasicType::boolean:
    case BasicType::char_: return movzx(operand_size(type), to, from);
    case BasicType::byte:
    case BasicType::short_: return movsx(dword, operand_size(type), to, from);
    default: return mov(operand_size(type), to, from);
  }
}

void MacroAssembler::load_locked_object(Register to, Operand entry) {
  load_extended(BasicType::reference, to, entry);
  if (are_references_wide()) btr(qword, to, reentered_bit);
}

void MacroAssembler::load_class_index(Register to, Register object) {
  mov(dword, to, header_address(object));
  shr(dword, to, header::class_shift);
}

void MacroAssembler::load_class_at(Register to, Register index) {
  mov(qword, to, Address{heap_base_register, index, 3, class_table_offset});
}

void MacroAssembler::load_class(Register to, Register object) {
  load_class_index(to, object);
  load_class_at(to, to);
}

void MacroAssembler::find_secondary(Register type, Register index, Register temporary, Label& missing) {
  Label next;
  mov(dword, temporary, MEMBER_ADDRESS(type, Class, secondary_count));
  mov(qword, type, MEMBER_ADDRESS(type, Class, secondaries));
  sub(qword, type, sizeof(SecondarySuper));
  bind(next);
  sub(dword, temporary, 1);
  jump_if(Condition::below, missing);
  add(qword, type, sizeof(SecondarySuper));
  cmp(dword, index, MEMBER_ADDRESS(type, SecondarySuper, class_index));
  jump_if(Condition::not_equal, next);
}

void MacroAssembler::check_secondary_subtype(Register type, Register super, Register temporary, Label& no) {
  Label yes;
  cmp(qword, type, super);
  jump_if(Condition::equal, yes, Reach::short_);
  mov(dword, super, MEMBER_ADDRESS(super, Class, index));
  mov(qword, temporary, MEMBER_ADDRESS(type, Class, secondary_filter));
  bt(qword, temporary, super);
  jump_if(Condition::no_carry, no);
  find_secondary(type, super, temporary, no);
  bind(yes);
}

void MacroAssembler::test_display(Register type, Register super, Register temporary, Register second_temporary) {
  movzx(byte, temporary, MEMBER_ADDRESS(super, Class, display_slot));
  mov(dword, second_temporary, MEMBER_ADDRESS(super, Class, index));
  cmp(dword, second_temporary, Address{type, temporary, 2, offsetof(Class, display)});
}

void MacroAssembler::check_subtype(Register type, Register super, Register temporary, Register second_temporary,
                                   Label& no) {
  Label again;
  Label not_array;
  Label yes;
  bind(again);
  test_display(type, super, temporary, second_temporary);
  jump_if(Condition::equal, yes, Reach::short_);
  cmp(dword, temporary, Class::display_depth);
  jump_if(Condition::not_equal, no);
  cmp(byte, MEMBER_ADDRESS(super, Class, kind), static_cast<int>(ClassKind::object_array));
  jump_if(Condition::not_equal, not_array, Reach::short_);
  cmp(byte, MEMBER_ADDRESS(type, Class, kind), static_cast<int>(ClassKind::object_array));
  jump_if(Condition::not_equal, no);
  mov(qword, type, MEMBER_ADDRESS(type, Class, element));
  mov(qword, super, MEMBER_ADDRESS(super, Class, element));
  jmp(again);
  bind(not_array);
  check_secondary_subtype(type, super, temporary, no);
  bind(yes);
}

// `result` holds the buffer's old top, and becomes the reference.
void MacroAssembler::commit_allocation(Register result, Register new_top, Label& slow) {
  cmp(qword, new_top, THREAD_ADDRESS(allocation.end));
  jump_if(Condition::above, slow);
  mov(qword, THREAD_ADDRESS(allocation.top), new_top);
  sub(qword, result, heap_base_register);
  shr(qword, result, reference_shift);
}

void MacroAssembler::allocate_instance(Register result, Register type, Register temporary, Label& slow) {
  mov(dword, temporary, MEMBER_ADDRESS(type, Class, data_size));
  mov(qword, result, THREAD_ADDRESS(allocation.top));
  lea(qword, temporary, Address{result, temporary, 0, object_alignment - 1});
  and_(qword, temporary, -static_cast<int32_t>(object_alignment));
  commit_allocation(result, temporary, slow);
  store_header(result, type, temporary);
}

void MacroAssembler::allocate_bytes(Register result, int32_t size, Register temporary, Label& slow) {
  mov(qword, result, THREAD_ADDRESS(allocation.top));
  lea(qword, temporary, Address{result, size});
  commit_allocation(result, temporary, slow);
}

void MacroAssembler::allocate_array_bytes(Register result, Register length, int element_shift, Register temporary,
                                          Label& slow) {
  // Taken as unsigned, a negative length needs at least 2 GiB, which no buffer has.
  mov(dword, temporary, length);
  allocate_array_of_size(result, length, temporary, element_shift, temporary, slow);
}

void MacroAssembler::allocate_array_of_size(Register result, Register length, Register size, int shift,
                                            Register temporary, Label& slow) {
  mov(qword, result, THREAD_ADDRESS(allocation.top));
  lea(qword, temporary, Address{result, size, shift, Array::elements_offset + object_alignment - 1});
  and_(qword, temporary, -static_cast<int32_t>(object_alignment));
  commit_allocation(result, temporary, slow);
  mov(dword, length_address(result), length);
}

void MacroAssembler::store_header(Register object, Register type, Register temporary) {
  mov(dword, temporary, MEMBER_ADDRESS(type, Class, index));
  shl(dword, temporary, header::class_shift);
  mov(dword, header_address(object), temporary);
}

void MacroAssembler::enter_monitor(Register object, Register temporary, Register second_temporary, Label& slow) {
  Register entry = temporary;
  Register newest = second_temporary;
  Label first_time;
  Label record;
  mov(dword, newest, THREAD_ADDRESS(locks.top));
  cmp(dword, newest, THREAD_ADDRESS(locks.limit));
  jump_if(Condition::above_equal, slow);
  shl(qword, newest, 3);
  add(qword, newest, THREAD_ADDRESS(locks.entries));
  load_locked_object(entry, Address{newest});
  cmp(operand_size(BasicType::reference), entry, object);
  jump_if(Condition::not_equal, first_time, Reach::short_);
  bts(qword, entry, reentered_bit);
  jmp(record, Reach::short_);
  bind(first_time);
  load_extended(BasicType::reference, entry, object);
  lock();
  bts(dword, header_address(object), locked_bit);
  jump_if(Condition::carry, slow);
  bind(record);
  mov(qword, Address{newest, 8}, entry);
  inc(dword, THREAD_ADDRESS(locks.top));
}

void MacroAssembler::exit_monitor(Register object, Register temporary, Label& slow) {
  Label contended;
  Label release;
  mov(dword, temporary, THREAD_ADDRESS(locks.top));
  mov(qword, rax, THREAD_ADDRESS(locks.entries));
  mov(qword, temporary, Address{rax, temporary, 3});
  load_locked_object(rax, temporary);
  cmp(operand_size(BasicType::reference), rax, object);
  jump_if(Condition::not_equal, slow);
  test(qword, temporary, temporary);
  jump_if(Condition::sign, release, Reach::short_);
  mov(dword, rax, header_address(object));
  test(byte, rax, header::parked);
  jump_if(Condition::not_zero, slow);
  mov(dword, temporary, rax);
  shr(dword, temporary, header::class_shift);
  cmp(byte, Address{heap_base_register, temporary, 0, contended_classes_offset}, 0);
  jump_if(Condition::not_equal, contended, Reach::short_);
  // Just this byte, as another thread may be writing the hash bits.
  and_(byte, header_address(object), static_cast<int8_t>(~header::locked));
  jmp(release, Reach::short_);
  bind(contended);
  lea(dword, temporary, Address{rax, -static_cast<int32_t>(header::locked)});
  lock();
  cmpxchg(dword, header_address(object), temporary);
  jump_if(Condition::not_equal, slow);
  bind(release);
  dec(dword, THREAD_ADDRESS(locks.top));
}

void MacroAssembler::select_virtual_method(Register receiver, int32_t dispatch_index) {
  load_class(method_register, receiver);
  mov(qword, method_register, Address{method_register, static_cast<int32_t>(sizeof(Class)) + (8 * dispatch_index)});
}

void MacroAssembler::select_interface_method(Register receiver, Address inline_cache, Label& miss) {
  load_class_index(receiver_index_register, receiver);
  mov(qword, method_register, inline_cache + offsetof(InlineCache, last));
  cmp(dword, method_register, receiver_index_register);
  jump_if(Condition::not_equal, miss);
  load_class_at(rax, receiver_index_register);
  shr(qword, method_register, 32);
  mov(qword, method_register, Address{rax, method_register, 3, sizeof(Class)});
}

void MacroAssembler::poll(Label& slow) {
  cmp(qword, rsp, THREAD_ADDRESS(poll_limit));
  jump_if(Condition::below, slow);
}

void MacroAssembler::full_fence() {
  // Cheaper than mfence. The word is in the red zone, away from the slots that were just written.
  lock();
  add(dword, Address{rsp, -64}, 0);
}

void MacroAssembler::truncate_float(Size to_size, Size from_size, Register to, Xmm from, Label& special) {
  // The processor gives the least integer for NaN and for all that is out of range, and only that overflows here.
  float_to_int(to_size, from_size, to, from);
  cmp(to_size, to, 1);
  jump_if(Condition::overflow, special);
}

void MacroAssembler::saturate_float(Size to_size, Size from_size, Register to, Xmm from, Label& done) {
  mov(dword, to, 0);
  fcompare(from_size, from, from);
  jump_if(Condition::parity, done);
  // From the sign: 0...0 or 1...1 becomes 01...1 or 10...0.
  fmov(from_size, to, from);
  if (from_size == dword) movsx(qword, dword, to, to);
  sar(qword, to, 63);
  not_(to_size, to);
  btc(to_size, to, to_size == qword ? 63 : 31);
  jmp(done);
}

}  // namespace carafe::x86_64
