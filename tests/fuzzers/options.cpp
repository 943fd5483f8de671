// Any options, separated by line ends.
#include "libjvm/options.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace carafe;
  std::vector<Option> options(1);
  for (const char each : std::span(data, size)) {
    // A path could name any file of this machine.
    if (each == '\0' || each == '/') return -1;
    each == '\n' ? options.push_back({}) : options.back().text.push_back(each);
  }
  Flags own_flags;
  Vm own_vm;
  const OptionReport report = apply_options(options, /*ignores_unknown=*/size % 8 == 0, own_flags, own_vm);
  CHECK(!report.error || !report.error->empty());
  return 0;
}
