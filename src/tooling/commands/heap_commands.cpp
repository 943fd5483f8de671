// The commands GC.*.
#include "base/log.h"
#include "runtime/calls.h"
#include "runtime/garbage_collection.h"
#include "runtime/strings.h"
#include "tooling/commands/command.h"
#include "tooling/heap_dump/heap_dump.h"
#include "tooling/memory_pools.h"

namespace carafe::commands {
namespace {

struct System : Object {
  JAVA_CLASS("java/lang/System");
  JAVA_METHOD(run_finalization, "runFinalization", "()V");
};

struct FinalizerHistogram : Object {
  JAVA_CLASS("java/lang/ref/FinalizerHistogram");
  JAVA_METHOD(entries, "getFinalizerHistogram", "()[Ljava/lang/ref/FinalizerHistogram$Entry;");
};

struct FinalizerEntry : Object {
  JAVA_CLASS("java/lang/ref/FinalizerHistogram$Entry");
  JAVA_FIELD(int32_t, count, "instanceCount");
  JAVA_FIELD(Ref<String>, class_name, "className");
};

Population population_of(const Arguments& arguments) {
  return arguments.is_on("-all") ? Population::all : Population::live;
}

Result<std::string> show_histogram(Thread& thread, const Arguments& arguments) {
  return describe_histogram(thread, population_of(arguments));
}

Result<std::string> write_dump(Thread& thread, const Arguments& arguments) {
  const int64_t level = arguments.number("-gz");
  if (arguments.text("-gz") && (level < 1 || level > 9))
    return format("Compression level out of range (1-9): {}\n", level);
  const HeapDumpRequest request{with_process_id(*arguments.text("filename")), static_cast<int>(level)};
  return dump_heap_for_tool(thread, request, population_of(arguments));
}

Result<std::string> show_finalizers(Thread& thread, const Arguments&) {
  Ref<ObjectArray> entries = TRY(call<Ref<ObjectArray>>(thread, FinalizerHistogram::entries));
  if (entries->length() == 0) return "No instances waiting for finalization found\n";
  std::string text = format("Unreachable instances waiting for finalization\n#instances  class name\n{:-<23}\n", "");
  for (int32_t i = 0; i < entries->length(); i++) {
    Ref<FinalizerEntry> entry = entries->get<FinalizerEntry>(i);
    text += format("{:10}  {}\n", entry->count(), to_modified_utf8(entry->class_name()));
  }
  return text;
}

Result<std::string> show_pools(Thread&, const Arguments&) { return management::describe_pools(); }

Result<std::string> collect(Thread& thread, const Arguments&) {
  collect_fully(thread, heap::Cause::command);
  return "";
}

Result<std::string> finalize(Thread& thread, const Arguments&) {
  TRY(call(thread, System::run_finalization));
  return "";
}

constexpr Parameter all{"-all", "Include dead objects, and so collect nothing.", Type::boolean, Form::option, "false"};
constexpr Parameter parallel{"-parallel", "Has no effect: one thread does the work.", Type::integer};
constexpr Parameter histogram_parameters[] = {all, parallel};
constexpr Parameter dump_parameters[] = {
    {"filename", "The file to make; %p is the process.", Type::string, Form::mandatory_word},
    all,
    {"-gz", "Compress with gzip, from 1 (fastest) to 9.", Type::integer},
    {"-overwrite", "Has no effect: a dump never replaces a file.", Type::boolean},
    parallel,
};

constexpr const char* by_heap = "High: depends on the size of the heap";

DIAGNOSTIC_COMMANDS Command commands[] = {
    {"GC.class_histogram", "Counts the objects of each class.", show_histogram, histogram_parameters, by_heap},
    {"GC.finalizer_info", "Counts the objects that wait for their finalizers.", show_finalizers},
    {"GC.heap_dump", "Writes the heap to a file in the HPROF format.", write_dump, dump_parameters, by_heap, false},
    {"GC.heap_info", "Prints the sizes of the memory pools.", show_pools},
    {"GC.run", "Collects the whole heap.", collect, {}, by_heap},
    {"GC.run_finalization", "Calls System.runFinalization().", finalize, {}, "Medium"},
};

}  // namespace
}  // namespace carafe::commands
