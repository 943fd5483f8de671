// A reference, in the one form that it has in C++, registers, frames and root slots: (address - heap_base) >> 3.
#pragma once

#include <type_traits>

#include "base/check.h"
#include "object/address_space.h"

namespace carafe {

struct Object;

// Good until the next safepoint. A function that takes a Thread& may collect, so it takes Handles instead.
template <typename T = Object>
class Ref {
 public:
  constexpr Ref() = default;
  constexpr Ref(std::nullptr_t) {}
  template <typename U>
    requires std::is_same_v<T, Object> || std::is_base_of_v<T, U>
  constexpr Ref(Ref<U> other) : bits_(other.bits()) {}

  static constexpr Ref from_bits(uintptr_t bits) {
    Ref ref;
    ref.bits_ = bits;
    return ref;
  }
  static Ref at(const void* address) {
    return from_bits(static_cast<uintptr_t>(static_cast<const char*>(address) - heap_base) >> reference_shift);
  }

  constexpr uintptr_t bits() const { return bits_; }
  char* address() const { return heap_base + (bits_ << reference_shift); }

  // Unchecked.
  template <typename U>
  constexpr Ref<U> as() const {
    return Ref<U>::from_bits(bits_);
  }

  T* operator->() const {
    DCHECK(bits_ != 0);
    return reinterpret_cast<T*>(address());
  }
  constexpr explicit operator bool() const { return bits_ != 0; }
  template <typename U>
  constexpr bool operator==(Ref<U> other) const {
    return bits_ == other.bits();
  }

 private:
  uintptr_t bits_ = 0;
};

template <typename T>
inline constexpr bool is_ref = false;
template <typename T>
inline constexpr bool is_ref<Ref<T>> = true;

// A field or an element that holds a reference, in the width in use. Its accesses are atomic, and take no barrier.
class ReferenceSlot {
 public:
  explicit ReferenceSlot(void* address) : address_(address) {}

  template <typename Stored>
  Stored* as() const {
    return static_cast<Stored*>(address_);
  }
  Ref<Object> load() const {
    return with_stored_type([&]<typename Stored>(Stored) {
      return Ref<Object>::from_bits(__atomic_load_n(as<Stored>(), __ATOMIC_ACQUIRE));
    });
  }
  void store(Ref<Object> value) const {
    with_stored_type([&]<typename Stored>(Stored) {
      __atomic_store_n(as<Stored>(), static_cast<Stored>(value.bits()), __ATOMIC_RELEASE);
    });
  }

 private:
  void* address_;
};

// The collector, as those who hold references outside the heap see it. Each slot is shown once; it may hold null.
class RootVisitor {
 public:
  virtual void visit(Ref<Object>& slot) = 0;

  template <typename T>
  void operator()(Ref<T>& slot) {
    if (slot) visit(reinterpret_cast<Ref<Object>&>(slot));
  }

 protected:
  ~RootVisitor() = default;
};

// Shows each slot to a function.
template <typename Visit>
class RootsTo final : public RootVisitor {
 public:
  explicit RootsTo(Visit visit) : visit_(visit) {}
  void visit(Ref<Object>& slot) override { visit_(slot); }

 private:
  Visit visit_;
};

}  // namespace carafe
