#include "heap/sweeper.h"

namespace carafe::heap {
namespace {

constexpr size_t smallest_hole = 32;

}  // namespace

bool is_worth_sweeping(const Spaces& spaces, size_t region) {
  return spaces.old.live_size(region) <= region_size / 8 * 7;
}

void sweep(Spaces& spaces, size_t region) {
  Holes holes;
  Word* link = &holes.first;
  Word reaching_in = spaces.old.reaching_into(region);
  Word from = reaching_in != 0 ? end_of(reaching_in) : first_word_of(region);
  auto add_gap_up_to = [&](Word to) {
    if (to < from + words_in(smallest_hole)) return;
    auto size = static_cast<uint32_t>((to - from) * object_alignment);
    spaces.regions.poison(object_at(from).address(), size);
    auto* hole = new (object_at(from).address()) Hole{.next = 0, .size = size};
    *std::exchange(link, &hole->next) = from;
    holes.total_size += size;
  };
  spaces.old.starts().for_each_in(first_word_of(region), first_word_of(region + 1), [&](Word object) {
    add_gap_up_to(object);
    from = end_of(object);
  });
  add_gap_up_to(first_word_of(region + 1));
  if (holes.first != 0) spaces.old.add_holes(holes);
}

}  // namespace carafe::heap
