// Heap dumps in the HPROF format. The file is readable by its owner only, and never takes the place of another. Nothing
// is allocated in the Java heap, and outside it only a buffer and a table of the classes.
#pragma once

#include <string>

#include "heap/usage.h"
#include "tooling/histogram.h"

namespace carafe {

struct HeapDumpRequest {
  std::string path;
  int gzip_level = 0;  // From 1 to 9, or zero for none.
};

struct HeapDumpOutcome {
  bool is_written;
  std::string message;  // A line that says how large the file is, or why there is none.
};

HeapDumpOutcome dump_heap(Thread& thread, const HeapDumpRequest& request, Population population);
// The same, with all that a tool prints of it.
std::string dump_heap_for_tool(Thread& thread, const HeapDumpRequest& request, Population population);
// The world is stopped.
HeapDumpOutcome dump_objects(const HeapDumpRequest& request, heap::Listener::ObjectWalk walk);

// The dumps that flags ask for. They go to HeapDumpPath, and say so on standard output.
void dump_heap_out_of_memory(Thread& thread, std::string_view message);
void dump_heap_at_full_collection(heap::Listener::ObjectWalk walk);

}  // namespace carafe
