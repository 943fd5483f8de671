// Names for contents: the first 128 bits of SHA-256, so equal digests mean equal contents.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace carafe {

// All zeros stands for none.
struct Digest {
  uint64_t low;
  uint64_t high;

  bool operator==(const Digest&) const = default;
};

// Takes 45 ns and half a nanosecond a byte.
class Hasher {
 public:
  Hasher();

  Hasher& add_bytes(const void* start, size_t size);
  // With its length, so that two texts cannot run into each other.
  Hasher& add(std::string_view text) { return add(text.size()).add_bytes(text.data(), text.size()); }
  // Numbers, digests and other values without padding.
  template <typename T>
    requires(std::has_unique_object_representations_v<T> && !std::is_convertible_v<T, std::string_view> &&
             !std::is_pointer_v<T>)
  Hasher& add(const T& value) {
    return add_bytes(&value, sizeof value);
  }
  Digest finish();

 private:
  alignas(uint64_t) std::byte state_[112];
};

inline Digest digest_of(std::span<const uint8_t> bytes) {
  return Hasher().add_bytes(bytes.data(), bytes.size()).finish();
}

// combine(fingerprint, method_index, "text")
template <typename... Parts>
Digest combine(const Parts&... parts) {
  Hasher hasher;
  (hasher.add(parts), ...);
  return hasher.finish();
}

}  // namespace carafe
