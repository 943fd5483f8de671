// Checks, exceptions and monitors.
//
// At first the code for a method expects no exception: a failing check leaves its instruction to the interpreter, and
// so does an exception that meets a handler or a monitor. Only where that has happened are the paths for them built.

#include "base/flags.h"
#include "compiler/builder/parser.h"
#include "object/thread_context.h"

namespace carafe::compiler {
namespace {

struct FailedCheck {
  Reason reason;
  Function make;
  std::string_view exception;
};

constexpr FailedCheck failed_checks[] = {
    {Reason::null_check, Function::null_pointer, "java/lang/NullPointerException"},
    {Reason::bounds_check, Function::index_out_of_bounds, "java/lang/ArrayIndexOutOfBoundsException"},
    {Reason::class_check, Function::class_cast, "java/lang/ClassCastException"},
    {Reason::store_check, Function::array_store, "java/lang/ArrayStoreException"},
    {Reason::zero_divisor, Function::division_by_zero, "java/lang/ArithmeticException"}};

Node* make_runtime_call(Graph& graph, Function function, Type type, std::initializer_list<Node*> arguments) {
  Node* call = graph.make(Op::call_runtime, type, arguments);
  call->function = function;
  return call;
}

}  // namespace

void Parser::trap(Reason reason) {
  Node* node = graph.make(Op::deoptimize, {});
  node->reason = reason;
  node->state = state_before();
  emit.end(node);
}

void Parser::guard(Test test, Reason reason) {
  if (std::optional<bool> holds = decide(graph, test)) return *holds ? void() : trap(reason);
  // A null_check node traps with that reason alone.
  bool is_null_check = reason == Reason::null_check;
  Node* node = is_null_check ? graph.make(Op::null_check, {}, {test.a}) : graph.make(Op::guard, {}, {test.a, test.b});
  node->condition = test.condition;
  node->reason = reason;
  node->state = state_before();
  emit.add(node);
}

void Parser::check(Test test, Reason reason, std::initializer_list<Node*> details) {
  if (!has_trapped(reason) || flags.deoptimize_on_throw) return guard(test, reason);
  auto [passed, failed] = emit.branch(test);
  emit.block = failed;
  const FailedCheck& row = *std::ranges::find(failed_checks, reason, &FailedCheck::reason);
  ClassId type = vm.bootstrap_class(row.exception);
  Node* call = make_runtime_call(graph, row.make, Type::instance(type, true, type != ClassId::none), details);
  throw_here(add_safepoint(call, state_before()));
  emit.block = passed;
}

Node* Parser::null_checked(Node* value) {
  if (value->type.is_non_null) return value;
  check({Condition::not_equal, value, graph.null()}, Reason::null_check);
  Type type = value->type;
  type.is_non_null = true;
  return refine_everywhere(value, type);
}

Node* Parser::refine_everywhere(Node* value, Type type) {
  Node* refined = emit.refine(value, type);
  std::replace(frame_.slots.begin(), frame_.slots.begin() + frame_.top, value, refined);
  return refined;
}

// Whether an exception that is thrown here needs more than that the compiled frame be dropped.
bool Parser::is_covered() const {
  return frame_.lock_count > 0 || !block_->handlers.empty() || (caller_ && caller_->is_covered());
}

Node* Parser::add_safepoint(Node* node, FrameState* state) {
  node->state = state;
  node->deoptimizes_on_throw = node->has(effect::throws) && is_covered();
  return emit.add(node);
}

Node* Parser::add_call(Node* call, FrameState* state) {
  add_safepoint(call, state);
  if (!emit.is_reachable() || !call->deoptimizes_on_throw || !vm.expects_exceptions()) return call;
  call->deoptimizes_on_throw = false;
  Block& from = *emit.block;
  Graph::add_edge(from, *graph.add_block());
  Graph::add_edge(from, *graph.add_block());
  emit.block = from.successors[1];
  throw_here(emit.add(Op::caught, Type::instance(ClassId::none, true)));
  emit.block = from.successors[0];
  return call;
}

Node* Parser::call_runtime(Function function, Type type, std::initializer_list<Node*> arguments) {
  return add_call(make_runtime_call(graph, function, type, arguments), state_after());
}

void Parser::parse_throw(Node* exception) {
  if (flags.deoptimize_on_throw) return throw_in_interpreter(exception, state_before());
  if (!is_covered()) return emit.end(graph.make(Op::unwind, {}, {exception}));
  vm.expects_exceptions() ? throw_here(exception) : throw_in_interpreter(exception, state_before());
}

void Parser::throw_here(Node* exception) {
  if (!emit.is_reachable()) return;
  Frame frame = copy_of(frame_);
  frame.slots[local_count_] = exception;
  frame.top = local_count_ + 1;
  thrown_.push_back({std::exchange(emit.block, nullptr), frame});
  thrown_bci_ = bci_;
}

void Parser::throw_in_interpreter(Node* exception, FrameState* state) {
  Node* call = make_runtime_call(graph, Function::throw_exception, {}, {exception});
  call->state = state;
  call->deoptimizes_on_throw = true;
  emit.add(call);
  emit.end(graph.make(Op::unreachable, {}));
}

// All that was thrown since the last time has the same handlers and monitors, and so shares one search.
void Parser::dispatch_exceptions() {
  if (thrown_.empty() || build_.is_abandoned) return;
  Frame interrupted_frame = frame_;
  Block* interrupted_block = emit.block;
  merge(thrown_);
  thrown_.clear();
  Node* exception = frame_.slots[local_count_];
  auto give_up = [&] { throw_in_interpreter(exception, make_state(thrown_bci_, local_count_, Resume::after)); };
  for (const HandlerEdge& handler : block_->handlers) {
    if (!emit.is_reachable()) break;
    ClassId type = handler.catch_type == 0 ? ClassId::none : vm.resolve_class(method_, handler.catch_type);
    if (handler.catch_type != 0 && type == ClassId::none) {
      give_up();
      break;
    }
    std::pair<Block*, Block*> paths{emit.block, nullptr};
    if (handler.catch_type != 0) paths = emit.branch({Condition::subtype, exception, graph.class_pointer(type)});
    frame_.slots[local_count_] = cast(exception, type);
    flow_along(paths.first, *handler.block);
    emit.block = paths.second;
  }
  if (emit.is_reachable() && frame_.lock_count != (facts_.is_synchronized() ? 1 : 0)) give_up();
  if (emit.is_reachable()) unwinds_.push_back({emit.block, exception});
  frame_ = interrupted_frame;
  emit.block = build_.is_abandoned ? nullptr : interrupted_block;
}

void Parser::enter_monitor(Node* object, uint32_t next_bci) {
  dispatch_exceptions();
  frame_.lock_count++;
  frame_.newest_lock = unrefined(object);
  add_safepoint(graph.make(Op::monitor_enter, {}, {object}), make_state(next_bci, frame_.top, Resume::before));
}

void Parser::exit_monitor(Node* object) {
  dispatch_exceptions();
  if (frame_.lock_count <= (facts_.is_synchronized() ? 1 : 0) || has_trapped(Reason::unbalanced_monitors)) {
    return refuse("its monitors are not balanced");
  }
  if (unrefined(object) != std::exchange(frame_.newest_lock, nullptr)) {
    Node* thread = emit.add(Op::thread, Kind::i64);
    Node* entries =
        emit.load(Kind::i64, thread, {.offset = offsetof(ThreadContext, locks.entries), .type = BasicType::long_});
    Node* top = emit.load(Kind::i32, thread, {.offset = offsetof(ThreadContext, locks.top), .type = BasicType::int_});
    Node* newest = emit.access(Op::load, Kind::ref, {.type = BasicType::reference, .scale = 3, .is_lock_entry = true},
                               {entries, top});
    guard({Condition::equal, newest, object}, Reason::unbalanced_monitors);
  }
  emit.add(Op::monitor_exit);
  frame_.lock_count--;
}

}  // namespace carafe::compiler
