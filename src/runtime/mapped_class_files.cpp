#include "runtime/mapped_class_files.h"

#include <sys/mman.h>

#include <mutex>
#include <vector>

#include "base/os.h"

namespace carafe {
namespace {

// Paging in again then takes about a hundredth of the time.
constexpr int64_t interval_nanos = 30'000'000;

std::mutex mutex;
std::vector<Bytes> ranges;
int64_t last_release = 0;

// Needs the mutex.
void release() {
  last_release = os::monotonic_nanos();
  for (Bytes range : ranges) release_pages(range);
}

}  // namespace

void release_pages(Bytes range) {
  uintptr_t start = align_up(reinterpret_cast<uintptr_t>(range.data()), os::page_size);
  uintptr_t end = align_down(reinterpret_cast<uintptr_t>(range.data() + range.size()), os::page_size);
  if (start < end) madvise(reinterpret_cast<void*>(start), end - start, MADV_DONTNEED);
}

void add_mapped_class_files(Bytes range) {
  std::scoped_lock lock(mutex);
  ranges.push_back(range);
  last_release = os::monotonic_nanos();
}

void release_mapped_class_files() {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (lock && os::monotonic_nanos() - last_release >= interval_nanos) release();
}

void release_all_mapped_class_files() {
  std::scoped_lock lock(mutex);
  release();
}

}  // namespace carafe
