#include "base/digest.h"

#include <nettle/sha2.h>

namespace carafe {
namespace {

sha256_ctx* context(std::byte* state) { return reinterpret_cast<sha256_ctx*>(state); }

}  // namespace

Hasher::Hasher() {
  static_assert(sizeof(sha256_ctx) <= sizeof state_);
  sha256_init(context(state_));
}

Hasher& Hasher::add_bytes(const void* start, size_t size) {
  if (size != 0) sha256_update(context(state_), size, static_cast<const uint8_t*>(start));
  return *this;
}

Digest Hasher::finish() {
  Digest digest{};
  sha256_digest(context(state_), sizeof digest, reinterpret_cast<uint8_t*>(&digest));
  return digest;
}

}  // namespace carafe
