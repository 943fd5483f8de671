#include "tooling/recording/timeline.h"

#include "runtime/garbage_collection.h"
#include "runtime/lifetime.h"
#include "tooling/text.h"

namespace carafe::recording {
namespace {

constexpr uint64_t most_events = 50'000;
constexpr size_t most_sizes = 600;

uint64_t resident_bytes() {
  uint64_t pages = 0;
  for_each_line_of("/proc/self/statm",
                   [&](const char* line) { pages = std::strtoull(std::strchr(line, ' '), nullptr, 10); });
  return pages * os::page_size;
}

}  // namespace

Timeline::Sizes Timeline::Sizes::measure(int32_t millis) {
  const heap::Usage heap = heap_usage().total;
  return {.millis = millis,
          .heap_used = heap.used / kib,
          .heap_committed = heap.committed / kib,
          .resident = resident_bytes() / kib,
          .code = engine->statistics().code_bytes / kib,
          .metadata = Lifetimes::metadata_bytes() / kib};
}

void Timeline::Events::add(FunctionRef<std::string()> write) {
  if (++count_ > most_events) return;
  if (count_ > 1) rows_ += ',';
  rows_ += write();
}

void Timeline::add_class(int32_t millis, const Class& type) {
  classes_.add([&] { return format("[{},{}]", millis, json_string(type.name)); });
}

void Timeline::add_deoptimization(int32_t millis, const Method& compiled, const JavaFrame& innermost,
                                  std::string_view reason) {
  deoptimizations_.add([&] {
    return format("[{},{},{},{},{}]", millis, names_.number_of(compiled), names_.number_of(*innermost.method),
                  innermost.method->line_number(innermost.bci), names_.number_of(reason));
  });
}

void Timeline::add_pause(int32_t millis, heap::Scope scope, const heap::CollectionHistory& history) {
  pauses_.add([&] {
    return format("[{},{},{},{},{}]", millis, (history.last_end - history.last_start) / 1000, static_cast<int>(scope),
                  history.before_last.total.used / kib, history.after_last.total.used / kib);
  });
}

void Timeline::add_sizes(const Sizes& sizes) {
  if (sizes_.size() == most_sizes) {
    for (size_t i = 0; i < most_sizes / 2; i++) sizes_[i] = sizes_[2 * i];
    sizes_.resize(most_sizes / 2);
    millis_between_sizes_ *= 2;
  }
  sizes_.push_back(sizes);
  next_sizes_ = sizes.millis + millis_between_sizes_;
}

std::string Timeline::to_json() const {
  const std::string sizes = json_array(sizes_, [](const Sizes& at) {
    return format("[{},{},{},{},{},{}]", at.millis, at.heap_used, at.heap_committed, at.resident, at.code, at.metadata);
  });
  return format(R"("classes":{},"deoptimizations":{},"pauses":{},"sizes":{})", classes_.to_json(),
                deoptimizations_.to_json(), pauses_.to_json(), sizes);
}

}  // namespace carafe::recording
