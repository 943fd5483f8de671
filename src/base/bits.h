// Alignment, sizes and byte order.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace carafe {

inline constexpr size_t kib = 1024;
inline constexpr size_t mib = kib * kib;
inline constexpr size_t gib = mib * kib;

// Alignments are powers of two.
template <typename T>
constexpr T align_down(T value, size_t alignment) {
  return value & ~static_cast<T>(alignment - 1);
}

template <typename T>
constexpr T align_up(T value, size_t alignment) {
  return align_down(static_cast<T>(value + static_cast<T>(alignment - 1)), alignment);
}

// Whether `value` survives conversion to the integer type Narrow.
template <typename Narrow>
constexpr bool fits(int64_t value) {
  return static_cast<int64_t>(static_cast<Narrow>(value)) == value;
}

template <typename T>
T load_unaligned(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <typename T>
void store_unaligned(void* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

// Class files are big-endian.
inline uint16_t read_u2(const uint8_t* bytes) { return __builtin_bswap16(load_unaligned<uint16_t>(bytes)); }
inline uint32_t read_u4(const uint8_t* bytes) { return __builtin_bswap32(load_unaligned<uint32_t>(bytes)); }
inline uint64_t read_u8(const uint8_t* bytes) { return __builtin_bswap64(load_unaligned<uint64_t>(bytes)); }
inline int16_t read_s2(const uint8_t* bytes) { return static_cast<int16_t>(read_u2(bytes)); }
inline int32_t read_s4(const uint8_t* bytes) { return static_cast<int32_t>(read_u4(bytes)); }

// For plain fields that generated code reads too, and that are published without a lock.
template <typename T>
T load_acquire(const T& field) {
  T value;
  __atomic_load(&field, &value, __ATOMIC_ACQUIRE);
  return value;
}

template <typename T, typename U>
void store_release(T& field, U value) {
  T stored = value;
  __atomic_store(&field, &stored, __ATOMIC_RELEASE);
}

}  // namespace carafe
