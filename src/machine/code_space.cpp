#include "machine/code_space.h"

#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "base/check.h"
#include "base/flags.h"
#include "base/os.h"
#include "machine/extents.h"

namespace carafe::code_space {
namespace {

constexpr size_t max_capacity = 960 * mib;
// Coarser than is promised, so that few holes are too small for any use.
constexpr size_t data_alignment = 32;
constexpr size_t essential_room = 64 * mib;

std::mutex mutex;
// Never destroyed, as other threads may outlive the one that exits.
[[clang::no_destroy]] Extents code;
[[clang::no_destroy]] Extents data;
uint8_t* code_start;
size_t code_size;
size_t method_capacity;
std::atomic<size_t> used_by_methods;
std::atomic<size_t> used_by_others;

// Each `code_alignment` bytes of code have the index of their blob; zero stands for none.
uint32_t* blob_indexes;
const CodeBlob** blobs;
uint32_t blob_count = 1;
[[clang::no_destroy]] std::vector<uint32_t> free_indexes;

// A call may be the last instruction, and its return address must still be in the blob's part of the map.
size_t padded(size_t size) { return align_up(size + 1, code_alignment); }

std::span<uint32_t> indexes_of(const CodeBlob& blob) {
  return {blob_indexes + ((blob.start - code_start) / code_alignment), padded(blob.size) / code_alignment};
}

uint8_t* take_for_method(Extents& area, size_t size, size_t spared) {
  uint8_t* taken = used_by_methods + size <= method_capacity ? area.take(size, spared) : nullptr;
  if (taken) used_by_methods += size;
  return taken;
}

template <typename T>
T* must_reserve(size_t count, os::Access access) {
  char* start = os::reserve(align_up(count * sizeof(T), os::page_size), access);
  if (!start) fatal("There is no address space for generated code.");
  return reinterpret_cast<T*>(start);
}

}  // namespace

void reserve(size_t capacity) {
  method_capacity = align_up(std::min(capacity, max_capacity), os::page_size);
  code_size = method_capacity + essential_room;
  auto* start = must_reserve<uint8_t>(method_capacity + code_size, os::Access::read_write);
  code_start = start + method_capacity;
  if (!os::protect(code_start, code_size, os::Access::read_write_execute)) {
    fatal("The system does not allow executable memory; -XX:+UseBytecodeInterpreter runs without it.");
  }
  data = {start, method_capacity};
  code = {code_start, code_size};
  blob_indexes = must_reserve<uint32_t>(code_size / code_alignment, os::Access::read_write);
  blobs = must_reserve<const CodeBlob*>((code_size / code_alignment) + 1, os::Access::read_write);
}

bool allocate_code(CodeBlob& blob, size_t size) {
  std::scoped_lock lock(mutex);
  const bool is_method = blob.kind == CodeKind::compiled;
  blob.start = is_method ? take_for_method(code, padded(size), essential_room / 2) : code.take(padded(size));
  if (!blob.start) return false;
  if (!is_method) used_by_others += padded(size);
  blob.size = size;
  if (free_indexes.empty()) free_indexes.push_back(blob_count++);
  store_release(blobs[free_indexes.back()], &blob);
  std::ranges::fill(indexes_of(blob), free_indexes.back());
  free_indexes.pop_back();
  return true;
}

void free_code(const CodeBlob& blob) {
  std::scoped_lock lock(mutex);
  free_indexes.push_back(indexes_of(blob)[0]);
  std::ranges::fill(indexes_of(blob), 0);
  blobs[free_indexes.back()] = nullptr;
  code.give_back(blob.start, padded(blob.size));
  used_by_methods -= padded(blob.size);
}

void* allocate_data(size_t size) {
  std::scoped_lock lock(mutex);
  return take_for_method(data, align_up(size, data_alignment), 0);
}

void free_data(void* start, size_t size) {
  std::scoped_lock lock(mutex);
  data.give_back(static_cast<uint8_t*>(start), align_up(size, data_alignment));
  used_by_methods -= align_up(size, data_alignment);
}

const CodeBlob& install(CodeKind kind, std::string_view name, std::span<const uint8_t> bytes, int operand_slots) {
  auto* blob = new CodeBlob{.kind = kind, .operand_slots = static_cast<uint16_t>(operand_slots), .name = name};
  if (!allocate_code(*blob, bytes.size())) fatal("There is no room for the code of {}.", name);
  std::copy(bytes.begin(), bytes.end(), blob->start);
  if (kind != CodeKind::interpreter) announce(blob->start, blob->size, name);
  return *blob;
}

const CodeBlob* find(const void* pc) {
  size_t offset = reinterpret_cast<uintptr_t>(pc) - reinterpret_cast<uintptr_t>(code_start);
  return offset < code_size ? blobs[blob_indexes[offset / code_alignment]] : nullptr;
}

void for_each(FunctionRef<void(const CodeBlob&)> visit) {
  for (const CodeBlob* blob : std::span(blobs, blob_count)) {
    if (blob) visit(*blob);
  }
}

void announce(const void* start, size_t size, std::string_view name) {
  if (!flags.write_perf_map) return;
  static std::FILE* const map = std::fopen(perf_map_path().c_str(), "wxe");
  const std::string line = perf_map_line(start, size, name);
  if (map) write_text(map, "{}", fmt::make_format_args(line));
}

std::string perf_map_line(const void* start, size_t size, std::string_view name) {
  std::string line = format("{:x} {:x} {}", reinterpret_cast<uintptr_t>(start), size, name);
  std::ranges::replace(line, '\n', '?');
  return line + '\n';
}

std::string perf_map_path() { return format("/tmp/perf-{}.map", getpid()); }

size_t used_bytes() { return used_by_methods + used_by_others; }

size_t method_bytes() { return used_by_methods; }

size_t capacity() { return method_capacity; }

}  // namespace carafe::code_space
