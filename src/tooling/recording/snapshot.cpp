#include "tooling/recording/snapshot.h"

#include <unistd.h>

#include "runtime/garbage_collection.h"
#include "runtime/vm.h"
#include "tooling/histogram.h"
#include "tooling/native_memory.h"
#include "tooling/recording/json.h"
#include "tooling/text.h"
#include "warm/store/report.h"
#include "warm/store/store.h"

namespace carafe::recording {
namespace {

// Counting objects stops the program for about a second at this size.
constexpr size_t largest_counted_heap = 512 * mib;
constexpr size_t most_classes = 100;

// Arguments and the values of properties may be secrets, and a page gets passed around.
std::string describe_process() {
  const std::string command = vm_property("sun.java.command");
  auto write_option = [](const std::string& option) {
    const bool is_plain = option.starts_with("-X") && !option.starts_with("-Xrun") && !option.starts_with("-XX:On");
    return json_string(is_plain || option.find('=') == std::string::npos ? option
                                                                         : option.substr(0, option.find('=')) + "=…");
  };
  return format(R"({{"id":{},"program":{},"options":{},"version":{},"processors":{}}})", getpid(),
                json_string(command.substr(0, command.find(' '))), json_array(vm.arguments, write_option),
                json_string(vm_property("java.vm.specification.version")), available_processors());
}

std::string describe_memory(Thread& thread) {
  const heap::PoolUsages heap = heap_usage();
  const std::string pools =
      json_array(heap.pools, [](const heap::Usage& pool) { return format("[{},{}]", pool.used, pool.committed); });
  const std::string parts = json_array(measure_native_memory(thread), [](const MemoryCategory& part) {
    return format("[{},{},{}]", json_string(part.name), part.resident, part.reserved);
  });
  std::vector<HistogramRow> rows;
  if (heap.total.used <= largest_counted_heap) rows = count_objects(thread, Population::live);
  uint64_t live = 0;
  for (const HistogramRow& row : rows) live += row.bytes;
  rows.resize(std::min(rows.size(), most_classes));
  auto write_row = [](const HistogramRow& row) {
    return format("[{},{},{}]", json_string(row.name), row.count, row.bytes);
  };
  return format(R"({{"limit":{},"pools":{},"parts":{},"live":{},"classes":{}}})", heap.total.max, pools, parts, live,
                json_array(rows, write_row));
}

}  // namespace

std::string describe_vm(Thread& thread) {
  return format(R"("process":{},"memory":{},"warm":{{"isOn":{},"counters":{}}})", describe_process(),
                describe_memory(thread), store::is_on(), json_string(store::describe_counters()));
}

}  // namespace carafe::recording
