#include "compiler/ir/conditions.h"

namespace carafe::compiler {
namespace {

bool is_negative_form(Condition condition) { return (static_cast<int>(condition) & 1) != 0; }

std::optional<bool> unless(bool is_negated, std::optional<bool> outcome) {
  return outcome ? std::optional(*outcome != is_negated) : std::nullopt;
}

bool holds_for_integers(Condition condition, int64_t a, int64_t b) {
  // Sign extension keeps the unsigned order of i32s.
  switch (condition) {
    case Condition::equal: return a == b;
    case Condition::less: return a < b;
    case Condition::greater: return a > b;
    case Condition::below: return static_cast<uint64_t>(a) < static_cast<uint64_t>(b);
    case Condition::above: return static_cast<uint64_t>(a) > static_cast<uint64_t>(b);
    default: return !holds_for_integers(negated(condition, Kind::i64), a, b);
  }
}

double floating_value(const Node& number) {
  if (number.kind() == Kind::f64) return std::bit_cast<double>(number.bits);
  return std::bit_cast<float>(static_cast<uint32_t>(number.bits));
}

bool holds_for_floats(Condition condition, double a, double b) {
  switch (condition) {
    case Condition::equal: return a == b;
    case Condition::less: return a < b;
    case Condition::greater: return a > b;
    case Condition::less_equal: return a <= b;
    case Condition::greater_equal: return a >= b;
    default: return !holds_for_floats(negated(condition, Kind::f64), a, b);
  }
}

bool is_mirror_load(const Node& node) { return node.op == Op::load && node.access.location == Location::class_mirror; }

// The Class* that `node` mirrors, if that is at hand.
Node* class_behind(Graph& graph, Node* node) {
  node = unrefined(node);
  if (is_mirror_load(*node)) return current(node->input(0));
  if (node->op != Op::object || node->is_null()) return nullptr;
  ClassId mirrored = graph.vm.mirrored_class(node->object);
  return mirrored == ClassId::none ? nullptr : graph.class_pointer(mirrored);
}

std::optional<bool> decide_identity(Graph& graph, Test& test) {
  bool is_negated = test.condition == Condition::not_equal;
  if (test.b->is_null() && test.a->type.is_non_null) return is_negated;
  if (is_mirror_load(*unrefined(test.a))) {
    if (Node* other = class_behind(graph, test.b)) {
      test = {test.condition, class_behind(graph, test.a), other};
      return decide(graph, test);
    }
  }
  return std::nullopt;
}

// A flag that was made by a test, and is compared with a constant, stands for that test.
std::optional<bool> decide_flag(Graph& graph, Test& test) {
  const Node& flag = *test.a;
  bool is_compare = flag.op == Op::compare;
  if (!is_compare && !(flag.input(2)->is_number() && flag.input(3)->is_number())) return std::nullopt;
  bool if_set = holds_for_integers(test.condition, is_compare ? 1 : flag.input(2)->bits, test.b->bits);
  bool if_clear = holds_for_integers(test.condition, is_compare ? 0 : flag.input(3)->bits, test.b->bits);
  if (if_set == if_clear) return if_set;
  test = if_set ? Test::of(flag) : !Test::of(flag);
  return decide(graph, test);
}

bool are_disjoint(VmQuery& vm, const Type& type, ClassId wanted) {
  if (type.bound == ClassId::none) return false;
  const ClassFacts& bound = vm.facts(type.bound);
  if (type.is_exact || bound.is_leaf) return true;
  const ClassFacts& other = vm.facts(wanted);
  if (bound.is_interface() || other.is_interface() || (bound.is_array() && other.is_array())) return false;
  return !vm.is_subtype(wanted, type.bound);
}

}  // namespace

std::optional<bool> decide_by_ranges(Condition condition, const Type& a, const Type& b) {
  switch (condition) {
    case Condition::equal:
      if (a.high < b.low || a.low > b.high) return false;
      if (a.low == a.high && b.low == b.high) return true;
      return std::nullopt;
    case Condition::less:
      if (a.high < b.low) return true;
      if (a.low >= b.high) return false;
      return std::nullopt;
    case Condition::below:
      if (b.low == 0 && b.high == 0) return false;
      if (a.low >= 0 && b.low >= 0) return decide_by_ranges(Condition::less, a, b);
      if (a.high < 0 && b.low >= 0) return false;
      return std::nullopt;
    case Condition::greater:
    case Condition::above: return decide_by_ranges(mirrored(condition), b, a);
    default: return unless(true, decide_by_ranges(negated(condition, Kind::i32), a, b));
  }
}

std::optional<bool> decide_by_class(Graph& graph, Test& test, const Type& type) {
  bool is_negated = is_negative_form(test.condition);
  Condition positive = is_negated ? negated(test.condition, Kind::ref) : test.condition;
  auto become = [&](Condition condition, Node* b) {
    test = {is_negated ? negated(condition, Kind::ref) : condition, test.a, b};
    return std::nullopt;
  };
  if (test.a->is_null()) return unless(is_negated, positive == Condition::castable);
  if (type.is_non_null && (positive == Condition::instance || positive == Condition::castable)) {
    positive = Condition::subtype;
    become(positive, test.b);
  }
  if (test.b->op != Op::class_pointer) return std::nullopt;

  VmQuery& vm = graph.vm;
  ClassId wanted = test.b->class_id;
  if (test.a->op == Op::class_pointer) return unless(is_negated, vm.is_subtype(test.a->class_id, wanted));
  if (test.a->kind() != Kind::ref) return std::nullopt;
  if (positive == Condition::exact) {
    if (type.bound == ClassId::none) return std::nullopt;
    if (type.is_exact || vm.facts(type.bound).is_leaf) return unless(is_negated, type.bound == wanted);
    return vm.is_subtype(wanted, type.bound) ? std::nullopt : unless(is_negated, false);
  }
  if (type.bound == ClassId::none ? vm.facts(wanted).name == "java/lang/Object" : vm.is_subtype(type.bound, wanted)) {
    return positive == Condition::instance ? become(Condition::not_equal, graph.null()) : unless(is_negated, true);
  }
  if (are_disjoint(vm, type, wanted)) {
    return positive == Condition::castable ? become(Condition::equal, graph.null()) : unless(is_negated, false);
  }
  return std::nullopt;
}

std::optional<bool> decide(Graph& graph, Test& test) {
  if (tests_class(test.condition)) return decide_by_class(graph, test, test.a->type);
  if (test.a->is_constant() && !test.b->is_constant()) test = {mirrored(test.condition), test.b, test.a};
  Node* a = unrefined(test.a);
  Node* b = unrefined(test.b);
  if (is_floating(a->kind())) {
    if (a->is_number()) return holds_for_floats(test.condition, floating_value(*a), floating_value(*b));
    return std::nullopt;
  }
  if (a == b) return holds_for_integers(test.condition, 0, 0);
  if (a->is_constant() && a->op == b->op) return holds_for_integers(test.condition, a->bits, b->bits);
  if (a->kind() == Kind::ref) return decide_identity(graph, test);
  if (a->op == Op::class_of && b->op == Op::class_pointer) {
    test = {test.condition == Condition::equal ? Condition::exact : Condition::not_exact, current(a->input(0)), b};
    return decide(graph, test);
  }
  if (b->is_number() && (a->op == Op::compare || a->op == Op::select)) return decide_flag(graph, test);
  if (a->kind() == Kind::i32) return decide_by_ranges(test.condition, a->type, b->type);
  return std::nullopt;
}

}  // namespace carafe::compiler
