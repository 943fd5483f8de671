// The old generation: which objects it has, how much of each region is live, and where there is room for more.
//
// An old object is one whose start is in a bitmap. The gaps between them may hold anything, and nothing is ever filled
// in to make a region walkable. Concurrent marking sets the starts of the live objects in a second bitmap, which then
// takes the place of the first: all dead objects are gone at once, and nobody looks at one again.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "heap/objects.h"

namespace carafe::heap {

// Free memory between old objects starts with one of these.
struct Hole {
  Word next;  // In the same region.
  uint32_t size;
};

// The holes of one region.
struct Holes {
  Word first = 0;
  uint32_t total_size = 0;
};

class OldSpace;

// Where one worker puts old objects. No other has memory in the same regions.
class alignas(64) OldBuffer {
 public:
  // Null if there is no room.
  BumpSpace* with_room(OldSpace& old, size_t size) { return current_.room() >= size ? &current_ : refill(old, size); }

 private:
  friend class OldSpace;

  BumpSpace* refill(OldSpace& old, size_t size);
  bool take_next_hole(OldSpace& old);

  BumpSpace current_;
  BumpSpace overflow_;  // Of a fresh region, for what does not fit the holes.
  Holes holes_;         // The rest of those in the current region.
  size_t credit_ = 0;   // How many bytes of holes may be passed over.
};

class OldSpace {
 public:
  OldSpace(Regions& regions, size_t buffer_count);

  const Bitmap& starts() const { return starts_; }
  // Empty, except while a marker uses it and until it is cleared afterwards.
  Bitmap& marks() { return marks_; }

  // What one worker has promoted into one region during a marking. The facts of other workers' regions are in the same
  // cache line, so they are written seldom.
  struct Tally {
    size_t region = 0;
    size_t size = 0;
  };

  // Adds an object that lies within a region of the caller's buffer, once it is complete.
  void add_promoted(Word object, size_t size, Tally& tally) {
    std::atomic_signal_fence(std::memory_order_release);
    starts_.add(object);
    if (!is_marking_) return;
    marks_.add(object);
    if (region_of(object) != tally.region) hand_in(std::exchange(tally, {.region = region_of(object)}));
    tally.size += size;
  }
  void hand_in(Tally tally) {
    if (tally.size != 0) add_live(tally.region, tally.size, false);
  }
  // Adds any object. `is_shared` says that other threads may add to the same region.
  void add_object(Word object, size_t size, bool is_shared = false);
  // The object that starts below the region and reaches into it, or zero.
  Word reaching_into(size_t region) const;
  void forget_objects_in(size_t region) { starts_.clear(first_word_of(region), first_word_of(region + 1)); }
  void forget_objects() { starts_.clear(); }

  // From the start of a concurrent marking to its end, new objects count as marked.
  void start_marking();
  void count_live(Word object, size_t size, bool is_shared) {
    if (region_of(object) != region_of(object + words_in(size) - 1)) [[unlikely]]
      return count_live_across_regions(object, size);
    add_live(region_of(object), size, is_shared);
  }
  // The unmarked objects are gone, and so are all holes and buffers. Returns the size of the others.
  size_t end_marking();
  void abandon_marking();
  // As the last marking found it.
  size_t live_size(size_t region) const { return facts_[region].live_size; }

  OldBuffer& buffer(size_t worker) { return buffers_[worker]; }
  // Forgets all holes, and empties all buffers but the first, which gets `rest`.
  void reset_buffers(BumpSpace rest);
  // Any thread may call these two.
  void add_holes(Holes holes);
  // Returns a whole region with clean cards, or nothing. Outside a pause, it needs the heap's lock.
  BumpSpace claim_region(RegionKind kind, size_t most_of_kind = SIZE_MAX);
  // Held by the workers of a pause while they change regions.
  std::mutex& mutex() { return mutex_; }

  // The size of the old regions, less the room that can still be used in them.
  size_t used_size() const;
  size_t hole_size() const { return hole_size_; }

 private:
  friend class OldBuffer;

  struct Facts {
    uint32_t live_size;
    Word reaching_in;  // May be out of date.
  };

  void add_live(size_t region, size_t size, bool is_shared) {
    uint32_t& live = facts_[region].live_size;
    if (is_shared) {
      __atomic_fetch_add(&live, size, __ATOMIC_RELAXED);
    } else {
      live += size;
    }
  }
  void count_live_across_regions(Word object, size_t size);
  Holes take_holes();

  Regions& regions_;
  Bitmap starts_;
  Bitmap marks_;
  SideTable<Facts> facts_;
  bool is_marking_ = false;
  std::vector<OldBuffer> buffers_;

  std::mutex mutex_;
  std::vector<Holes> holes_;
  size_t taken_holes_ = 0;
  std::atomic<size_t> hole_size_ = 0;  // Of those that are not taken.
};

}  // namespace carafe::heap
