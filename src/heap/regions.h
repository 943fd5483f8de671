// The heap's memory, as regions of one size that any generation may claim.
//
// The lowest free region is always claimed first, so the memory in use stays compact and is used again while it is
// still in the cache. Only old and humongous objects cross the boundary of a region.
#pragma once

#include <array>
#include <span>

#include "heap/identity_hashes.h"
#include "heap/settings.h"
#include "heap/side_table.h"

namespace carafe::heap {

inline constexpr size_t region_words = words_in(region_size);
// A larger object gets regions of its own, and young collections leave it where it is.
inline constexpr size_t humongous_size = region_size / 2;

enum class RegionKind : uint8_t {
  free,  // The null guard too.
  old,
  humongous_tail,
  eden,
  survivor,
  humongous,  // The first region of a young humongous object.
  // These are being evacuated.
  condemned_old,
  condemned,
  condemned_humongous,
};

// When a region is due to be evacuated: the young ones first, and then the chosen old ones, the lowest rank first.
using Rank = uint8_t;
inline constexpr Rank no_rank = 0;
inline constexpr Rank young_rank = 1;
inline constexpr Rank last_rank = 253;
inline constexpr Rank condemned_old_rank = 254;
inline constexpr Rank condemned_young_rank = 255;

constexpr size_t region_of(Word word) { return word / region_words; }
constexpr Word first_word_of(size_t region) { return region * region_words; }
constexpr size_t regions_for(size_t bytes) { return (bytes + region_size - 1) / region_size; }
inline char* start_of(size_t region) { return heap_base + (region * region_size); }

// Makes the kernel provide the pages, and changes no byte.
void touch(std::span<char> memory);

// Memory that is filled from its start.
struct BumpSpace {
  size_t room() const { return end - top; }
  char* take(size_t size) { return std::exchange(top, top + size); }
  static BumpSpace of(size_t region) { return {.top = start_of(region), .end = start_of(region + 1)}; }

  char* top = nullptr;
  char* end = nullptr;
};

// Any thread may use the rank and the hashes of a region in which it knows an object. The rest is not thread-safe.
class Regions {
 public:
  static constexpr size_t none = 0;
  static size_t first() { return heap_start / region_size; }

  // With `poisons`, freed memory is overwritten, so that a stale reference fails soon.
  // A compaction fills the lowest free regions before it frees any; with `keeps_room_to_compact` those stay resident.
  Regions(size_t heap_size, bool poisons, bool keeps_room_to_compact);
  Regions(const Regions&) = delete;
  ~Regions();

  size_t capacity() const { return limit_ - first(); }
  // No region from here on has ever been used.
  size_t end() const { return end_; }
  // Where the largest heap ends.
  Word limit_word() const { return first_word_of(limit_); }
  size_t count(RegionKind kind) const { return counts_[static_cast<size_t>(kind)]; }
  size_t used_count() const { return capacity() - count(RegionKind::free); }
  // The regions that cost memory, free ones included.
  size_t resident_count() const { return resident_count_; }

  // How many regions may be in use. It is below the capacity when the process is short of memory.
  size_t allowance() const { return allowance_; }
  void set_allowance(size_t count) { allowance_ = std::min(count, capacity()); }
  // How many more may be claimed.
  size_t available() const { return allowance_ - std::min(allowance_, used_count()); }

  RegionKind kind(size_t region) const { return details_[region].kind; }
  RegionKind kind_at(Word word) const { return kind(region_of(word)); }
  // Freeing a region is setting its kind. The region gets the rank that goes with the kind.
  void set_kind(size_t region, RegionKind kind);
  // Sets the kind of a humongous object's first region and of its tail.
  void set_humongous_kind(size_t head, RegionKind kind);

  const Rank* ranks() const { return &ranks_[0]; }
  Rank rank(size_t region) const { return ranks_[region]; }
  Rank rank_at(Word word) const { return rank(region_of(word)); }
  bool is_young(Word word) const { return rank_at(word) == young_rank; }
  // Of an old region.
  void set_rank(size_t region, Rank rank) { ranks_[region] = rank; }

  // Returns the first of `count` adjacent free regions, or none.
  size_t find_free(size_t count);
  // Free regions that are not resident read as zero.
  bool is_resident(size_t region) const { return details_[region].is_resident; }
  // Returns the region, or none.
  size_t claim(RegionKind kind);
  // The first `count` regions become old. Their pages are a private mapping of a file.
  void adopt_mapped(size_t count);

  WaitingHashes& hashes(size_t region) const { return details_[region].hashes; }

  // Of a young region whose rest, which may be none, stays unused for now.
  void note_filling(BumpSpace rest) {
    if (rest.end) details_[region_of(word_at(rest.end) - 1)].unfilled_size = rest.room();
  }
  Word filled_to(size_t region) const { return first_word_of(region + 1) - words_in(details_[region].unfilled_size); }

  // Of memory that has just become free.
  void poison(char* start, size_t size) const;
  // Counts up to so many adjacent free regions as resident, the lowest that are not yet. The caller touches them.
  std::span<char> grow_by(size_t count);
  // Gives free regions back to the kernel, the highest first, until no more than `count` regions are resident.
  void shrink_to(size_t count);
  // Gives back what a huge page has brought with it above the highest resident region.
  void cut_last_huge_page();

 private:
  struct Details {
    mutable WaitingHashes hashes;
    uint32_t unfilled_size;
    RegionKind kind;
    bool is_resident;
  };

  size_t limit_;
  size_t allowance_;
  size_t end_ = first();
  size_t mapped_end_ = first();
  size_t lowest_free_ = first();  // No region below it is free.
  size_t resident_count_ = 0;
  bool poisons_;
  bool keeps_room_to_compact_;
  SideTable<Rank> ranks_;
  SideTable<Details> details_;
  std::array<size_t, static_cast<size_t>(RegionKind::condemned_humongous) + 1> counts_{};
};

}  // namespace carafe::heap
