#include "heap/old_space.h"

#include "heap/card_table.h"

namespace carafe::heap {

// An object that does not fit earns the right to pass over as many bytes of holes as it has itself, or fewer if it is
// large. So neither the waste nor the search outgrows what is promoted.
BumpSpace* OldBuffer::refill(OldSpace& old, size_t size) {
  constexpr size_t small = 2 * kib;
  credit_ += std::min(size, small + (size / 8));
  for (size_t room = current_.room(); room <= credit_ && take_next_hole(old); room = current_.room()) {
    credit_ = std::min(credit_ - room, small);
    if (current_.room() >= size) return &current_;
  }
  if (overflow_.room() < size) {
    BumpSpace fresh = size <= region_size ? old.claim_region(RegionKind::old) : BumpSpace{};
    if (fresh.room() == 0) return nullptr;
    overflow_ = fresh;
  }
  if (holes_.first != 0 || old.hole_size_ != 0) return &overflow_;
  credit_ = 0;
  std::swap(current_, overflow_);
  return &current_;
}

bool OldBuffer::take_next_hole(OldSpace& old) {
  if (holes_.first == 0) holes_ = old.take_holes();
  if (holes_.first == 0) return false;
  char* start = object_at(holes_.first).address();
  auto hole = load_unaligned<Hole>(start);
  holes_ = {.first = hole.next, .total_size = holes_.total_size - hole.size};
  constexpr size_t line = 64;
  for (size_t offset = 0; offset < 4 * line; offset += line)
    __builtin_prefetch(object_at(hole.next).address() + offset, 1);
  current_ = {.top = start, .end = start + hole.size};
  return true;
}

OldSpace::OldSpace(Regions& regions, size_t buffer_count)
    : regions_(regions),
      starts_(regions.limit_word()),
      marks_(regions.limit_word()),
      facts_(region_of(regions.limit_word()) + 1),
      buffers_(buffer_count) {}

void OldSpace::add_object(Word object, size_t size, bool is_shared) {
  size_t last = region_of(object + words_in(size) - 1);
  for (size_t region = region_of(object); region < last; region++) facts_[region + 1].reaching_in = object;
  starts_.claim(object, is_shared);
  if (is_marking_ && marks_.claim(object, is_shared)) count_live(object, size, is_shared);
}

Word OldSpace::reaching_into(size_t region) const {
  Word object = facts_[region].reaching_in;
  bool reaches = object != 0 && starts_.contains(object) && end_of(object) > first_word_of(region);
  return reaches ? object : 0;
}

void OldSpace::start_marking() {
  for (size_t region = Regions::first(); region < regions_.end(); region++) facts_[region].live_size = 0;
  is_marking_ = true;
}

void OldSpace::count_live_across_regions(Word object, size_t size) {
  for (Word from = object, end = object + words_in(size); from < end;) {
    Word to = std::min(end, first_word_of(region_of(from) + 1));
    add_live(region_of(from), (to - from) * object_alignment, true);
    from = to;
  }
}

size_t OldSpace::end_marking() {
  is_marking_ = false;
  starts_.swap(marks_);
  reset_buffers({});
  size_t total = 0;
  for (size_t region = Regions::first(); region < regions_.end(); region++) {
    if (regions_.kind(region) != RegionKind::old) continue;
    if (live_size(region) == 0) regions_.set_kind(region, RegionKind::free);
    total += live_size(region);
  }
  return total;
}

void OldSpace::abandon_marking() {
  is_marking_ = false;
  marks_.clear();
}

void OldSpace::reset_buffers(BumpSpace rest) {
  std::fill(buffers_.begin(), buffers_.end(), OldBuffer{});
  buffers_[0].current_ = rest;
  holes_.clear();
  taken_holes_ = 0;
  hole_size_ = 0;
}

void OldSpace::add_holes(Holes holes) {
  std::scoped_lock lock(mutex_);
  holes_.push_back(holes);
  hole_size_ += holes.total_size;
}

Holes OldSpace::take_holes() {
  if (hole_size_ == 0) return {};
  std::scoped_lock lock(mutex_);
  if (taken_holes_ == holes_.size()) return {};
  hole_size_ -= holes_[taken_holes_].total_size;
  return holes_[taken_holes_++];
}

BumpSpace OldSpace::claim_region(RegionKind kind, size_t most_of_kind) {
  std::scoped_lock lock(mutex_);
  size_t region = regions_.count(kind) < most_of_kind ? regions_.claim(kind) : Regions::none;
  if (region == Regions::none) return {};
  clean_cards(region);
  return BumpSpace::of(region);
}

size_t OldSpace::used_size() const {
  size_t room = hole_size_;
  for (const OldBuffer& buffer : buffers_) {
    room += buffer.current_.room() + buffer.overflow_.room() + buffer.holes_.total_size;
  }
  return (regions_.count(RegionKind::old) * region_size) - room;
}

}  // namespace carafe::heap
