#include "tooling/histogram.h"

#include <algorithm>

#include "heap/objects.h"
#include "runtime/garbage_collection.h"
#include "runtime/safepoint.h"
#include "tooling/text.h"

namespace carafe {

void inspect_heap(Thread& thread, Population population, FunctionRef<void(heap::Listener::ObjectWalk)> inspect) {
  StoppedWorld world{thread};
  if (population == Population::live) collect_fully(thread, heap::Cause::inspection);
  inspect([&](FunctionRef<void(Ref<Object>)> visit) { for_each_object(thread, visit, /*with_dead=*/true); });
}

std::vector<HistogramRow> count_objects(Thread& thread, Population population) {
  struct Tally {
    uint64_t count;
    uint64_t bytes;
  };
  std::vector<HistogramRow> rows;
  inspect_heap(thread, population, [&](heap::Listener::ObjectWalk walk) {
    std::vector<Tally> tallies(registered_classes().size() + 1);
    walk([by_index = tallies.data()](Ref<Object> object) {
      Tally& tally = by_index[object->class_index()];
      tally.count++;
      tally.bytes += heap::object_size(object);
    });
    for (uint32_t index = 0; index < tallies.size(); index++) {
      if (tallies[index].count == 0) continue;
      const Class& type = class_at(index);
      rows.push_back(
          {standard_utf8(type.external_name()), module_text(type), tallies[index].count, tallies[index].bytes});
    }
  });
  std::ranges::sort(rows, std::greater(), &HistogramRow::bytes);
  return rows;
}

std::string describe_histogram(Thread& thread, Population population) {
  std::string text = format(" num     #instances         #bytes  class name (module)\n{:-<55}\n", "");
  HistogramRow total;
  for (size_t rank = 0; const HistogramRow& row : count_objects(thread, population)) {
    text += format("{:4}: {:13} {:14}  {}{}\n", ++rank, row.count, row.bytes, row.name,
                   row.module.empty() ? "" : format(" ({})", row.module));
    total.count += row.count;
    total.bytes += row.bytes;
  }
  return text + format("Total {:13} {:14}\n", total.count, total.bytes);
}

}  // namespace carafe
