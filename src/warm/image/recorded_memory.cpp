#include "warm/image/recorded_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "base/arena_blocks.h"
#include "base/os.h"
#include "warm/image/format.h"

namespace carafe::image {
namespace {

constexpr size_t capacity = gib;
// No two words of quick code spell such an address: the upper half is no instruction, and the lower no small number.
// The kernel's own choices are often a branch and what precedes it.
constexpr uintptr_t lowest_start = 0x6bfd'9000'0000;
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
  // It varies, so that two images come out different if a number was taken for a pointer.
  auto* wanted = reinterpret_cast<char*>(lowest_start + (static_cast<uint16_t>(getpid()) * os::page_size));
  constexpr int kind = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  if (!blocks || mmap(wanted, capacity, PROT_READ | PROT_WRITE, kind, -1, 0) != wanted) {
    fail_making("there is no address space for it");
  }
  start = wanted;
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
