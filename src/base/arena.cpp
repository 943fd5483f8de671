#include "base/arena.h"

#include <cstdlib>

#include "base/arena_blocks.h"
#include "base/check.h"

namespace carafe {
namespace {

bool makes_separate_blocks = false;

}  // namespace

void make_arenas_allocate_separately() { makes_separate_blocks = true; }

Arena::~Arena() {
  while (chunks_) std::free(std::exchange(chunks_, chunks_->next));
}

std::string_view Arena::copy_text(std::string_view text) {
  char* copy = static_cast<char*>(allocate(text.size() + 1));
  text.copy(copy, text.size());
  return {copy, text.size()};
}

void* Arena::allocate_in_new_chunk(size_t size) {
  if (makes_separate_blocks) return operator new(size);
  // Chunks grow with the arena, so that a loader of one small class stays small.
  size_t usual_size = std::clamp(reserved_bytes_, 2 * kib, 64 * kib);
  // The rest of the current chunk is given up only if it is small.
  constexpr ptrdiff_t most_wasted = 512;
  // The sanitizer sees an overrun only at the end of a chunk.
  bool dedicated = __has_feature(address_sanitizer) || size > usual_size / 4 || end_ - top_ > most_wasted;
  size_t capacity = dedicated ? size : usual_size;
  auto* chunk = static_cast<Chunk*>(std::calloc(1, sizeof(Chunk) + capacity));
  if (!chunk) fatal("out of native memory: cannot allocate {} bytes", capacity);
  chunk->next = std::exchange(chunks_, chunk);
  reserved_bytes_ += capacity;
  char* start = reinterpret_cast<char*>(chunk + 1);
  if (!dedicated) {
    top_ = start + size;
    end_ = start + capacity;
  }
  return start;
}

}  // namespace carafe
