// The table of JVMTI functions, and how an ordinary typed function becomes one of its entries:
//
//   jvmtiError is_interface(Call call, Class& type, jboolean& result);
//   table.IsInterface = entry<is_interface, started>;
//
// The entry checks the environment, the phase, the capability and the arguments. A function that takes a Call runs in
// the running state; one that takes just the Environment& may be called on any thread, in any state. Parameters:
//   T&              from a pointer that must not be null        Class&, Method&, Field&   from a mirror or an id
//   Handle<T>       from a reference that must not be null      MaybeNull                 from any reference
//   JavaThread      from a Thread object, or null for the caller's
#pragma once

#include <cstdlib>
#include <cstring>

#include <algorithm>

#include "runtime/native_handles.h"
#include "tooling/jvmti/environment.h"

namespace carafe {
class Observer;
}

namespace carafe::jvmti {

inline constexpr jvmtiError ok = JVMTI_ERROR_NONE;

// Returns the error to the caller, if there is one.
#define TRY_JVMTI(...) \
  if (jvmtiError tried_error = (__VA_ARGS__); tried_error != ok) return tried_error

using Table = jvmtiInterface_1_;
const Table& function_table();
Observer& event_poster();

// An entry that only later releases of the JDK declare, by its number in the specification.
template <typename Pointer>
Pointer& later_entry(Table& table, int number) {
  return reinterpret_cast<Pointer*>(&table)[number - 1];
}

void add_capability_functions(Table& table);
void add_class_functions(Table& table);
void add_event_functions(Table& table);
void add_general_functions(Table& table);
void add_member_functions(Table& table);
void add_module_functions(Table& table);
void add_raw_monitor_functions(Table& table);
void add_frame_functions(Table& table);
void add_heap_functions(Table& table);
void add_redefinition_functions(Table& table);
void add_stopping_point_functions(Table& table);
void add_suspension_functions(Table& table);
void add_tag_functions(Table& table);
void add_thread_functions(Table& table);

// Sleeps for as long as the thread, which is the current one and running, is suspended.
void wait_while_suspended(Thread& thread);

struct Call {
  jobject local(Ref<Object> object) const { return make_local_handle(thread, object); }
  jclass local(const Class& type) const { return static_cast<jclass>(local(type.mirror)); }

  Environment& environment;
  Thread& thread;
};

struct MaybeNull : Handle<Object> {};
struct JavaThread : Handle<ThreadObject> {};

// Memory that the agent gives back with Deallocate.
template <typename T>
T* allocate_for_agent(size_t count) {
  auto* memory =
      static_cast<T*>(std::calloc(std::max<size_t>(count, 1), sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
  if (!memory) fatal("out of native memory for {} items that an agent asked for", count);
  return memory;
}

inline char* copy_for_agent(std::string_view text) {
  return static_cast<char*>(std::memcpy(allocate_for_agent<char>(text.size() + 1), text.data(), text.size()));
}

template <typename T, typename Range, typename Convert>
jvmtiError give_list(const Range& items, jint& count, T*& list, Convert convert) {
  count = static_cast<jint>(items.size());
  T* next = list = allocate_for_agent<T>(items.size());
  for (auto&& item : items) *next++ = convert(item);
  return ok;
}

template <typename T, typename Range>
jvmtiError give_list(const Range& items, jint& count, T*& list) {
  return give_list(items, count, list, [](T item) { return item; });
}

inline jmethodID id_of(const Method& method) { return reinterpret_cast<jmethodID>(const_cast<Method*>(&method)); }
inline jfieldID id_of(const Field& field) { return reinterpret_cast<jfieldID>(const_cast<Field*>(&field)); }

// The phases in which a function may be called.
enum Phases : uint8_t { on_load = 1, primordial = 2, start = 4, live = 8, dead = 16 };
inline constexpr int started = start | live;
inline constexpr int on_load_or_live = on_load | live;
inline constexpr int any_phase = on_load | primordial | started | dead;

namespace entry_detail {

jvmtiError check_call(Environment* environment, int phases, Can capability);

// The running state for a call's length. An exception of the caller's is set aside, and one of the call's is dropped.
class CallScope {
 public:
  explicit CallScope(Thread& thread);
  CallScope(const CallScope&) = delete;
  ~CallScope();

 private:
  Thread& thread_;
  RunningRegion running_;
  Rooted<Throwable> earlier_;
};

template <typename T>
struct Parameter {
  template <typename From>
  Parameter(Thread*, From from) : value(static_cast<T>(from)) {}
  static jvmtiError check() { return ok; }
  T get() const { return value; }
  T value;
};

template <typename T>
struct Parameter<T&> {
  template <typename From>
  Parameter(Thread*, From* from) : pointer(reinterpret_cast<T*>(from)) {}
  jvmtiError check() const {
    if (pointer) return ok;
    if (std::is_same_v<T, Method>) return JVMTI_ERROR_INVALID_METHODID;
    return std::is_same_v<T, Field> ? JVMTI_ERROR_INVALID_FIELDID : JVMTI_ERROR_NULL_POINTER;
  }
  T& get() const { return *pointer; }
  T* pointer;
};

template <>
struct Parameter<std::string_view> {
  Parameter(Thread*, const char* text) : text(text) {}
  jvmtiError check() const { return text ? ok : JVMTI_ERROR_NULL_POINTER; }
  std::string_view get() const { return text; }
  const char* text;
};

template <>
struct Parameter<MaybeNull> {
  Parameter(Thread* thread, jobject handle) : root(*thread, resolve_handle(handle)) {}
  static jvmtiError check() { return ok; }
  MaybeNull get() const { return {root}; }
  Rooted<Object> root;
};

template <typename T>
struct Parameter<Handle<T>> : Parameter<MaybeNull> {
  using Parameter<MaybeNull>::Parameter;
  jvmtiError check() const {
    if constexpr (std::is_same_v<T, Object>) {
      return root ? ok : JVMTI_ERROR_INVALID_OBJECT;
    } else {
      if (T::java_class.has_instance(root.get())) return ok;
      if (std::is_same_v<T, ThreadObject>) return JVMTI_ERROR_INVALID_THREAD;
      if (std::is_same_v<T, ClassMirror>) return JVMTI_ERROR_INVALID_CLASS;
      if (std::is_same_v<T, ModuleObject>) return root ? JVMTI_ERROR_INVALID_MODULE : JVMTI_ERROR_NULL_POINTER;
      return JVMTI_ERROR_INVALID_THREAD_GROUP;
    }
  }
  Handle<T> get() const { return Handle<Object>(root).as<T>(); }
};

template <>
struct Parameter<Class&> : Parameter<Handle<ClassMirror>> {
  using Parameter<Handle<ClassMirror>>::Parameter;
  Class& get() const { return *root.get().as<ClassMirror>()->mirrored; }
};

template <>
struct Parameter<JavaThread> : Parameter<Handle<ThreadObject>> {
  Parameter(Thread* thread, jobject handle) : Parameter<Handle<ThreadObject>>(thread, handle) {
    if (!handle) root = thread->thread_object;
  }
  JavaThread get() const { return {Parameter<Handle<ThreadObject>>::get()}; }
};

template <auto function>
struct Invoker;

template <typename Context, typename... Types, jvmtiError (*function)(Context, Types...)>
struct Invoker<function> {
  static jvmtiError check_and_call(Context context, const Parameter<Types>&... parameters) {
    jvmtiError error = ok;
    (void)(((error = parameters.check()) == ok) && ...);
    return error == ok ? function(context, parameters.get()...) : error;
  }

  template <typename... Args>
  static jvmtiError run(Environment& environment, Args... arguments) {
    if constexpr (std::is_same_v<Context, Call>) {
      Thread* thread = Thread::current();
      if (!thread) return JVMTI_ERROR_UNATTACHED_THREAD;
      CallScope scope(*thread);
      return check_and_call({environment, *thread}, Parameter<Types>(thread, arguments)...);
    } else {
      return check_and_call(environment, Parameter<Types>(nullptr, arguments)...);
    }
  }
};

// Converts to an entry of the table, whose type says what the agent passes.
template <auto function, int phases, Can capability>
struct Entry {
  template <typename... Args>
  using Pointer = jvmtiError (*)(jvmtiEnv*, Args...);

  template <typename... Args>
  operator Pointer<Args...>() const {
    return [](jvmtiEnv* given, Args... arguments) {
      auto* environment = static_cast<Environment*>(given);
      TRY_JVMTI(check_call(environment, phases, capability));
      return Invoker<function>::run(*environment, arguments...);
    };
  }
};

}  // namespace entry_detail

template <auto function, int phases = live, Can capability = Can::always>
inline constexpr entry_detail::Entry<function, phases, capability> entry;

}  // namespace carafe::jvmti
