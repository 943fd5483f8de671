#include "heap/regions.h"

namespace carafe::heap {
namespace {

// As a header it has `forwarded` set, and as a reference it lies outside all but the largest heaps.
constexpr int poison = 0xdb;

// Short programs stay in the first part of the heap. A huge page gains them nothing measurable, and in a virtual
// machine its first touch can take milliseconds.
constexpr size_t small_page_prefix = 8 * mib;

}  // namespace

Regions::Regions(size_t heap_size, bool poisons)
    : limit_(first + (heap_size / region_size)), poisons_(poisons), kinds_(limit_ + 1), details_(limit_) {
  counts_[static_cast<size_t>(RegionKind::free)] = capacity();
  if (heap_size > small_page_prefix) {
    os::prefer_huge_pages(start_of(first) + small_page_prefix, heap_size - small_page_prefix);
  }
}

void Regions::set_kind(size_t region, RegionKind kind) {
  RegionKind previous = std::exchange(kinds_[region], kind);
  if (previous == kind) return;
  counts_[static_cast<size_t>(previous)]--;
  counts_[static_cast<size_t>(kind)]++;
  if (kind == RegionKind::free) {
    lowest_free_ = std::min(lowest_free_, region);
    if (poisons_) std::memset(start_of(region), poison, region_size);
  } else if (previous == RegionKind::free) {
    end_ = std::max(end_, region + 1);
    renew_salt(region);
    if (!std::exchange(details_[region].is_resident, true)) resident_count_++;
  }
}

size_t Regions::find_free(size_t count) {
  while (lowest_free_ < limit_ && kinds_[lowest_free_] != RegionKind::free) lowest_free_++;
  size_t run = 0;
  for (size_t region = lowest_free_; region < limit_; region++) {
    run = kinds_[region] == RegionKind::free ? run + 1 : 0;
    if (run == count) return region + 1 - count;
  }
  return none;
}

size_t Regions::claim(RegionKind kind) {
  size_t region = find_free(1);
  if (region != none) set_kind(region, kind);
  return region;
}

void Regions::set_humongous_kind(size_t head, RegionKind kind) {
  set_kind(head, kind);
  for (size_t tail = head + 1; kinds_[tail] == RegionKind::humongous_tail; tail++) set_kind(tail, kind);
}

void Regions::shrink_to(size_t count) {
  for (size_t region = end_; region > first && resident_count_ > count; region--) {
    size_t run_end = region;
    while (resident_count_ > count && kinds_[region - 1] == RegionKind::free && is_resident(region - 1)) {
      details_[--region].is_resident = false;
      resident_count_--;
    }
    if (region < run_end) os::discard(start_of(region), (run_end - region) * region_size);
  }
}

}  // namespace carafe::heap
