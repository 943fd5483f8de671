#include "execution/fast_natives.h"

#include <cmath>

#include "execution/faults.h"
#include "runtime/allocation.h"
#include "runtime/loader.h"

namespace carafe {
namespace {

constexpr FastOutcome declined{.is_done = false};

Class& mirrored_by(Ref<Object> mirror) { return *mirror.as<ClassMirror>()->mirrored; }

FastOutcome get_class(Thread&, Arguments arguments) { return {arguments.object(0)->type().mirror}; }

FastOutcome hash_code(Thread&, Arguments arguments) {
  return {arguments.object(0) ? identity_hash(arguments.object(0)) : 0};
}

FastOutcome current_thread(Thread& thread, Arguments) { return {thread.thread_object}; }

FastOutcome nano_time(Thread&, Arguments) { return {os::monotonic_nanos()}; }

FastOutcome square_root(Thread&, Arguments arguments) { return {std::sqrt(arguments.at<double>(0))}; }

template <typename Bits>
FastOutcome same_bits(Thread&, Arguments arguments) {
  return {arguments.at<Bits>(0)};
}

FastOutcome is_instance(Thread&, Arguments arguments) {
  return {arguments.object(1) && arguments.object(1)->is_instance_of(mirrored_by(arguments.object(0)))};
}

FastOutcome is_assignable_from(Thread&, Arguments arguments) {
  if (!arguments.object(1)) return declined;
  Class& to = mirrored_by(arguments.object(0));
  Class& from = mirrored_by(arguments.object(1));
  return {to.is_primitive() || from.is_primitive() ? &to == &from : from.is_subtype_of(to)};
}

template <bool (Class::*predicate)() const>
FastOutcome class_is(Thread&, Arguments arguments) {
  return {(mirrored_by(arguments.object(0)).*predicate)()};
}

FastOutcome refers_to(Thread&, Arguments arguments) {
  return {arguments.at<Ref<ReferenceObject>>(0)->referent() == arguments.object(1)};
}

bool is_range_of(Ref<Array> array, int32_t index, int32_t length) {
  return index >= 0 && length >= 0 && index <= array->length() - length;
}

FastOutcome array_copy(Thread& thread, Arguments arguments) {
  auto from = arguments.at<Ref<Array>>(0);
  auto from_index = arguments.at<int32_t>(1);
  auto to = arguments.at<Ref<Array>>(2);
  auto to_index = arguments.at<int32_t>(3);
  auto length = arguments.at<int32_t>(4);
  if (!from || !to || !to->type().is_array() || !from->is_instance_of(to->type())) return declined;
  if (!is_range_of(from, from_index, length) || !is_range_of(to, to_index, length)) return declined;
  CHECK(copy_array(thread, from, from_index, to, to_index, length).ok());
  return {};
}

// Unsafe's accesses start with the receiver, an object and an offset.
constexpr int first_operand = 4;

// Without an object the offset is an address. If that faults, the real native method is to fault again and throw.
template <typename T, typename Access>
FastOutcome access_at(Thread& thread, Arguments arguments, Access access) {
  Ref<Object> object = arguments.object(1);
  auto offset = arguments.at<int64_t>(2);
  if (object) return {access(&object->at<volatile T>(offset))};
  Value result;
  if (!try_access(thread, [&] { result = access(reinterpret_cast<volatile T*>(offset)); })) return declined;
  return {result};
}

template <typename T>
FastOutcome unsafe_get(Thread& thread, Arguments arguments) {
  return access_at<T>(thread, arguments, [](volatile T* place) {
    T value = *place;
    std::atomic_thread_fence(std::memory_order_acquire);
    return value;
  });
}

FastOutcome unsafe_get_reference(Thread& thread, Arguments arguments) {
  // It might be a referent, which then needs a barrier.
  if (thread.is_marking) return declined;
  return with_stored_type([&]<typename Stored>(Stored) { return unsafe_get<Stored>(thread, arguments); });
}

template <typename T, bool is_volatile = false>
FastOutcome unsafe_put(Thread& thread, Arguments arguments) {
  if (is_ref<T> && !arguments.object(1)) return declined;
  return access_at<T>(thread, arguments, [=]([[maybe_unused]] volatile T* place) {
    if (is_volatile) std::atomic_thread_fence(std::memory_order_release);
    if constexpr (is_ref<T>) {
      heap::store_reference(arguments.object(1), arguments.at<int64_t>(2), arguments.object(first_operand));
    } else {
      *place = arguments.at<T>(first_operand);
    }
    if (is_volatile) std::atomic_thread_fence(std::memory_order_seq_cst);
    return nullptr;
  });
}

template <typename T>
FastOutcome unsafe_compare_and_set(Thread& thread, Arguments arguments) {
  return access_at<T>(thread, arguments, [=](volatile T* place) {
    T expected = arguments.at<T>(first_operand);
    T value = arguments.at<T>(first_operand + (sizeof(T) / sizeof(int32_t)));
    return __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  });
}

FastOutcome unsafe_compare_and_set_reference(Thread&, Arguments arguments) {
  if (!arguments.object(1)) return declined;
  Ref<Object> expected = arguments.object(first_operand);
  return {expected == heap::compare_and_exchange_reference(arguments.object(1), arguments.at<int64_t>(2), expected,
                                                           arguments.object(first_operand + 1))};
}

template <std::memory_order order>
FastOutcome fence(Thread&, Arguments) {
  std::atomic_thread_fence(order);
  return {};
}

struct Row {
  std::string_view holder;
  std::string_view name;  // No other native method of the holder has it.
  FastNative function;
};

constexpr std::string_view unsafe = "jdk/internal/misc/Unsafe";

constexpr Row rows[] = {
    {"java/lang/Object", "getClass", get_class},
    {"java/lang/Object", "hashCode", hash_code},
    {"java/lang/System", "identityHashCode", hash_code},
    {"java/lang/System", "arraycopy", array_copy},
    {"java/lang/System", "nanoTime", nano_time},
    {"java/lang/Thread", "currentThread", current_thread},
    {"java/lang/StrictMath", "sqrt", square_root},
    {"java/lang/Float", "floatToRawIntBits", same_bits<int32_t>},
    {"java/lang/Float", "intBitsToFloat", same_bits<int32_t>},
    {"java/lang/Double", "doubleToRawLongBits", same_bits<int64_t>},
    {"java/lang/Double", "longBitsToDouble", same_bits<int64_t>},
    {"java/lang/Class", "isInstance", is_instance},
    {"java/lang/Class", "isAssignableFrom", is_assignable_from},
    {"java/lang/Class", "isArray", class_is<&Class::is_array>},
    {"java/lang/Class", "isInterface", class_is<&Class::is_interface>},
    {"java/lang/Class", "isPrimitive", class_is<&Class::is_primitive>},
    {"java/lang/ref/Reference", "refersTo0", refers_to},
    {unsafe, "getByte", unsafe_get<int8_t>},
    {unsafe, "getShort", unsafe_get<int16_t>},
    {unsafe, "getChar", unsafe_get<uint16_t>},
    {unsafe, "getInt", unsafe_get<int32_t>},
    {unsafe, "getLong", unsafe_get<int64_t>},
    {unsafe, "getReference", unsafe_get_reference},
    {unsafe, "getIntVolatile", unsafe_get<int32_t>},
    {unsafe, "getLongVolatile", unsafe_get<int64_t>},
    {unsafe, "getReferenceVolatile", unsafe_get_reference},
    {unsafe, "putByte", unsafe_put<int8_t>},
    {unsafe, "putShort", unsafe_put<int16_t>},
    {unsafe, "putChar", unsafe_put<uint16_t>},
    {unsafe, "putInt", unsafe_put<int32_t>},
    {unsafe, "putLong", unsafe_put<int64_t>},
    {unsafe, "putReference", unsafe_put<Ref<Object>>},
    {unsafe, "putIntVolatile", unsafe_put<int32_t, true>},
    {unsafe, "putLongVolatile", unsafe_put<int64_t, true>},
    {unsafe, "putReferenceVolatile", unsafe_put<Ref<Object>, true>},
    {unsafe, "compareAndSetInt", unsafe_compare_and_set<int32_t>},
    {unsafe, "compareAndSetLong", unsafe_compare_and_set<int64_t>},
    {unsafe, "compareAndSetReference", unsafe_compare_and_set_reference},
    {unsafe, "loadFence", fence<std::memory_order_acquire>},
    {unsafe, "storeFence", fence<std::memory_order_release>},
    {unsafe, "fullFence", fence<std::memory_order_seq_cst>},
};

}  // namespace

FastNative find_fast_native(const Method& method) {
  if (!method.holder->loader->is_bootstrap()) return nullptr;
  std::string_view name = method.name();
  for (const Row& row : rows) {
    if (row.name == name && row.holder == method.holder->name) return row.function;
  }
  return nullptr;
}

}  // namespace carafe
