// The leaves that sort ints and longs, and their vectors of 32 bytes.

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "execution/leaves/functions.h"
#include "execution/leaves/x86_64/sorting_wide.h"

#pragma clang attribute push([[gnu::target("avx2,bmi2,popcnt")]], apply_to = function)

#include "execution/leaves/x86_64/sorter.h"

namespace carafe::leaves {
namespace {

// A few milliseconds' work. The JDK partitions a longer range itself, and comes back with the parts.
constexpr int32_t longest_range = 1 << 19;

// For each set of a vector's eight ints, a byte for each position: first those in the set, then the others. Both keep
// their order, and so the halves of a long stay together.
constexpr auto set_first = [] {
  std::array<std::array<uint8_t, 8>, 256> orders{};
  for (unsigned set = 0; set < orders.size(); set++) {
    size_t next = 0;
    for (const unsigned wanted : {set, ~set}) {
      for (uint8_t position = 0; position < 8; position++) {
        if ((wanted >> position & 1) != 0) orders[set][next++] = position;
      }
    }
  }
  return orders;
}();

template <typename Item>
struct Lanes {
  static constexpr int lanes = sizeof(__m256i) / sizeof(Item);
  static constexpr int ints_in_item = sizeof(Item) / sizeof(int32_t);
  using Vector [[gnu::vector_size(sizeof(__m256i))]] = Item;

  static __m256i first_lanes(int count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(count * ints_in_item), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  }

  static Vector load(const Item* from, int count, Item others) {
    const __m256i present = first_lanes(count);
    return _mm256_blendv_epi8(Vector{} + others, _mm256_maskload_epi32(reinterpret_cast<const int*>(from), present),
                              present);
  }

  // A masked store is slow on some processors.
  static void store(Item* to, int count, Vector items) {
    if (count >= lanes) return void(std::memcpy(to, &items, sizeof items));
    if (count > 0) _mm256_maskstore_epi32(reinterpret_cast<int*>(to), first_lanes(count), items);
  }

  [[gnu::always_inline]] static void split(Gap<Item>& gap, Vector items, Item bound) {
    const unsigned below = _mm256_movemask_ps(static_cast<__m256i>(items < bound));
    const Vector ordered = _mm256_permutevar8x32_epi32(items, _mm256_cvtepu8_epi32(_mm_loadu_si64(&set_first[below])));
    const int low_count = std::popcount(below) / ints_in_item;
    store(gap.low, lanes, ordered);
    store(gap.high - lanes, lanes, ordered);
    gap.low += low_count;
    gap.high -= lanes - low_count;
  }

  static void split_few(Gap<Item>& gap, const Item* from, int count, Item bound) {
    for (const Item item : std::span(from, count)) {
      const int is_low = item < bound ? 1 : 0;
      *(is_low != 0 ? gap.low : gap.high - 1) = item;
      gap.low += is_low;
      gap.high -= 1 - is_low;
    }
  }
};

template <typename Item>
int64_t sort_range(Ref<PrimitiveArray<Item>> array, int32_t low, int32_t high) {
  const int64_t length = int64_t{high} - low;
  Item* items = length > longest_range ? nullptr : slice<Item>(array, low, length);
  if (!items) return declined;
  if (std::is_sorted(items, items + length)) return 0;
  const int most_depth = 2 * std::bit_width(static_cast<uint64_t>(length));
  if (has_cpu_feature(CpuFeature::avx512)) {
    sort_widely(items, static_cast<int>(length), most_depth);
  } else {
    Sorter<Item, Lanes<Item>>::sort(items, static_cast<int>(length), most_depth);
  }
  return 0;
}

}  // namespace

int64_t sort_ints(Ref<Object>, Ints array, int32_t /*depth*/, int32_t low, int32_t high) {
  return sort_range(array, low, high);
}

int64_t sort_longs(Ref<Object>, Longs array, int32_t /*depth*/, int32_t low, int32_t high) {
  return sort_range(array, low, high);
}

}  // namespace carafe::leaves

#pragma clang attribute pop
