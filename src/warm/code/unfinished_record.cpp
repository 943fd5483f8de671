// The form of the record, which the `carafe` command reads too.

#include "warm/code/unfinished.h"
#include "warm/store/record_arrays.h"

namespace carafe::warm {

Digest Unfinished::key_for(store::ProgramId program) { return combine("unfinished", static_cast<uint64_t>(program)); }

Unfinished Unfinished::read(Bytes record) {
  Unfinished work;
  if (record.empty()) return work;
  work.reference_size = read_arrays<uint64_t>(record, work.entries, work.traps, work.classes, work.sources);
  return work;
}

std::vector<uint8_t> Unfinished::write() const {
  return entries.empty() ? std::vector<uint8_t>() : write_arrays(reference_size, entries, traps, classes, sources);
}

}  // namespace carafe::warm
