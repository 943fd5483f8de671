#include "machine/code_space.h"

#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "base/check.h"
#include "base/flags.h"
#include "base/os.h"

namespace carafe::code_space {
namespace {

constexpr size_t max_capacity = gib;
constexpr size_t essential_room = 64 * mib;

struct Area {
  uint8_t* start = nullptr;
  size_t size = 0;
  size_t used = 0;

  uint8_t* take(size_t bytes) {
    if (bytes > size - used) return nullptr;
    uint8_t* taken = start + used;
    store_release(used, used + bytes);
    return taken;
  }
};

std::mutex mutex;
Area code;
Area data;
size_t room_for_methods;

// Each `code_alignment` bytes of code have the index of their blob; zero stands for none.
uint32_t* blob_indexes;
const CodeBlob** blobs;
uint32_t blob_count = 1;

template <typename T>
T* must_reserve(size_t count, os::Access access) {
  char* start = os::reserve(align_up(count * sizeof(T), os::page_size), access);
  if (!start) fatal("There is no address space for generated code.");
  return reinterpret_cast<T*>(start);
}

}  // namespace

void reserve(size_t capacity) {
  room_for_methods = align_up(std::min(capacity, max_capacity), os::page_size);
  code.size = room_for_methods + essential_room;
  data.size = align_up(code.size / 2, os::page_size);
  data.start = must_reserve<uint8_t>(data.size + code.size, os::Access::read_write);
  code.start = data.start + data.size;
  if (!os::protect(code.start, code.size, os::Access::read_write_execute)) {
    fatal("The system does not allow executable memory; -XX:+UseBytecodeInterpreter runs without it.");
  }
  blob_indexes = must_reserve<uint32_t>(code.size / code_alignment, os::Access::read_write);
  blobs = must_reserve<const CodeBlob*>((code.size / code_alignment) + 1, os::Access::read_write);
}

bool allocate_code(CodeBlob& blob, size_t size) {
  // A call may be the last instruction, and its return address must still be in the blob's part of the map.
  size_t padded = align_up(size + 1, code_alignment);
  std::scoped_lock lock(mutex);
  if (blob.kind == CodeKind::compiled) {
    if (padded > room_for_methods) return false;
    room_for_methods -= padded;
  }
  blob.start = code.take(padded);
  if (!blob.start) return false;
  blob.size = size;
  store_release(blobs[blob_count], &blob);
  std::fill_n(blob_indexes + ((blob.start - code.start) / code_alignment), padded / code_alignment, blob_count++);
  return true;
}

void* allocate_data(size_t size) {
  std::scoped_lock lock(mutex);
  return data.take(align_up(size, 8));
}

const CodeBlob& install(CodeKind kind, std::string_view name, std::span<const uint8_t> bytes, int operand_slots) {
  auto* blob = new CodeBlob{.kind = kind, .operand_slots = static_cast<uint16_t>(operand_slots), .name = name};
  if (!allocate_code(*blob, bytes.size())) fatal("There is no room for the code of {}.", name);
  std::copy(bytes.begin(), bytes.end(), blob->start);
  if (kind != CodeKind::interpreter) announce(blob->start, blob->size, name);
  return *blob;
}

const CodeBlob* find(const void* pc) {
  size_t offset = reinterpret_cast<uintptr_t>(pc) - reinterpret_cast<uintptr_t>(code.start);
  return offset < load_acquire(code.used) ? blobs[blob_indexes[offset / code_alignment]] : nullptr;
}

void announce(const void* start, size_t size, std::string_view name) {
  if (!flags.write_perf_map) return;
  // perf looks for exactly this name.
  static std::FILE* const map = std::fopen(format("/tmp/perf-{}.map", getpid()).c_str(), "wxe");
  auto address = reinterpret_cast<uintptr_t>(start);
  if (map) write_text(map, "{:x} {:x} {}\n", fmt::make_format_args(address, size, name));
}

size_t used_bytes() { return load_acquire(code.used) + load_acquire(data.used); }

}  // namespace carafe::code_space
