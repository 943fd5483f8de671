// Conditions and what they steer. A comparison and its jump are one instruction, so the flags never outlive one.
#include "compiler/x86_64/selector.h"

namespace carafe::x86_64 {
namespace {

using Relation = compiler::Condition;

// For the relations of numbers, in their order.
constexpr Condition integer_conditions[] = {Condition::equal,         Condition::not_equal,   Condition::less,
                                            Condition::greater_equal, Condition::greater,     Condition::less_equal,
                                            Condition::below,         Condition::above_equal, Condition::above,
                                            Condition::below_equal};

// Each relation stands before its opposite.
bool is_negative(Relation relation) { return (static_cast<int>(relation) & 1) != 0; }
Relation positive(Relation relation) { return static_cast<Relation>(static_cast<int>(relation) & ~1); }

// Jumps to `target` if the test's outcome is `outcome`.
void jump_on(CodeEmitter& code, const Test& test, bool outcome, Label& target) {
  Label onward;
  const Condition holds = outcome ? test.evaluate(code, target, onward) : test.evaluate(code, onward, target);
  code.jump_if(outcome ? holds : negate(holds), target);
  code.bind(onward);
}

}  // namespace

bool Test::is_straight() const {
  if (shape == Shape::floats) return tests_order(relation);
  return shape != Shape::secondary_class && !may_be_null;
}

Condition Test::evaluate(CodeEmitter& code, Label& holds, Label& fails) const {
  if (shape < Shape::floats) return compare_integers(code);
  if (shape == Shape::floats) return compare_floats(code, holds, fails);
  Label& yes = is_negative(relation) ? fails : holds;
  Label& no = is_negative(relation) ? holds : fails;
  if (may_be_null) {
    code.test(size_of(Kind::ref), left.reg(), left.reg());
    code.jump_if(Condition::zero, positive(relation) == Relation::castable ? yes : no);
  }
  compare_classes(code, no);
  return is_negative(relation) ? Condition::not_equal : Condition::equal;
}

Condition Test::compare_integers(CodeEmitter& code) const {
  if (shape == Shape::masked) {
    right.is_immediate() ? code.test(size, code.operand(left), right.immediate)
                         : code.test(size, code.operand(left), right.reg());
  } else if (shape == Shape::in_memory) {
    code.may_fault();
    right.is_immediate() ? code.cmp(size, memory.address(), right.immediate)
                         : code.cmp(size, memory.address(), right.reg());
  } else if (!right.is_immediate()) {
    code.cmp(size, left.reg(), code.operand(right));
  } else if (right.immediate == 0 && left.is_register()) {
    code.test(size, left.reg(), left.reg());
  } else {
    code.cmp(size, code.operand(left), right.immediate);
  }
  return integer_conditions[static_cast<int>(relation)];
}

// An unordered comparison sets the parity flag, and looks like both `below` and `equal`. The operands are in such an
// order that it then gives the right answer; see make_test.
Condition Test::compare_floats(CodeEmitter& code, Label& holds, Label& fails) const {
  code.fcompare(size, left.xmm(), code.xmm_operand(right));
  if (!tests_order(relation)) code.jump_if(Condition::parity, relation == Relation::equal ? fails : holds);
  if (relation == Relation::greater) return Condition::above;
  if (relation == Relation::greater_equal) return Condition::above_equal;
  return integer_conditions[static_cast<int>(relation)];
}

// Sets the zero flag if the left side is a subtype of the right.
void Test::compare_classes(CodeEmitter& code, Label& fails) const {
  const Register loaded = temporaries[0].reg();
  code.may_fault();
  if (shape == Shape::exact_class) {
    is_left_object ? code.load_class_index(loaded, left.reg())
                   : code.mov(dword, loaded, MEMBER_ADDRESS(left.reg(), Class, index));
    code.cmp_wide(dword, loaded, 0);
    return code.relocate(Relocation::Kind::class_index, super);
  }
  if (is_left_object) code.load_class(loaded, left.reg());
  const Register type = is_left_object ? loaded : left.reg();
  if (shape == Shape::primary_class) {
    code.cmp_wide(dword, MEMBER_ADDRESS(type, Class, display) + (4 * display_slot), 0);
    return code.relocate(Relocation::Kind::class_index, super);
  }
  const Register first = temporaries[1].reg();
  const Register second = temporaries[2].reg();
  if (shape == Shape::secondary_class) {
    if (is_left_object && is_super_interface) return search_interfaces(code, fails);
    if (type != loaded) code.mov(qword, loaded, type);
    code.mov(qword, first, code.link(super));
    return code.check_secondary_subtype(loaded, first, second, fails);
  }
  code.test_display(type, right.reg(), first, second);
  code.seldom(Condition::not_equal, [=, &code, supertype = right.reg()] {
    code.push(type);
    code.push(supertype);
    code.call_stub(Stub::is_subtype);
    code.pop(first);
    code.pop(second);
    code.cmp(byte, first, 1);
  });
}

// No object's class is the interface itself, so its index is all that is needed.
void Test::search_interfaces(CodeEmitter& code, Label& fails) const {
  const Register type = temporaries[0].reg();
  const Register index = temporaries[1].reg();
  const Register filter = temporaries[2].reg();
  code.mov(dword, index, 0);
  code.relocate(Relocation::Kind::class_index, super);
  code.mov(qword, filter, MEMBER_ADDRESS(type, Class, secondary_filter));
  code.bt(qword, filter, index);
  code.jump_if(Condition::no_carry, fails);
  code.find_secondary(type, index, filter, fails);
}

bool Selector::can_fold_into_test(const Node& node, const Node& user) const {
  if ((user.op != Op::branch && user.op != Op::guard) || tests_class(user.condition) || is_floating(node.kind()) ||
      !is_only_for(node, user)) {
    return false;
  }
  const Node* other = user.input(user.input(0) == &node ? 1 : 0);
  if (node.op == Op::bit_and) return !tests_order(user.condition) && other->is_number(0);
  if (node.state || node.access.is_weak || (node.access.is_lock_entry && are_references_wide())) return false;
  // An instruction has one state.
  if (deferred_null_check_ && user.state && deferred_null_check_->state != user.state) return false;
  if (operand_size(node.access.type) >= dword) return true;
  return !tests_order(user.condition) && other->is_number() &&
         other->type.is_within(compiler::Type::stored(node.access.type));
}

void Selector::make_folded_test(const Node& node, const Node& folded, Test& test) {
  if (folded.op == Op::bit_and) {
    test.shape = Test::Shape::masked;
    test.left = any(folded.input(0));
    test.right = register_or_immediate(folded.input(1));
    if (test.right.is_immediate() && fits<uint8_t>(test.right.immediate)) test.size = byte;
    return;
  }
  const bool is_left = node.input(0) == &folded;
  if (!is_left) test.relation = mirrored(test.relation);
  test.shape = Test::Shape::in_memory;
  test.size = operand_size(folded.access.type);
  test.memory = memory_operand(folded, Role::input);
  test.right = register_or_immediate(node.input(is_left ? 1 : 0));
  add_fault_site(folded);
}

const Test* Selector::make_test(const Node& node) {
  const Node* left = node.input(0);
  const Node* right = node.input(1);
  Test& test = *arena_.make<Test>();
  test.relation = node.condition;
  test.size = size_of(left->kind());
  if (const Node* folded = std::exchange(folded_, nullptr)) {
    make_folded_test(node, *folded, test);
  } else if (tests_class(test.relation)) {
    make_class_test(node, test);
  } else if (is_floating(left->kind())) {
    const Relation relation = test.relation;
    if (relation == Relation::less || relation == Relation::less_equal || relation == Relation::above ||
        relation == Relation::above_equal) {
      std::swap(left, right);
      test.relation = mirrored(relation);
    }
    test.shape = Test::Shape::floats;
    test.left = in_register(left);
    test.right = any(right);
  } else {
    test.shape = Test::Shape::integers;
    test.left = immediate_of(right) ? any(left) : in_register(left);
    test.right = any_or_immediate(right);
  }
  return &test;
}

void Selector::make_class_test(const Node& node, Test& test) {
  const Node* left = node.input(0);
  const Node* right = node.input(1);
  const Relation relation = positive(node.condition);
  test.left = in_register(left);
  test.is_left_object = left->kind() == Kind::ref;
  test.may_be_null = (relation == Relation::instance || relation == Relation::castable) && !left->type.is_non_null;
  test.shape = Test::Shape::any_class;
  if (right->op == Op::class_pointer) {
    const compiler::ClassFacts& super = graph_.vm.facts(right->class_id);
    test.super = right->class_id;
    test.display_slot = super.display_slot;
    test.is_super_interface = super.is_interface();
    if (relation == Relation::exact || super.is_leaf) {
      test.shape = Test::Shape::exact_class;
    } else if (super.display_slot < Class::display_depth) {
      test.shape = Test::Shape::primary_class;
    } else if (!super.is_array()) {
      test.shape = Test::Shape::secondary_class;
    }
  }
  if (test.shape == Test::Shape::any_class) test.right = in_register(right);
  const int temporary_count = test.shape >= Test::Shape::secondary_class ? 3 : 1;
  for (int i = 0; i < temporary_count; i++) test.temporaries[i] = temporary();
  if (deferred_null_check_) add_fault_site(node);
}

void Selector::select_compare(const Node& node) {
  const Test* test = make_test(node);
  const Use out = result(node);
  emit([=](CodeEmitter& code) {
    Label holds;
    Label fails;
    const Condition condition = test->evaluate(code, holds, fails);
    if (test->is_straight()) {
      code.set(condition, out.reg());
      return code.movzx(byte, out.reg(), out.reg());
    }
    Label done;
    code.jump_if(negate(condition), fails, Reach::short_);
    code.bind(holds);
    code.mov(dword, out.reg(), 1);
    code.jmp(done, Reach::short_);
    code.bind(fails);
    code.xor_(dword, out.reg(), out.reg());
    code.bind(done);
  });
}

void Selector::select_select(const Node& node) {
  const Test* test = make_test(node);
  const Use chosen = in_register(node.input(2));
  const Use otherwise = in_register(node.input(3));
  const Use out = result(node);
  emit([=, size = size_of(node.kind())](CodeEmitter& code) {
    if (!test->is_straight()) {
      Label fails;
      Label done;
      jump_on(code, *test, false, fails);
      code.move(out, chosen);
      code.jmp(done, Reach::short_);
      code.bind(fails);
      code.move(out, otherwise);
      return code.bind(done);
    }
    Label unused;
    const Condition holds = test->evaluate(code, unused, unused);
    if (out.is_with(chosen)) return code.cmov(negate(holds), size, out.reg(), otherwise.reg());
    code.move(out, otherwise);  // Between registers, which keeps the flags.
    code.cmov(holds, size, out.reg(), chosen.reg());
  });
}

void Selector::select_guard(const Node& node) {
  const Test* test = make_test(node);
  if (pending_.site) {
    pending_.site->node = &node;
    pending_.site->kind = SiteKind::trap;
    pending_.site->checks_null = true;
  } else {
    add_site(node, SiteKind::trap);
  }
  emit([=](CodeEmitter& code) { jump_on(code, *test, false, code.trap()); });
}

void Selector::select_spend(const Node& node) {
  add_site(node, SiteKind::trap);
  emit([amount = static_cast<int32_t>(node.index)](CodeEmitter& code) {
    code.sub(dword, code.link(Link::Kind::budget, 0U), amount);
    code.jump_if(Condition::less, code.trap());
  });
}

void Selector::select_gate(const Node& node) {
  add_site(node, SiteKind::trap);
  emit([number = node.index](CodeEmitter& code) { code.open_gate(number); });
}

void Selector::select_branch(const Node& node) {
  const Test* test = make_test(node);
  emit([=, &block = block_->ir, &function = function_](CodeEmitter& code) {
    Label& holds = code.label_of(block.successors[0]);
    Label& fails = code.label_of(block.successors[1]);
    const Condition condition = test->evaluate(code, holds, fails);
    // If neither follows, the likelier one gets the first jump.
    const bool is_likely =
        function.block_of(block.successors[0]).frequency >= function.block_of(block.successors[1]).frequency;
    const bool jumps_if_holds = code.is_next(fails) || (is_likely && !code.is_next(holds));
    code.jump_if(jumps_if_holds ? condition : negate(condition), jumps_if_holds ? holds : fails);
    code.go_to(jumps_if_holds ? fails : holds);
  });
}

void Selector::select_jump(const Block& block) {
  const Block* target = block.successors.front();
  if (!target->phis.empty()) {
    const size_t edge = target->predecessor_index(&block);
    block_->phi_inputs = arena_.make_array<MachineOperand>(target->phis.size());
    for (size_t i = 0; i < target->phis.size(); i++) {
      MachineValue& input = value_of(target->phis[i]->input(edge));
      block_->phi_inputs[i].value = &input;
      // The phi of a loop that the value goes round counts most.
      if (!input.constant && (!input.phi || target->id <= block.id)) input.phi = &value_of(target->phis[i]);
    }
  }
  emit([=](CodeEmitter& code) { code.go_to(code.label_of(target)); });
}

void Selector::select_exit(const Node& node) {
  if (node.op == Op::unreachable) return emit([](CodeEmitter& code) { code.ud2(); });
  if (node.op == Op::deoptimize) {
    add_site(node, SiteKind::trap);
    return emit([](CodeEmitter& code) { code.call_stub_at_site(Stub::deoptimize); });
  }
  const Use outcome = node.inputs.empty() ? Use{} : any(node.input(0));
  const Place place = outcome.operand ? result_place(node.input(0)->kind()) : home;
  if (outcome.operand && outcome.operand->value->hint == home) outcome.operand->value->hint = place;
  emit([=, op = node.op](CodeEmitter& code) {
    if (outcome.operand) code.move(place, outcome);
    code.leave_frame();
    op == Op::unwind ? code.jump_to_stub(Stub::unwind) : code.ret();
  });
}

}  // namespace carafe::x86_64
