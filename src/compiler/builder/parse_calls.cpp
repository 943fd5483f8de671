// Calls: finding the one method that a call can reach, and seeing through method handles.

#include "compiler/builder/intrinsics.h"
#include "compiler/ir/explainer.h"

namespace carafe::compiler {

Type Parser::declared_type(MethodId method, std::string_view descriptor) {
  Kind kind = kind_of(basic_type_of(descriptor[0]));
  return kind == Kind::ref ? Type::instance(vm.declared_bound(method, descriptor)) : kind;
}

void Parser::parse_invoke() {
  std::optional<CallFacts> call = vm.resolve_call(method_, bci_);
  if (!call) return trap(Reason::unresolved);
  const MethodFacts& callee = vm.facts(call->method);
  if (callee.is_static() && callee.linker == Linker::none && !require_initialized(callee.holder)) return;

  profile_.count(bci_, Counted::calls);
  uint32_t slot_count = callee.argument_slots - (call->appendix ? 1 : 0);
  frame_.top -= slot_count;
  ArenaVector<Node*> arguments(graph.arena);
  arguments.reserve(callee.argument_slots);
  for (Node* slot : frame_.slots.subspan(frame_.top, slot_count)) {
    if (slot) arguments.push_back(slot);
  }
  if (call->appendix) arguments.push_back(graph.object(*call->appendix));
  push(invoke(*call, arguments));
}

Node* Parser::invoke(CallFacts call, std::span<Node*> arguments) {
  if (call.dispatch == Dispatch::static_) return invoke_directly(call.method, arguments);
  Node*& receiver = arguments.front();
  receiver = null_checked(receiver);
  if (!emit.is_reachable()) return nullptr;
  if (call.dispatch == Dispatch::interface) {
    if (call.receiver_bound == ClassId::none) call.receiver_bound = vm.facts(call.method).holder;
  } else if (call.receiver_bound != ClassId::none) {
    guard({Condition::subtype, receiver, graph.class_pointer(call.receiver_bound)}, Reason::class_check);
  }
  MethodId target = call.dispatch == Dispatch::direct ? call.method : devirtualize(call, receiver);
  if (target != MethodId::none) {
    receiver = cast(receiver, vm.facts(target).holder);
    return invoke_directly(target, arguments);
  }
  return invoke_by_profile(call, arguments);
}

MethodId Parser::devirtualize(const CallFacts& call, Node*& receiver) {
  ClassId declared = call.receiver_bound != ClassId::none ? call.receiver_bound : vm.facts(call.method).holder;
  ClassId bound = receiver->type.bound;
  if (bound != ClassId::none && !vm.facts(bound).is_interface() && vm.is_subtype(bound, declared)) {
    bool is_exact = receiver->type.is_exact || vm.facts(bound).is_leaf;
    return is_exact ? vm.select_method(call.method, bound) : vm.assume_unique_target(call.method, bound);
  }
  if (!vm.facts(declared).is_interface()) return vm.assume_unique_target(call.method, declared);

  // The verifier proves nothing about interfaces, so the receiver needs a test anyway.
  ClassId implementor = has_trapped(Reason::speculation) ? ClassId::none : vm.only_implementor(declared);
  if (implementor == ClassId::none) return MethodId::none;
  MethodId target = vm.assume_unique_target(call.method, implementor);
  if (target != MethodId::none) {
    guard({Condition::subtype, receiver, graph.class_pointer(implementor)}, Reason::speculation);
    receiver = cast(receiver, implementor);
  }
  return target;
}

Node* Parser::invoke_directly(MethodId method, std::span<Node*> arguments, float share) {
  if (!emit.is_reachable()) return nullptr;
  const MethodFacts& callee = vm.facts(method);
  if (callee.linker != Linker::none) {
    bool is_basic = callee.linker == Linker::invoke_basic;
    Node* named = is_basic ? arguments.front() : arguments.back();
    bool is_known = named->op == Op::object && !named->is_null();
    if (std::optional<CallFacts> target = is_known ? vm.linker_target(callee.linker, named->object) : std::nullopt) {
      return invoke(*target, is_basic ? arguments : arguments.first(arguments.size() - 1));
    }
    return call_java(Op::call_direct, {.method = method}, arguments);
  }

  if (callee.result_type == BasicType::void_ && vm.directive_for(method) == Directive::blackhole) {
    emit.add(graph.make(Op::keep_alive, {}, arguments));
    return nullptr;
  }
  if (callee.name == "<init>" && vm.facts(callee.holder).name == "java/lang/Object") {
    construct_object(arguments.front());
    return nullptr;
  }
  MethodNotes& notes = build_.notes_on(method);
  if (!std::exchange(notes.is_looked_up, true)) notes.intrinsic = find_intrinsic(vm, callee);
  if (notes.intrinsic && (notes.intrinsic->outlasts_traps || !has_trapped(Reason::intrinsic))) {
    IntrinsicCall call{.parser = *this, .method = method, .facts = callee, .arguments = arguments};
    const uint32_t first_node = graph.node_count();
    const std::optional<Node*> result = notes.intrinsic->build(call);
    if (result && graph.explainer) {
      graph.explainer->begin_call(method_, bci_, method, "yes: it is an intrinsic", first_node);
      graph.explainer->end_call();
    }
    if (result) return *result;
  }
  if (std::optional<Node*> result = try_to_inline(method, arguments, share)) return *result;
  return call_java(Op::call_direct, {.method = method}, arguments);
}

// All that Object's constructor does is to make its object finalizable.
void Parser::construct_object(Node* object) {
  const ClassFacts* bound = object->type.bound == ClassId::none ? nullptr : &vm.facts(object->type.bound);
  bool is_expected = bound && bound->has_finalizer;
  if (bound && !is_expected && (object->type.is_exact || bound->is_leaf)) return;
  if (is_expected || has_trapped(Reason::speculation)) {
    call_runtime(Function::register_finalizer, {}, {object});
    return;
  }
  Access flag{.offset = offsetof(Class, has_finalizer), .location = Location::immutable, .type = BasicType::boolean};
  Node* has_finalizer = emit.load(Type::stored(flag.type), emit.add(Op::class_of, Kind::i64, {object}), flag);
  guard({Condition::equal, has_finalizer, graph.i32(0)}, Reason::speculation);
}

Node* Parser::call_java(Op op, CallTarget target, Arguments arguments) {
  Node* call = graph.make(op, declared_type(target.method, result_of(vm.facts(target.method).descriptor)), arguments);
  call->call = target;
  add_call(call, state_after());
  return call->kind() == Kind::none ? nullptr : call;
}

}  // namespace carafe::compiler
