#include "warm/image/recorded_memory.h"

#include <cstdlib>
#include <mutex>

#include "base/arena_blocks.h"
#include "base/os.h"
#include "warm/image/format.h"

namespace carafe::image {
namespace {

constexpr size_t capacity = gib;
constexpr size_t alignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

std::mutex mutex;
char* start = nullptr;  // Null unless allocations are recorded.
size_t used = 0;
Bytes* blocks = nullptr;
size_t block_count = 0;

[[maybe_unused]] void* allocate(size_t size) {
  if (!start) {
    void* block = std::malloc(std::max<size_t>(size, 1));
    if (!block) fatal("out of native memory: cannot allocate {} bytes", size);
    return block;
  }
  std::scoped_lock lock(mutex);
  char* block = start + std::exchange(used, align_up(used + size + 1, alignment));
  CHECK(used <= capacity);
  blocks[block_count++] = {reinterpret_cast<uint8_t*>(block), size};
  return block;
}

[[maybe_unused]] void release(void* block) {
  if (!start && !is_in_image(block)) std::free(block);
}

}  // namespace

bool record_allocations() {
  blocks = reinterpret_cast<Bytes*>(os::reserve(capacity / alignment * sizeof(Bytes), os::Access::read_write));
  start = os::reserve(capacity, os::Access::read_write);
  CHECK(blocks && start);
  make_arenas_allocate_separately();
  return !__has_feature(address_sanitizer);
}

std::span<const Bytes> recorded_blocks() {
  std::scoped_lock lock(mutex);
  return {blocks, block_count};
}

}  // namespace carafe::image

#if !__has_feature(address_sanitizer)
// The library's other forms call these.
void* operator new(size_t size) { return carafe::image::allocate(size); }
void operator delete(void* block) noexcept { carafe::image::release(block); }
void operator delete(void* block, size_t) noexcept { carafe::image::release(block); }
#endif
