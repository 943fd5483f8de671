// The occasions for a heap dump, and what is said of each.
#include <sys/stat.h>

#include "base/flags.h"
#include "base/log.h"
#include "runtime/vm_flags.h"
#include "tooling/heap_dump/heap_dump.h"

namespace carafe {
namespace {

// Each dump after the first has its number as a suffix.
HeapDumpRequest announce_next_dump() {
  static std::atomic<int> count;
  const int gzip_level = static_cast<int>(flags.heap_dump_gzip_level);
  const std::string default_name = with_process_id(gzip_level > 0 ? "java_pid%p.hprof.gz" : "java_pid%p.hprof");
  std::string path = with_process_id(find_flag("HeapDumpPath")->value);
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
    path += path.ends_with('/') ? default_name : '/' + default_name;
  }
  if (path.empty()) path = default_name;
  if (const int number = count++; number > 0) path += format(".{}", number);
  print("Dumping heap to {} ...\n", path);
  return {.path = path, .gzip_level = gzip_level};
}

}  // namespace

std::string dump_heap_for_tool(Thread& thread, const HeapDumpRequest& request, Population population) {
  return format("Dumping heap to {} ...\n{}\n", request.path, dump_heap(thread, request, population).message);
}

void dump_heap_out_of_memory(Thread& thread, std::string_view message) {
  if (!flags.heap_dump_on_out_of_memory) return;
  print("java.lang.OutOfMemoryError: {}\n", message);
  print("{}\n", dump_heap(thread, announce_next_dump(), Population::all).message);
}

void dump_heap_at_full_collection(heap::Listener::ObjectWalk walk) {
  static int64_t count = 0;
  if (flags.full_gc_heap_dump_limit > 0 && count >= flags.full_gc_heap_dump_limit) return;
  count++;
  print("{}\n", dump_objects(announce_next_dump(), walk).message);
}

}  // namespace carafe
