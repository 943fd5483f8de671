// References that survive a collection: Rooted<T> is a slot that the collector updates, and Handle<T> borrows one.
#pragma once

#include "object/thread_context.h"

namespace carafe {

// Lives on the C++ stack, so the slots of a thread come and go in order.
template <typename T = Object>
class Rooted {
 public:
  explicit Rooted(ThreadContext& thread, Ref<T> value = nullptr)
      : slot_{.value = value, .previous = thread.newest_root}, thread_(thread) {
    thread.newest_root = &slot_;
  }
  Rooted(const Rooted&) = delete;
  Rooted& operator=(const Rooted&) = delete;
  ~Rooted() {
    DCHECK(thread_.newest_root == &slot_);
    thread_.newest_root = slot_.previous;
  }

  Rooted& operator=(Ref<T> value) {
    slot_.value = value;
    return *this;
  }
  Ref<T> get() const { return slot_.value.template as<T>(); }
  T* operator->() const { return get().operator->(); }
  explicit operator bool() const { return static_cast<bool>(slot_.value); }
  const Ref<Object>* slot() const { return &slot_.value; }

 private:
  RootedSlot slot_;
  ThreadContext& thread_;
};

template <typename T>
Rooted(ThreadContext&, Ref<T>) -> Rooted<T>;

inline constexpr Ref<Object> null_slot;

template <typename T = Object>
class Handle {
 public:
  Handle(std::nullptr_t = nullptr) {}
  template <typename U>
    requires std::is_convertible_v<Ref<U>, Ref<T>>
  Handle(const Rooted<U>& rooted) : slot_(rooted.slot()) {}
  template <typename U>
    requires std::is_convertible_v<Ref<U>, Ref<T>>
  Handle(Handle<U> other) : slot_(other.slot()) {}

  // `slot` must be one that the collector updates: a frame's, a JNI reference, a class's mirror, a loader's root.
  template <typename U>
  static Handle of_root(const Ref<U>& slot) {
    Handle handle;
    handle.slot_ = reinterpret_cast<const Ref<Object>*>(&slot);
    return handle;
  }

  // Unchecked.
  template <typename U>
  Handle<U> as() const {
    return Handle<U>::of_root(*slot_);
  }
  Ref<T> get() const { return slot_->template as<T>(); }
  T* operator->() const { return get().operator->(); }
  explicit operator bool() const { return static_cast<bool>(*slot_); }
  const Ref<Object>* slot() const { return slot_; }

 private:
  const Ref<Object>* slot_ = &null_slot;
};

}  // namespace carafe
