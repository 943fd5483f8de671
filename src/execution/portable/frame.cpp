#include "execution/portable/frame.h"

#include <memory>

#include "base/hash_map.h"
#include "base/thread_owned.h"
#include "classfile/frame_map.h"

namespace carafe::portable {
namespace {

// It is twice the size of the thread's native stack, so -Xss governs both.
std::unique_ptr<Value[]>& stack_memory() { return thread_owned<std::unique_ptr<Value[]>, Frame>(); }
thread_local Value* stack_end = nullptr;

Value* create_stack(const Thread& thread) {
  size_t size = 2 * (thread.stack.high - thread.stack_limit) / sizeof(Value);
  stack_memory() = std::make_unique_for_overwrite<Value[]>(size);
  stack_end = stack_memory().get() + size;
  return stack_memory().get();
}

// By the instruction's address.
HashMap<const uint8_t*, FrameMap> cached_maps;
auto cached_maps_arena = std::make_unique<Arena>();

FrameMap map_of(Frame& frame, Arena& scratch) {
  Method& method = *frame.method;
  const uint8_t* key = &method.code().instructions()[frame.bci];
  if (auto found = cached_maps.find(key); found != cached_maps.end()) return found->second;
  auto read = [&](uint32_t slot) { return frame.locals()[slot].as<uint64_t>(); };
  FrameMap map = compute_frame_map(method.holder->file, *method.info, frame.bci, read, scratch);
  if (!has_subroutines(method.code())) {
    BitSet kept(*cached_maps_arena, map.references.words().size() * 64);
    kept.assign(map.references);
    cached_maps[key] = {.references = kept, .stack_depth = map.stack_depth};
  }
  return map;
}

}  // namespace

void forget_frame_maps() {
  cached_maps.clear();
  cached_maps_arena = std::make_unique<Arena>();
}

Result<Frame*> push_frame(Thread& thread, Method& method, std::span<const Value> arguments) {
  Frame* caller = newest_frame(thread);
  Value* start = caller ? caller->end : stack_memory().get();
  if (!start) start = create_stack(thread);
  size_t locals = method.has_code() ? method.code().max_locals() : method.argument_slots;
  // An appendix takes one more operand slot than the method declares.
  size_t operands = method.has_code() ? method.code().max_stack() + 1 : 0;
  size_t size = (sizeof(Frame) / sizeof(Value)) + locals + operands;
  if (size > static_cast<size_t>(stack_end - start)) return thread.raise_stack_overflow();

  auto* frame =
      new (start) Frame{.caller = caller, .method = &method, .end = start + size, .first_lock = thread.locks.top};
  frame->top = frame->locals() + locals;
  std::copy(arguments.begin(), arguments.end(), frame->locals());
  thread.exit_frame = frame;
  return frame;
}

void pop_frame(Thread& thread) { thread.exit_frame = newest_frame(thread)->caller; }

void visit_roots(Frame& frame, RootVisitor& visitor) {
  Value* slots = frame.locals();
  auto visit = [&](size_t slot) { visitor(reinterpret_cast<Ref<Object>&>(slots[slot])); };
  if (frame.method->has_code()) {
    Arena scratch;
    map_of(frame, scratch).references.for_each([&](size_t slot) {
      if (slots + slot < frame.top) visit(slot);
    });
    return;
  }
  size_t slot = 0;
  if (!frame.method->is_static()) visit(slot++);
  for (std::string_view parameter : Parameters(frame.method->descriptor())) {
    BasicType type = basic_type_of(parameter[0]);
    if (type == BasicType::reference) visit(slot);
    slot += carafe::slots_of(type);
  }
}

}  // namespace carafe::portable
