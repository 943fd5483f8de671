#include "execution/entries.h"

#include <mutex>

#include "base/hash_map.h"
#include "classfile/instruction.h"
#include "execution/compiled/code_cache.h"
#include "execution/generated_code.h"
#include "execution/interpreter/debugger.h"
#include "execution/interpreter/interpreted_frame.h"
#include "execution/jit/recall.h"
#include "execution/leaves/leaves.h"
#include "execution/native_stubs.h"
#include "runtime/bytecode_errors.h"
#include "runtime/resolution.h"

namespace carafe {
namespace {

// Guards the entries, MethodState::code and the tables of generated code.
std::mutex mutex;

template <typename Key, typename Generate>
const void* shared(const Key& key, Generate generate) {
  // Each caller has a table of its own. It outlives exit(), when other threads may still run.
  static auto& table = *new HashMap<Key, const void*>;
  const void*& code = table[key];
  if (!code) code = generate();
  return code;
}

template <typename... Parts>
std::string key_of(const CallShape& shape, Parts... parts) {
  return std::string{static_cast<char>(parts)...} + shape.arguments;
}

const void* adapter_for(const CallShape& shape, Convention caller) {
  return shared(key_of(shape, caller), [&] { return generate_adapter(shape, caller); });
}

const void* native_entry(Method& method, Convention caller) {
  CallShape shape{method};
  if (NativeStub generate = find_native_stub(method)) {
    if (caller == Convention::interpreted) return adapter_for(shape, caller);
    return generate(method);
  }
  if (method.linker != Linker::none) {
    return shared(key_of(shape, caller, method.linker), [&] { return generate_linker(method.linker, shape, caller); });
  }
  FastNative fast = find_fast_native(method);
  if (fast && caller == Convention::compiled) return adapter_for(shape, caller);
  const void* wrapper = shared(key_of(shape, caller, shape.result, shape.is_static, shape.is_synchronized),
                               [&] { return generate_native_wrapper(shape, caller); });
  return fast ? generate_fast_native_entry(fast, shape, wrapper) : wrapper;
}

const void* bytecode_entry(Method& method, Convention caller) {
  MethodState& state = state_of(method);
  jit::prepare_recall(state);
  if (state.code) state.code->note_use();
  if (caller == Convention::compiled) return state.code ? state.code->entry() : adapter_for(CallShape{method}, caller);
  if (state.code && !debugger) return adapter_for(CallShape{method}, caller);
  FrameShape shape = FrameShape::of(state);
  const void* interpreter = shared(std::bit_cast<uint64_t>(shape), [&] { return generate_interpreter_entry(shape); });
  if (!state.code) return interpreter;
  const void* adapter = adapter_for(CallShape{method}, caller);
  return shared(format("{} {}", adapter, interpreter), [&] { return generate_observable_entry(adapter, interpreter); });
}

// The message names what the caller resolved and on what, if that was an invoke instruction with a receiver.
Thrown raise_abstract(Thread& thread, Method& selected, Convention caller) {
  Frame frame = FrameWalker{thread}.frame();
  CallShape shape{selected};
  Value* receiver = nullptr;
  if (caller == Convention::interpreted) {
    receiver = reinterpret_cast<Value*>(frame.above_record()) + shape.slots - 1;
  } else {
    for_each_compiled_argument(frame, shape, [&](BasicType, Value& each) { receiver = receiver ? receiver : &each; });
  }
  Class* receiver_type = &receiver->as<Ref<Object>>()->type();

  Method* resolved = &selected;
  engine->walk_frames(thread, [&](const JavaFrame& top) {
    if (!top.method->has_code() || !Instruction{top.method->code().instructions(), top.bci}.is_invoke()) return false;
    const LinkedCall* call = resolve_call_quietly(thread, *top.method, top.bci);
    if (!call || call->method->name() != selected.name()) return false;
    resolved = call->method;
    if (call->dispatch == Dispatch::direct) receiver_type = nullptr;
    return false;
  });
  return raise_abstract_method(thread, *resolved, &selected, receiver_type);
}

}  // namespace

void unlink_entries(Method& method) {
  store_release(method.interpreted_entry, routines.link_entry[static_cast<int>(Convention::interpreted)]);
  store_release(method.compiled_entry, routines.link_entry[static_cast<int>(Convention::compiled)]);
}

Result<void> link_entry(Thread& thread, Method& method, Convention caller) {
  if (method.is_abstract()) return raise_abstract(thread, method, caller);
  std::scoped_lock lock(mutex);
  const void* entry = method.has_code() ? bytecode_entry(method, caller) : native_entry(method, caller);
  if (Leaf leaf = caller == Convention::interpreted ? leaf_of(method) : Leaf::none; leaf != Leaf::none) {
    entry = generate_leaf_entry(address_of(leaf), CallShape{method}, entry);
  }
  store_release(caller == Convention::interpreted ? method.interpreted_entry : method.compiled_entry, entry);
  return {};
}

void set_compiled_code(Method& method, InstalledCode* code) {
  std::scoped_lock lock(mutex);
  store_release(state_of(method).code, code);
  unlink_entries(method);
  if (code) store_release(method.compiled_entry, code->entry());
}

void watch_for_calls(Method& method) {
  std::scoped_lock lock(mutex);
  unlink_entries(method);
}

}  // namespace carafe
