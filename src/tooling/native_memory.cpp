#include "tooling/native_memory.h"

#include <algorithm>
#include <cinttypes>

#include "base/flags.h"
#include "runtime/lifetime.h"
#include "runtime/threads.h"
#include "tooling/text.h"

namespace carafe {
namespace {

struct AtomicLong : Object {
  JAVA_CLASS("java/util/concurrent/atomic/AtomicLong");
  JAVA_FIELD(int64_t, value, "value");
};

struct Bits : Object {
  JAVA_CLASS("java/nio/Bits");
  JAVA_FIELD(Ref<AtomicLong>, reserved, "RESERVED_MEMORY");
};

enum Category : uint8_t { java_heap, classes, stacks, code, tables, direct, internal, libraries, archives, files };
constexpr const char* names[] = {"Java Heap",      "Class",    "Thread",    "Code",           "Tables",
                                 "Direct Buffers", "Internal", "Libraries", "Class Archives", "Mapped Files"};

struct Mapping {
  uintptr_t start = 0;
  uintptr_t end = 0;
  bool is_executable = false;
  std::string path;
  size_t resident = 0;
};

std::vector<Mapping> read_mappings() {
  std::vector<Mapping> mappings;
  for_each_line_of("/proc/self/smaps", [&](const char* line) {
    Mapping mapping;
    char access[5] = {};
    int path_start = 0;
    if (size_t kibibytes = 0; !mappings.empty() && std::sscanf(line, "Rss: %zu", &kibibytes) == 1) {
      mappings.back().resident = kibibytes * kib;
    } else if (std::sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %*s %*s %*s %n", &mapping.start, &mapping.end, access,
                           &path_start) == 3) {
      mapping.is_executable = access[2] == 'x';
      mapping.path = line + path_start;
      if (mapping.path.ends_with('\n')) mapping.path.pop_back();
      mappings.push_back(std::move(mapping));
    }
  });
  return mappings;
}

class Classifier {
 public:
  Classifier() {
    ThreadList::for_each([&](const Thread& thread) { stack_tops_.push_back(thread.stack.high - 1); });
    std::ranges::sort(stack_tops_);
  }

  Category operator()(const Mapping& mapping) const {
    const auto base = reinterpret_cast<uintptr_t>(heap_base);
    if (mapping.start >= base && mapping.start < base + null_guard_size + flags.max_heap_size) return java_heap;
    if (mapping.start < base && mapping.end > base + counter_area_offset) return tables;
    const std::string_view path = mapping.path;
    if (path.starts_with('/')) {
      if (path.ends_with(".so") || path.find(".so.") != path.npos || path.find("/bin/") != path.npos) return libraries;
      const bool is_archive =
          path.ends_with("/lib/modules") || path.find(".image") != path.npos || path.find(".pack") != path.npos;
      return is_archive ? archives : files;
    }
    const auto top = std::ranges::lower_bound(stack_tops_, mapping.start);
    if (path == "[stack]" || (top != stack_tops_.end() && *top < mapping.end)) return stacks;
    return mapping.is_executable && path.empty() ? code : internal;
  }

 private:
  std::vector<uintptr_t> stack_tops_;
};

size_t direct_buffer_bytes() {
  const Class* type = Bits::java_class.if_loaded();
  return type && type->is_initialized() ? type->mirror.as<Bits>()->reserved()->value() : 0;
}

}  // namespace

std::vector<MemoryCategory> measure_native_memory(Thread& thread) {
  const size_t direct_size = direct_buffer_bytes();
  SafeRegion reading(thread);
  std::vector<MemoryCategory> categories;
  for (const char* name : names) categories.push_back({name});
  const Classifier classify;
  for (const Mapping& mapping : read_mappings()) {
    MemoryCategory& category = categories[classify(mapping)];
    category.reserved += mapping.end - mapping.start;
    category.resident += mapping.resident;
  }
  // These two come from malloc, like most of the VM's own memory.
  for (auto [part, size] : {std::pair(classes, Lifetimes::metadata_bytes()), std::pair(direct, direct_size)}) {
    categories[internal].reserved -= categories[part].reserved = std::min(size, categories[internal].reserved);
    categories[internal].resident -= categories[part].resident = std::min(size, categories[internal].resident);
  }
  return categories;
}

std::string describe_mappings() {
  std::string text;
  const Classifier classify;
  for (const Mapping& mapping : read_mappings()) {
    if (mapping.resident == 0) continue;
    text += format("[{:#018x} - {:#018x}] committed {}KB for {} {}\n", mapping.start, mapping.end,
                   mapping.resident / kib, names[classify(mapping)], mapping.path);
  }
  return text;
}

}  // namespace carafe
