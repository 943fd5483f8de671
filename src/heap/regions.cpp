#include "heap/regions.h"

#include <sys/mman.h>

namespace carafe::heap {
namespace {

// As a header it has `forwarded` set, and as a reference it lies outside all but the largest heaps.
constexpr int poison_byte = 0xdb;

// Short programs stay in the first part of the heap. A huge page gains them nothing measurable, and in a virtual
// machine its first touch can take milliseconds.
constexpr size_t small_page_prefix = 8 * mib;
constexpr size_t huge_page_regions = regions_for(2 * mib);

Rank rank_of(RegionKind kind) {
  if (kind < RegionKind::eden) return no_rank;
  if (kind < RegionKind::condemned_old) return young_rank;
  return kind == RegionKind::condemned_old ? condemned_old_rank : condemned_young_rank;
}

}  // namespace

void touch(std::span<char> memory) {
  if (!memory.empty()) madvise(memory.data(), memory.size(), MADV_POPULATE_WRITE);
}

Regions::Regions(size_t heap_size, bool poisons, bool keeps_room_to_compact)
    : limit_(first() + (heap_size / region_size)),
      allowance_(capacity()),
      poisons_(poisons),
      keeps_room_to_compact_(keeps_room_to_compact),
      ranks_(limit_),
      details_(limit_ + 1) {
  counts_[static_cast<size_t>(RegionKind::free)] = capacity();
  if (heap_size > small_page_prefix) {
    os::prefer_huge_pages(start_of(first()) + small_page_prefix, heap_size - small_page_prefix);
  }
}

Regions::~Regions() {
  for (size_t region = first(); region < end_; region++) hashes(region).clear();
}

void Regions::set_kind(size_t region, RegionKind kind) {
  ranks_[region] = rank_of(kind);
  RegionKind previous = std::exchange(details_[region].kind, kind);
  if (previous == kind) return;
  counts_[static_cast<size_t>(previous)]--;
  counts_[static_cast<size_t>(kind)]++;
  if (kind == RegionKind::free) {
    lowest_free_ = std::min(lowest_free_, region);
    poison(start_of(region), region_size);
    hashes(region).clear();
  } else if (previous == RegionKind::free) {
    end_ = std::max(end_, region + 1);
    if (!std::exchange(details_[region].is_resident, true)) resident_count_++;
  }
}

void Regions::set_humongous_kind(size_t head, RegionKind new_kind) {
  set_kind(head, new_kind);
  for (size_t tail = head + 1; kind(tail) == RegionKind::humongous_tail; tail++) set_kind(tail, new_kind);
}

size_t Regions::find_free(size_t count) {
  if (count > available()) return none;
  while (kind(lowest_free_) != RegionKind::free) lowest_free_++;
  size_t run = 0;
  for (size_t region = lowest_free_; region < limit_; region++) {
    run = kind(region) == RegionKind::free ? run + 1 : 0;
    if (run == count) return region + 1 - count;
  }
  return none;
}

size_t Regions::claim(RegionKind kind) {
  size_t region = find_free(1);
  if (region != none) set_kind(region, kind);
  return region;
}

void Regions::adopt_mapped(size_t count) {
  for (; mapped_end_ < first() + count; mapped_end_++) set_kind(mapped_end_, RegionKind::old);
}

void Regions::poison(char* start, size_t size) const {
  if (poisons_) std::memset(start, poison_byte, size);
}

std::span<char> Regions::grow_by(size_t count) {
  size_t from = lowest_free_;
  while (from < limit_ && is_resident(from)) from++;
  size_t to = from;
  for (; to < std::min(from + count, limit_) && !is_resident(to); to++) details_[to].is_resident = true;
  resident_count_ += to - from;
  end_ = std::max(end_, to);
  return {start_of(from), start_of(to)};
}

void Regions::cut_last_huge_page() {
  size_t top = end_;
  while (top > mapped_end_ && !is_resident(top - 1)) top--;
  if (size_t page_end = std::min(align_up(top, huge_page_regions), limit_); top < page_end) {
    os::discard(start_of(top), (page_end - top) * region_size);
  }
}

// Discarding the pages of a mapped file would bring its bytes back, so those regions stay.
void Regions::shrink_to(size_t count) {
  const size_t lowest = std::max(mapped_end_, keeps_room_to_compact_ ? first() + used_count() : 0);
  for (size_t region = end_; region > lowest && resident_count_ > count; region--) {
    size_t run_end = region;
    while (region > lowest && resident_count_ > count && kind(region - 1) == RegionKind::free &&
           is_resident(region - 1)) {
      details_[--region].is_resident = false;
      resident_count_--;
    }
    if (region < run_end) os::discard(start_of(region), (run_end - region) * region_size);
  }
}

}  // namespace carafe::heap
