// jdk.internal.misc.Unsafe. A place is an object and an offset into it, or null and an address. Only an address can
// fault, as when a mapped file is cut short, and that becomes an InternalError.
#include <algorithm>

#include "execution/faults.h"
#include "jni/functions.h"
#include "runtime/class_loading.h"
#include "runtime/initialization.h"
#include "runtime/memory_budget.h"
#include "runtime/reflection.h"
#include "runtime/strings.h"
#include "runtime/threads.h"

namespace carafe {
namespace {

template <typename T = char>
T* address_of(Ref<Object> base, int64_t offset) {
  return reinterpret_cast<T*>(base ? base.address() + offset : reinterpret_cast<char*>(offset));
}

template <typename Access>
Result<void> guarded(Thread& thread, bool may_fault, Access access) {
  if (!may_fault) {
    access();
  } else if (!try_access(thread, access)) {
    return thread.raise<InternalError>("a fault occurred in an unsafe memory access operation");
  }
  return {};
}

// Serves plain and volatile reads: with fenced volatile writes, the processor orders reads well enough.
template <typename T>
Result<T> get(Thread& thread, Unused, Ref<Object> base, int64_t offset) {
  using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
  Stored value{};
  TRY(guarded(thread, !base, [&] { __atomic_load(address_of<Stored>(base, offset), &value, __ATOMIC_SEQ_CST); }));
  return static_cast<T>(value);
}

template <typename T, int order>
Result<void> put(Thread& thread, Unused, Ref<Object> base, int64_t offset, T value) {
  return guarded(thread, !base, [&] { __atomic_store(address_of<T>(base, offset), &value, order); });
}

Ref<Object> get_reference(Thread&, Unused, Ref<Object> base, int64_t offset) {
  Ref<Object> value = ReferenceSlot(address_of(base, offset)).load();
  // The field may be a Reference's referent.
  heap::DirectEmitter emit;
  heap::after_weak_load(emit, value);
  return value;
}

template <bool is_volatile>
void put_reference(Thread&, Unused, Ref<Object> base, int64_t offset, Ref<Object> value) {
  heap::store_reference(base, offset, value);
  if (is_volatile) std::atomic_thread_fence(std::memory_order_seq_cst);
}

Ref<Object> get_root(Thread&, Unused, int64_t address) { return *address_of<Ref<Object>>(nullptr, address); }

template <typename T>
Result<T> compare_and_exchange(Thread& thread, Unused, Ref<Object> base, int64_t offset, T expected, T value) {
  if constexpr (is_ref<T>) {
    return heap::compare_and_exchange_reference(base, offset, expected, value);
  } else {
    T found{};
    TRY(guarded(thread, !base,
                [&] { found = __sync_val_compare_and_swap(address_of<T>(base, offset), expected, value); }));
    return found;
  }
}

template <typename T>
Result<bool> compare_and_set(Thread& thread, Unused, Ref<Object> base, int64_t offset, T expected, T value) {
  return TRY(compare_and_exchange(thread, {}, base, offset, expected, value)) == expected;
}

template <std::memory_order order>
void fence(JNIEnv*, jobject) {
  std::atomic_thread_fence(order);
}

void* reallocate_memory(JNIEnv* env, jobject, void* address, size_t size) {
  return reallocate_direct_memory(Thread::of(env), address, size);
}
void* allocate_memory(JNIEnv* env, jobject self, size_t size) { return reallocate_memory(env, self, nullptr, size); }
void free_memory(JNIEnv*, jobject, void* address) { free_direct_memory(address); }

Result<void> set_memory(Thread& thread, Unused, Ref<Object> base, int64_t offset, int64_t size, int8_t value) {
  return guarded(thread, !base, [&] { std::memset(address_of(base, offset), value, size); });
}

Result<void> copy_memory(Thread& thread, Unused, Ref<Object> from, int64_t from_offset, Ref<Object> to,
                         int64_t to_offset, int64_t size) {
  return guarded(thread, !from || !to,
                 [&] { std::memmove(address_of(to, to_offset), address_of(from, from_offset), size); });
}

template <typename T>
void swap_each(char* start, int64_t size) {
  for (char* element = start; element < start + size; element += sizeof(T)) {
    store_unaligned(element, __builtin_bswapg(load_unaligned<T>(element)));
  }
}

Result<void> copy_swapped(Thread& thread, Unused, Ref<Object> from, int64_t from_offset, Ref<Object> to,
                          int64_t to_offset, int64_t size, int64_t element_size) {
  TRY(copy_memory(thread, {}, from, from_offset, to, to_offset, size));
  auto* swap = element_size == 2 ? swap_each<uint16_t> : element_size == 4 ? swap_each<uint32_t> : swap_each<uint64_t>;
  return guarded(thread, !to, [&] { swap(address_of(to, to_offset), size); });
}

// UnsafeConstants says that there is no write-back, so the class library refuses before it comes here.
Result<void> write_back(Thread& thread, Unused) {
  return thread.raise<UnsupportedOperationException>("Carafe does not write back cache lines");
}

template <bool is_static>
Result<Field*> field_of(Thread& thread, Ref<Object> reflected) {
  Field& field = reflected_field(reflected);
  if (field.is_static() != is_static) return thread.raise<IllegalArgumentException>();
  return &field;
}

template <bool is_static>
Result<int64_t> field_offset(Thread& thread, Unused, Ref<Object> reflected) {
  return TRY(field_of<is_static>(thread, reflected))->offset;
}

Result<Class*> static_field_base(Thread& thread, Unused, Ref<Object> reflected) {
  return TRY(field_of<true>(thread, reflected))->holder;
}

Result<int64_t> named_field_offset(Thread& thread, Unused, Class& type, Ref<String> string) {
  std::string name = to_modified_utf8(string);
  for (const Field& field : type.fields) {
    if (field.name() == name) return field.offset;
  }
  return thread.raise<InternalError>("{}", name);
}

Result<int32_t> array_index_scale(Thread& thread, Unused, Class& type) {
  if (!type.is_array()) return thread.raise<IllegalArgumentException>("{} is not an array class", type.external_name());
  return 1 << type.element_shift;
}

Result<int32_t> array_base_offset(Thread& thread, Unused, Class& type) {
  TRY(array_index_scale(thread, {}, type));
  return Array::elements_offset;
}

bool should_be_initialized(Thread&, Unused, Class& type) { return !type.is_initialized(); }
Result<void> ensure_initialized(Thread& thread, Unused, Class& type) { return initialize_class(thread, type); }

Result<Ref<Object>> allocate_bare(Thread& thread, Unused, Class* type) {
  if (!type) return thread.raise<NullPointerException>();
  return allocate_unconstructed(thread, *type);
}

Result<Class*> define(Thread& thread, Unused, Ref<String> given_name, Ref<ByteArray> array, int32_t start,
                      int32_t length, Ref<LoaderObject> loader, Handle<Object> domain) {
  if (start < 0 || length < 0 || start > array->length() - length) {
    return thread.raise<ArrayIndexOutOfBoundsException>();
  }
  std::span<const int8_t> part = array->elements().subspan(start, length);
  std::vector<uint8_t> bytes(part.begin(), part.end());
  std::string name = given_name ? slashed(to_modified_utf8(given_name)) : "";
  TRY(check_class_name_length(thread, NoClassDefFoundError::java_class, name));
  return define_class(thread, Loader::of(loader), {.bytes = bytes, .name = name, .protection_domain = domain});
}

Result<void> throw_exception(Thread& thread, Unused, Ref<Object> exception) {
  return exception ? thread.raise(exception) : thread.raise<NullPointerException>();
}

void park_current(Thread& thread, Unused, bool is_absolute, int64_t time) { park(thread, is_absolute, time); }

void unpark_thread(Thread&, Unused, Ref<ThreadObject> target) {
  if (ThreadObject::java_class.has_instance(target)) unpark(target);
}

int32_t load_average(Thread&, Unused, Ref<DoubleArray> averages, int32_t count) {
  return getloadavg(averages->elements().data(), count);
}

// For a function that touches no object, and so needs no transition.
Native plain(const char* name, const char* descriptor, auto* code) {
  return {name, descriptor, reinterpret_cast<void*>(code)};
}

}  // namespace

#define OBJECT "Ljava/lang/Object;"
#define CLASS "Ljava/lang/Class;"
#define FIELD "Ljava/lang/reflect/Field;"
#define PLACE OBJECT "J"

#define ACCESSORS(Name, T, letter)                                                                               \
  native<get<T>>("get" Name, "(" PLACE ")" letter), native<get<T>>("get" Name "Volatile", "(" PLACE ")" letter), \
      native<put<T, __ATOMIC_RELEASE>>("put" Name, "(" PLACE letter ")V"),                                       \
      native<put<T, __ATOMIC_SEQ_CST>>("put" Name "Volatile", "(" PLACE letter ")V")

#define ATOMICS(Name, T, letter)                                                  \
  native<compare_and_set<T>>("compareAndSet" Name, "(" PLACE letter letter ")Z"), \
      native<compare_and_exchange<T>>("compareAndExchange" Name, "(" PLACE letter letter ")" letter)

CARAFE_EXPORT void Java_jdk_internal_misc_Unsafe_registerNatives(JNIEnv* env, jclass type) {
  register_natives(
      env, type,
      {
          ACCESSORS("Boolean", bool, "Z"),
          ACCESSORS("Byte", int8_t, "B"),
          ACCESSORS("Char", uint16_t, "C"),
          ACCESSORS("Short", int16_t, "S"),
          ACCESSORS("Int", int32_t, "I"),
          ACCESSORS("Long", int64_t, "J"),
          ACCESSORS("Float", float, "F"),
          ACCESSORS("Double", double, "D"),
          ATOMICS("Int", int32_t, "I"),
          ATOMICS("Long", int64_t, "J"),
          ATOMICS("Reference", Ref<Object>, OBJECT),
          native<get_reference>("getReference", "(" PLACE ")" OBJECT),
          native<get_reference>("getReferenceVolatile", "(" PLACE ")" OBJECT),
          native<put_reference<false>>("putReference", "(" PLACE OBJECT ")V"),
          native<put_reference<true>>("putReferenceVolatile", "(" PLACE OBJECT ")V"),
          native<get_root>("getUncompressedObject", "(J)" OBJECT),
          plain("fullFence", "()V", &fence<std::memory_order_seq_cst>),
          plain("allocateMemory0", "(J)J", allocate_memory),
          plain("reallocateMemory0", "(JJ)J", reallocate_memory),
          plain("freeMemory0", "(J)V", free_memory),
          native<set_memory>("setMemory0", "(" PLACE "JB)V"),
          native<copy_memory>("copyMemory0", "(" PLACE PLACE "J)V"),
          native<copy_swapped>("copySwapMemory0", "(" PLACE PLACE "JJ)V"),
          native<write_back>("writeback0", "(J)V"),
          native<write_back>("writebackPreSync0", "()V"),
          native<write_back>("writebackPostSync0", "()V"),
          native<field_offset<false>>("objectFieldOffset0", "(" FIELD ")J"),
          native<named_field_offset>("objectFieldOffset1", "(" CLASS "Ljava/lang/String;)J"),
          native<field_offset<true>>("staticFieldOffset0", "(" FIELD ")J"),
          native<static_field_base>("staticFieldBase0", "(" FIELD ")" OBJECT),
          native<array_base_offset>("arrayBaseOffset0", "(" CLASS ")I"),
          native<array_index_scale>("arrayIndexScale0", "(" CLASS ")I"),
          native<should_be_initialized>("shouldBeInitialized0", "(" CLASS ")Z"),
          native<ensure_initialized>("ensureClassInitialized0", "(" CLASS ")V"),
          native<allocate_bare>("allocateInstance", "(" CLASS ")" OBJECT),
          native<define>("defineClass0",
                         "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)" CLASS),
          native<throw_exception>("throwException", "(Ljava/lang/Throwable;)V"),
          native<park_current>("park", "(ZJ)V"),
          native<unpark_thread>("unpark", "(" OBJECT ")V"),
          native<load_average>("getLoadAverage0", "([DI)I"),
      });
  if (jdk_has(Change::fences_in_java)) return;
  register_natives(env, type,
                   {plain("loadFence", "()V", &fence<std::memory_order_acquire>),
                    plain("storeFence", "()V", &fence<std::memory_order_release>)});
}

}  // namespace carafe
