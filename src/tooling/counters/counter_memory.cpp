#include "tooling/counters/counter_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <vector>

#include "base/bits.h"
#include "base/os.h"

namespace carafe::counters {
namespace {

struct Prologue {
  uint8_t magic[4] = {0xca, 0xfe, 0xc0, 0xc0};
  bool is_little_endian = true;
  uint8_t major_version = 2;
  uint8_t minor_version = 0;
  bool is_readable = true;
  uint32_t used = sizeof(Prologue);
  uint32_t overflow = 0;  // The size of the counters that found no room.
  int64_t change_ticks = 0;
  uint32_t first_entry = sizeof(Prologue);
  uint32_t entry_count = 0;
};

struct EntryHeader {
  uint32_t size;  // Readers take zero for the end, so it is written last.
  uint32_t name_offset;
  uint32_t text_size;
  char type;
  bool is_supported;
  Unit unit;
  Variability variability;
  uint32_t value_offset;
};

alignas(os::page_size) char memory[32 * kib];
std::mutex mutex;
std::vector<std::string> overflowed_names;

Prologue& prologue() {
  static Prologue* const made = new (memory) Prologue;
  return *made;
}

}  // namespace

void* add_counter(std::string_view name, Variability variability, Unit unit, size_t text_size) {
  std::scoped_lock lock(mutex);
  Prologue& head = prologue();
  if (offset_of_counter(memory, name) != 0) return nullptr;
  for (const std::string& taken : overflowed_names) {
    if (taken == name) return nullptr;
  }
  const size_t value_offset = align_up(sizeof(EntryHeader) + name.size() + 1, sizeof(int64_t));
  const size_t value_size = align_up(text_size != 0 ? text_size : sizeof(int64_t), sizeof(int64_t));
  const size_t size = value_offset + value_size;
  if (size + sizeof(EntryHeader) > sizeof memory - head.used) {
    head.overflow += size;
    overflowed_names.emplace_back(name);
    return std::calloc(1, value_size);
  }
  char* start = memory + head.used;
  auto* entry = new (start) EntryHeader{.name_offset = sizeof(EntryHeader),
                                        .text_size = static_cast<uint32_t>(text_size),
                                        .type = text_size != 0 ? 'B' : 'J',
                                        .is_supported = name.starts_with("java.") || name.starts_with("com.sun."),
                                        .unit = unit,
                                        .variability = variability,
                                        .value_offset = static_cast<uint32_t>(value_offset)};
  name.copy(start + entry->name_offset, name.size());
  store_release(entry->size, static_cast<uint32_t>(size));
  head.used += size;
  head.entry_count++;
  return start + value_offset;
}

std::span<char> counter_memory() {
  prologue();
  return memory;
}

bool share_counter_memory(int file) {
  std::scoped_lock lock(mutex);
  return pwrite(file, memory, prologue().used, 0) == prologue().used &&
         mmap(memory, sizeof memory, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == memory;
}

size_t offset_of_counter(std::span<const char> counters, std::string_view name) {
  EntryHeader entry{};
  for (size_t at = sizeof(Prologue); at + sizeof entry <= counters.size(); at += entry.size) {
    std::memcpy(&entry, &counters[at], sizeof entry);
    if (entry.size == 0 || entry.size > counters.size() - at) break;
    if (entry.name_offset + name.size() >= entry.size || entry.value_offset >= entry.size) continue;
    const char* found = &counters[at + entry.name_offset];
    if (std::string_view(found, name.size()) == name && found[name.size()] == '\0') return at + entry.value_offset;
  }
  return 0;
}

}  // namespace carafe::counters
