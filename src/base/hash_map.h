// Open-addressing containers. Inserting moves the elements, so keep no pointer into one.
#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <cstdint>
#include <functional>

namespace carafe {

// std::hash leaves pointers and integers as they are, which crowds a table whose size is a power of two.
template <typename T>
struct SpreadHash {
  size_t operator()(const T& value) const { return (std::hash<T>{}(value) * 0x9e3779b97f4a7c15ULL) >> 32; }
};

template <typename Key, typename Value>
using HashMap = tsl::robin_map<Key, Value, SpreadHash<Key>>;

template <typename Key>
using HashSet = tsl::robin_set<Key, SpreadHash<Key>>;

}  // namespace carafe
