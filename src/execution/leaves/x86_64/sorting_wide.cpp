#include "execution/leaves/x86_64/sorting_wide.h"

#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#pragma clang attribute push([[gnu::target("avx512f,avx512bw,bmi2,popcnt")]], apply_to = function)

#include "execution/leaves/x86_64/sorter.h"

namespace carafe::leaves {
namespace {

template <typename Item>
struct WideLanes {
  static constexpr int lanes = sizeof(__m512i) / sizeof(Item);
  using Vector [[gnu::vector_size(sizeof(__m512i))]] = Item;

  static uint32_t first_lanes(int count) { return (1U << std::clamp(count, 0, lanes)) - 1; }

  static Vector load(const Item* from, int count, Item others) {
    if constexpr (lanes == 16) return _mm512_mask_loadu_epi32(Vector{} + others, first_lanes(count), from);
    if constexpr (lanes == 8) return _mm512_mask_loadu_epi64(Vector{} + others, first_lanes(count), from);
  }
  static void store(Item* to, int count, Vector items) { store_masked(to, first_lanes(count), items); }
  static void store_masked(Item* to, uint32_t mask, Vector items) {
    lanes == 16 ? _mm512_mask_storeu_epi32(to, mask, items) : _mm512_mask_storeu_epi64(to, mask, items);
  }
  static uint32_t lanes_below(Vector items, Item bound) {
    return lanes == 16 ? _mm512_cmplt_epi32_mask(items, Vector{} + bound)
                       : _mm512_cmplt_epi64_mask(items, Vector{} + bound);
  }
  static Vector packed(uint32_t mask, Vector items) {
    return lanes == 16 ? _mm512_mask_compress_epi32(items, mask, items)
                       : _mm512_mask_compress_epi64(items, mask, items);
  }

  [[gnu::always_inline]] static void split(Gap<Item>& gap, Vector items, Item bound, int count = lanes) {
    const uint32_t below = lanes_below(items, bound) & first_lanes(count);
    const int low_count = std::popcount(below);
    const int high_count = count - low_count;
    store_masked(gap.low, (1U << low_count) - 1, packed(below, items));
    gap.low += low_count;
    gap.high -= high_count;
    store_masked(gap.high, (1U << high_count) - 1, packed(~below, items));
  }
  static void split_few(Gap<Item>& gap, const Item* from, int count, Item bound) {
    split(gap, load(from, count, 0), bound, count);
  }
};

template <typename Item>
using WideSorter = Sorter<Item, WideLanes<Item>>;

}  // namespace
}  // namespace carafe::leaves

#pragma clang attribute pop

namespace carafe::leaves {

void sort_widely(int32_t* items, int length, int most_depth) { WideSorter<int32_t>::sort(items, length, most_depth); }
void sort_widely(int64_t* items, int length, int most_depth) { WideSorter<int64_t>::sort(items, length, most_depth); }

}  // namespace carafe::leaves
