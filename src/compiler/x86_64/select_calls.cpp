// Calls, and the fast paths that fall back to a stub: allocation, monitors and polls.
#include "compiler/x86_64/selector.h"

namespace carafe::x86_64 {
namespace {

constexpr RegisterSet all_registers = allocatable_registers[0] | allocatable_registers[1];
constexpr RegisterSet kept_by_c = registers(rbx, r12, r13);

void pass_arguments(CodeEmitter& code, const Node& call, std::span<const MachineOperand> arguments) {
  ArgumentPlacer placer = placer_for(call);
  for (const MachineOperand& argument : arguments) {
    const Kind kind = argument.value->kind;
    const ArgumentPlace place = place_next(placer, kind);
    const Storage to =
        place_of(place) == home ? code.outgoing_argument(place.number) : Storage{.place = place_of(place)};
    code.add_transfer({.to = to, .from = Storage::of(argument), .kind = kind});
  }
  code.make_transfers();
}

void select_interface_method(CodeEmitter& code, const Node& call) {
  const Address cache = code.inline_cache(call.call);
  auto [miss, found] = code.slow_path([=, &code] {
    code.lea(qword, MacroAssembler::inline_cache_register, cache);
    code.call_stub(Stub::find_interface_method);
  });
  code.select_interface_method(argument_registers[0], cache, miss);
  code.bind(found);
}

void call_function(CodeEmitter& code, const Node& call) {
  const Address function = code.link(Link::Kind::function, static_cast<uint32_t>(call.function));
  if (call.op == Op::call_leaf) {
    code.call(function);
  } else {
    code.mov(qword, method_register, function);
    code.call_stub_at_site(Stub::call_runtime);
  }
  // C leaves the upper half of an int undefined.
  if (call.kind() == Kind::i32) code.mov(dword, result_register, result_register);
}

void call_method(CodeEmitter& code, const Node& call, int32_t dispatch_index) {
  if (call.op == Op::call_direct) {
    code.mov(qword, method_register, code.link(call.call.method));
  } else if (call.op == Op::call_virtual) {
    code.select_virtual_method(argument_registers[0], dispatch_index);
  } else {
    select_interface_method(code, call);
  }
  code.call(MEMBER_ADDRESS(method_register, Method, compiled_entry));
  code.record_return();
}

void store_new_header(CodeEmitter& code, Register object, ClassId type) {
  code.mov(dword, header_address(object), 0);
  code.relocate(Relocation::Kind::class_header, type);
}

void allocate_instance(CodeEmitter& code, const compiler::VmQuery& vm, ClassId type, Register out, Register scratch) {
  auto [slow, done] = code.slow_path([=, &code] {
    code.push(code.link(type));
    code.call_stub_at_site(Stub::allocate_instance);
    code.pop(out);
  });
  code.allocate_bytes(out, static_cast<int32_t>(vm.facts(type).instance_size), scratch, slow);
  store_new_header(code, out, type);
  code.bind(done);
}

}  // namespace

void Selector::select_call(const Node& node) {
  ArgumentPlacer placer = placer_for(node);
  for (const Node* input : node.inputs) {
    MachineValue& value = *any(input).operand->value;
    const Place place = place_of(place_next(placer, value.kind));
    if (value.hint == home) value.hint = place;
  }
  const std::span<const MachineOperand> arguments = pending_.operands;
  const Use out = node.kind() == Kind::none ? Use{} : result(node, result_place(node.kind()));
  const bool is_leaf = node.op == Op::call_leaf;
  const bool is_method = !is_leaf && node.op != Op::call_runtime;
  CHECK(node.op != Op::call_runtime || placer.stack_words() == 0);
  if (!is_leaf) add_site(node, SiteKind::call);
  clobber(is_leaf ? all_registers & ~kept_by_c : all_registers);
  pending_.is_call = true;
  needs_.has_frame = true;
  needs_.calls_java |= !is_leaf;
  needs_.outgoing_words = std::max(needs_.outgoing_words, placer.stack_words());

  const int32_t dispatch_index = is_method ? graph_.vm.facts(node.call.method).dispatch_index : 0;
  emit([=, &node](CodeEmitter& code) {
    pass_arguments(code, node, arguments);
    code.clear_upper_halves();
    is_method ? call_method(code, node, dispatch_index) : call_function(code, node);
    if (out.operand && !out.operand->is_last_use) code.move(out, result_place(node.kind()));
  });
}

void Selector::select_new_instance(const Node& node) {
  const Use scratch = temporary();
  const Use out = result(node);
  add_site(node, SiteKind::slow_path);
  emit([=, &node, &vm = graph_.vm](CodeEmitter& code) {
    allocate_instance(code, vm, node.class_id, out.reg(), scratch.reg());
  });
}

void Selector::select_box(const Node& node) {
  const Use value = late_register(node.input(0));
  const Use scratch = temporary();
  const Use out = result(node);
  add_site(node, SiteKind::slow_path);
  const int32_t cached_count = graph_.vm.array_length(node.input(1)->object).value();
  emit([=, &node, &vm = graph_.vm](CodeEmitter& code) {
    const Size size = size_of(node.input(0)->kind());
    const Register index = scratch.reg();
    Label fresh;
    Label done;
    code.lea(size, index, Address{value.reg(), -compiler::first_cached_box});
    code.cmp(size, index, cached_count);
    code.jump_if(Condition::above_equal, fresh);
    code.mov(size_of(Kind::ref), out.reg(), code.link(node.input(1)->object));
    code.lea(qword, out.reg(), header_address(out.reg()));
    code.mov(size_of(Kind::ref), out.reg(),
             Address{out.reg(), index, static_cast<int>(size_of(Kind::ref)), Array::elements_offset});
    code.jmp(done);
    code.bind(fresh);
    allocate_instance(code, vm, node.class_id, out.reg(), scratch.reg());
    code.mov(size, field_address(out.reg(), static_cast<int32_t>(node.input(2)->bits)), value.reg());
    code.bind(done);
  });
}

void Selector::select_new_array(const Node& node) {
  constexpr int32_t longest_fixed_length = 1 << 16;
  const int shift = graph_.vm.facts(node.class_id).element_shift;
  const std::optional<int32_t> known = immediate_of(node.input(0));
  const bool is_fixed = known && *known >= 0 && *known <= longest_fixed_length;
  const Use length = is_fixed ? Use{.immediate = *known} : late_register(node.input(0));
  const Use scratch = temporary();
  const Use out = result(node);
  add_site(node, SiteKind::slow_path);
  emit([=, type = node.class_id](CodeEmitter& code) {
    auto [slow, done] = code.slow_path([=, &code] {
      code.push(code.link(type));
      is_fixed ? code.push(length.immediate) : code.push(length.reg());
      code.call_stub_at_site(Stub::allocate_array);
      code.pop(out.reg());
      code.pop(scratch.reg());
    });
    if (is_fixed) {
      const int32_t size = align_up(Array::elements_offset + (length.immediate << shift), object_alignment);
      code.allocate_bytes(out.reg(), size, scratch.reg(), slow);
      code.mov(dword, length_address(out.reg()), length.immediate);
    } else {
      code.allocate_array_bytes(out.reg(), length.reg(), shift, scratch.reg(), slow);
    }
    store_new_header(code, out.reg(), type);
    code.bind(done);
  });
}

void Selector::select_monitor_enter(const Node& node) {
  const Use object = late_register(node.input(0));
  const Use first = temporary();
  const Use second = temporary();
  add_site(node, SiteKind::slow_path);
  emit([=](CodeEmitter& code) {
    auto [slow, done] = code.slow_path([=, &code] {
      code.push(object.reg());
      code.call_stub_at_site(Stub::enter_monitor);
      code.pop(first.reg());
    });
    code.enter_monitor(object.reg(), first.reg(), second.reg(), slow);
    code.bind(done);
  });
}

void Selector::select_monitor_exit() {
  const Use object = temporary();
  const Use scratch = temporary();
  clobber(registers(rax));
  emit([=](CodeEmitter& code) {
    auto [slow, done] = code.slow_path([=, &code] {
      code.push(object.reg());
      code.call_stub(Stub::exit_monitor);
      code.pop(object.reg());
    });
    code.mov(dword, scratch.reg(), THREAD_ADDRESS(locks.top));
    code.mov(qword, rax, THREAD_ADDRESS(locks.entries));
    code.load_locked_object(object.reg(), Address{rax, scratch.reg(), 3});
    code.exit_monitor(object.reg(), scratch.reg(), slow);
    code.bind(done);
  });
}

void Selector::select_poll(const Node& node) {
  add_site(node, SiteKind::slow_path);
  emit([](CodeEmitter& code) {
    auto [slow, done] = code.slow_path([&code] { code.call_stub_at_site(Stub::poll); });
    code.poll(slow);
    code.bind(done);
  });
}

}  // namespace carafe::x86_64
