// Bump allocation for things that die together: a loader's metadata, one compilation's IR. Destructors never run.
#pragma once

#include <algorithm>
#include <new>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/bits.h"

namespace carafe {

// Not thread-safe. Memory comes zeroed, aligned to eight bytes.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  void* allocate(size_t size) {
    size = align_up(size, alignment);
    if (size > static_cast<size_t>(end_ - top_)) [[unlikely]]
      return allocate_in_new_chunk(size);
    return std::exchange(top_, top_ + size);
  }

  template <typename T, typename... Args>
  T* make(Args&&... arguments) {
    static_assert(alignof(T) <= alignment);
    return new (allocate(sizeof(T))) T(std::forward<Args>(arguments)...);
  }

  template <typename T>
  std::span<T> make_array(size_t count) {
    static_assert(alignof(T) <= alignment);
    T* items = static_cast<T*>(allocate(sizeof(T) * count));  // NOLINT(bugprone-sizeof-expression)
    if constexpr (!std::is_trivially_default_constructible_v<T>) {
      for (size_t i = 0; i < count; i++) new (items + i) T();
    }
    return {items, count};
  }

  template <typename Range>
  auto copy(const Range& items) {
    auto result = make_array<typename Range::value_type>(items.size());
    std::copy(items.begin(), items.end(), result.begin());
    return result;
  }

  // The copy is followed by a NUL.
  std::string_view copy_text(std::string_view text);

  size_t reserved_bytes() const { return reserved_bytes_; }

 private:
  static constexpr size_t alignment = 8;
  struct Chunk {
    Chunk* next;
  };

  void* allocate_in_new_chunk(size_t size);

  char* top_ = nullptr;
  char* end_ = nullptr;
  Chunk* chunks_ = nullptr;
  size_t reserved_bytes_ = 0;
};

template <typename T>
struct ArenaAllocator {
  using value_type = T;

  ArenaAllocator(Arena& arena) : arena(&arena) {}
  template <typename U>
  ArenaAllocator(const ArenaAllocator<U>& other) : arena(other.arena) {}

  T* allocate(size_t count) {
    return static_cast<T*>(arena->allocate(count * sizeof(T)));
  }  // NOLINT(bugprone-sizeof-expression)
  void deallocate(T*, size_t) {}
  bool operator==(const ArenaAllocator&) const = default;

  Arena* arena;
};

template <typename T>
using ArenaVector = std::vector<T, ArenaAllocator<T>>;

}  // namespace carafe
