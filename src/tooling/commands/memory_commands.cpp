// The commands about memory outside the heap.
#include <strings.h>

#include <algorithm>
#include <mutex>

#include "runtime/memory_budget.h"
#include "tooling/commands/command.h"
#include "tooling/native_memory.h"
#include "tooling/text.h"

namespace carafe::commands {
namespace {

using Categories = std::vector<MemoryCategory>;

struct Scale {
  const char* name;
  size_t size;
};

constexpr Scale scales[] = {{"KB", kib}, {"MB", mib}, {"GB", kib * mib}, {"B", 1}};

std::mutex baseline_mutex;
Categories baseline;

MemoryCategory total_of(const Categories& categories) {
  MemoryCategory total{"Total"};
  for (const MemoryCategory& category : categories) {
    total.reserved += category.reserved;
    total.resident += category.resident;
  }
  return total;
}

// In the form of HotSpot's summary. With no earlier figures, `before` is `now`.
std::string summarize(const Categories& now, const Categories& before, Scale scale) {
  auto amount = [&](size_t bytes, size_t earlier) {
    auto scaled = [&](size_t size) { return static_cast<int64_t>((size + (scale.size / 2)) / scale.size); };
    const int64_t change = scaled(bytes) - scaled(earlier);
    return format("{}{}{}", scaled(bytes), scale.name, change != 0 ? format(" {:+}{}", change, scale.name) : "");
  };
  auto amounts = [&](const MemoryCategory& category, const MemoryCategory& earlier) {
    return format("reserved={}, committed={}", amount(category.reserved, earlier.reserved),
                  amount(category.resident, earlier.resident));
  };
  std::string text = format("\nNative Memory Tracking:\n\n(Committed memory is what is resident.)\n\nTotal: {}\n\n",
                            amounts(total_of(now), total_of(before)));
  for (size_t i = 0; i < now.size(); i++) text += format("-{:>26} ({})\n\n", now[i].name, amounts(now[i], before[i]));
  return text;
}

Result<std::string> show_native_memory(Thread& thread, const Arguments& arguments) {
  const std::string& unit = *arguments.text("scale");
  const Scale* scale =
      std::ranges::find_if(scales, [&](Scale each) { return strcasecmp(each.name, unit.c_str()) == 0; });
  if (scale == std::end(scales))
    return thread.raise<IllegalArgumentException>("The scale is B, KB, MB or GB, not '{}'", unit);
  const Categories now = measure_native_memory(thread);
  std::scoped_lock lock(baseline_mutex);
  if (arguments.is_on("baseline")) {
    baseline = now;
    return "Baseline taken\n";
  }
  const bool compares = arguments.is_on("summary.diff") || arguments.is_on("detail.diff");
  if (compares && baseline.empty()) return "No baseline for comparison\n";
  const std::string summary = summarize(now, compares ? baseline : now, *scale);
  if (!arguments.is_on("detail") && !arguments.is_on("detail.diff")) return summary;
  return format("{}Virtual memory map:\n\n{}", summary, describe_mappings());
}

Result<std::string> trim(Thread& thread, const Arguments&) {
  const size_t before = total_of(measure_native_memory(thread)).resident;
  trim_native_memory();
  return format("Trim native heap: RSS {}K->{}K\n", before / kib,
                total_of(measure_native_memory(thread)).resident / kib);
}

Result<std::string> show_mappings(Thread&, const Arguments&) {
  std::string text = "Dynamic libraries:\n";
  for_each_line_of("/proc/self/maps", [&](const char* line) { text += line; });
  return text;
}

constexpr Parameter native_memory_parameters[] = {
    {"summary", "Print each category, as is the default.", Type::boolean},
    {"detail", "Print each mapping too.", Type::boolean},
    {"baseline", "Remember the figures for a later comparison.", Type::boolean},
    {"summary.diff", "Compare each category with the baseline.", Type::boolean},
    {"detail.diff", "The same, and print each mapping.", Type::boolean},
    {"scale", "B, KB, MB or GB.", Type::string, Form::option, "KB"},
};

DIAGNOSTIC_COMMANDS Command commands[] = {
    {"System.trim_native_heap", "Gives what malloc keeps in reserve back to the kernel.", trim},
    {"VM.dynlibs", "Lists the process's mappings, and so its libraries.", show_mappings},
    {"VM.native_memory", "Prints where the process's memory is.", show_native_memory, native_memory_parameters,
     "Medium"},
};

}  // namespace
}  // namespace carafe::commands
