// The natives of java.lang.foreign's linker: making the stubs of downcalls and upcalls, and running an upcall.
#include <mutex>

#include "base/flags.h"
#include "base/hash_map.h"
#include "base/thread_owned.h"
#include "execution/foreign_calls.h"
#include "jni/entry.h"
#include "jni/invocation.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/native_fence.h"

namespace carafe {
namespace {

using Storage = ForeignMove::Storage;

struct VmStorage : Object {
  JAVA_CLASS("jdk/internal/foreign/abi/VMStorage");
  JAVA_FIELD(uint8_t, kind, "type");
  JAVA_FIELD(int32_t, index, "indexOrOffset");
};

struct CallRegisters : Object {
  JAVA_CLASS("jdk/internal/foreign/abi/UpcallLinker$CallRegs");
  JAVA_FIELD(Ref<ObjectArray>, arguments, "argRegs");
  JAVA_FIELD(Ref<ObjectArray>, results, "retRegs");
};

ForeignMove move_of(BasicType type, Ref<VmStorage> storage) {
  if (!storage) return {.type = type, .storage = Storage::none};
  return {.type = type, .storage = Storage{storage->kind()}, .index = storage->index()};
}

ForeignCall describe_call(Ref<MethodType> type, Ref<ObjectArray> arguments, Ref<ObjectArray> results) {
  ForeignCall call{.result = type->result()->mirrored->basic_type()};
  for (int32_t i = 0; i < arguments->length(); i++) {
    call.arguments.push_back(
        move_of(type->parameters()->get<ClassMirror>(i)->mirrored->basic_type(), arguments->get<VmStorage>(i)));
  }
  for (int32_t i = 0; i < results->length(); i++)
    call.results.push_back(move_of(call.result, results->get<VmStorage>(i)));
  return call;
}

// Guards the tables of stubs.
std::mutex mutex;

// A stub serves every function of its shape for as long as the VM runs.
const void* make_downcall(Thread&, Unused, Ref<MethodType> type, Unused, Ref<ObjectArray> arguments,
                          Ref<ObjectArray> results, bool, int32_t, bool needs_transition) {
  move_fence_to_stopper();
  ForeignCall call = describe_call(type, arguments, results);
  std::string key = format("{} {}", needs_transition, call.arguments.size());
  for (const std::vector<ForeignMove>* moves : {&call.arguments, &call.results}) {
    for (ForeignMove move : *moves)
      key += format(" {}{}:{}", facts_of(move.type).letter, static_cast<int>(move.storage), move.index);
  }
  std::scoped_lock lock(mutex);
  static HashMap<std::string, const void*> stubs;
  const void*& stub = stubs[key];
  if (!stub) stub = generate_downcall(call, !needs_transition);
  return stub;
}

bool free_downcall(Thread&, Unused, int64_t) { return true; }

// One that was freed is used again, with its stub.
struct Upcall {
  const void* stub;
  jobject target;  // A global reference to a MethodHandle.
  ForeignCall call;
};

struct Upcalls {
  HashMap<const void*, Upcall*> by_stub;
  std::vector<Upcall*> spare;
};

Upcalls& upcalls() {
  static Upcalls all;
  return all;
}

// A thread that native code started stays attached until it ends.
Thread& attach_for_upcalls() {
  struct Attachment {
    Attachment() {
      void* env = nullptr;
      if (java_vm()->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK)
        fatal("could not attach a thread for an upcall");
    }
    ~Attachment() { java_vm()->DetachCurrentThread(); }
  };
  thread_owned<std::optional<Attachment>>().emplace();
  return *Thread::current();
}

uint64_t& register_of(const ForeignMove& move, SavedRegisters& registers) {
  return move.storage == Storage::floating ? registers.floating[move.index] : registers.general[move.index];
}

void run_upcall(void* data, SavedRegisters& registers, const char* stack_arguments) {
  constexpr size_t max_slots = 255;
  const Upcall& upcall = *static_cast<Upcall*>(data);
  Thread& thread = Thread::current() ? *Thread::current() : attach_for_upcalls();
  RunningRegion running{thread};
  auto handle = resolve_handle<MethodHandle>(upcall.target);
  uint64_t buffer[4];
  Value slots[max_slots];
  Value* end = slots;
  *end++ = handle;
  for (const ForeignMove& move : upcall.call.arguments) {
    auto word = reinterpret_cast<uint64_t>(buffer);
    if (move.storage == Storage::stack) word = load_unaligned<uint64_t>(stack_arguments + move.index);
    if (move.storage < Storage::stack) word = register_of(move, registers);
    end = std::fill_n(end, slots_of(move.type), slots_of(move.type) == 2 ? word : word & UINT32_MAX);
  }
  // The target may free its own stub.
  ForeignMove results[2];
  size_t result_count = std::ranges::copy(upcall.call.results, results).out - results;

  Result<Value> result = call_with_slots(thread, *handle->form()->entry()->target_method(), {slots, end});
  if (!result.ok()) {
    print_throwable(thread.take_exception());
    fatal("an exception cannot leave an upcall");
  }
  if (result_count == 1) register_of(results[0], registers) = result.value().as<uint64_t>();
  if (result_count == 2) {
    register_of(results[0], registers) = buffer[0];
    register_of(results[1], registers) = buffer[results[0].buffer_size() / sizeof(uint64_t)];
  }
}

const void* make_upcall(Thread&, Unused, Ref<MethodHandle> target, Unused, Ref<CallRegisters> registers) {
  std::scoped_lock lock(mutex);
  if (upcalls().spare.empty()) {
    auto* added = new Upcall;
    added->stub = generate_upcall(run_upcall, added);
    upcalls().spare.push_back(added);
  }
  Upcall* upcall = upcalls().spare.back();
  upcalls().spare.pop_back();
  upcall->target = make_global_handle(target);
  upcall->call = describe_call(target->method_type(), registers->arguments(), registers->results());
  upcalls().by_stub[upcall->stub] = upcall;
  return upcall->stub;
}

bool free_upcall(Thread&, Unused, const void* stub) {
  std::scoped_lock lock(mutex);
  auto found = upcalls().by_stub.find(stub);
  if (found == upcalls().by_stub.end()) return false;
  delete_global_handle(found->second->target);
  upcalls().spare.push_back(found->second);
  upcalls().by_stub.erase(found);
  return true;
}

}  // namespace

// The stubs are machine code, of which the bytecode interpreter has none.
CARAFE_EXPORT jboolean JVM_IsForeignLinkerSupported() { return !flags.use_bytecode_interpreter; }

#define ABI "Ljdk/internal/foreign/abi/"

CARAFE_EXPORT void Java_jdk_internal_foreign_abi_NativeEntryPoint_registerNatives(JNIEnv* env, jclass type) {
  register_natives(env, type,
                   {native<make_downcall>("makeDowncallStub", "(Ljava/lang/invoke/MethodType;" ABI "ABIDescriptor;[" ABI
                                                              "VMStorage;[" ABI "VMStorage;ZIZ)J"),
                    native<free_downcall>("freeDowncallStub0", "(J)Z")});
}

CARAFE_EXPORT void Java_jdk_internal_foreign_abi_UpcallLinker_registerNatives(JNIEnv* env, jclass type) {
  register_natives(env, type,
                   {native<make_upcall>("makeUpcallStub", "(Ljava/lang/invoke/MethodHandle;" ABI "ABIDescriptor;" ABI
                                                          "UpcallLinker$CallRegs;ZJ)J")});
}

CARAFE_EXPORT void Java_jdk_internal_foreign_abi_UpcallStubs_registerNatives(JNIEnv* env, jclass type) {
  register_natives(env, type, {native<free_upcall>("freeUpcallStub0", "(J)Z")});
}

}  // namespace carafe
