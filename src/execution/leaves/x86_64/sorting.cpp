// Sorting ints and longs: a quicksort that partitions a vector at a time, down to what a bitonic network can sort in
// registers.

#include <immintrin.h>

#include <algorithm>
#include <limits>

#include "execution/leaves/functions.h"

#pragma clang attribute push([[gnu::target("avx512f,avx512bw,bmi2,popcnt")]], apply_to = function)

namespace carafe::leaves {
namespace {

// About a millisecond's work. The JDK partitions a longer range itself, and comes back with the parts.
constexpr int32_t longest_range = 1 << 19;

template <typename Item>
struct Sorter {
  static constexpr int lanes = sizeof(__m512i) / sizeof(Item);
  static constexpr int network_vectors = 8;
  // Partitioning reads so many vectors at once, since its choice of the side is hard to predict.
  static constexpr int batch = 4 * lanes;
  using Vector [[gnu::vector_size(sizeof(__m512i))]] = Item;

  // The first `count` lanes, as far as there are any.
  static uint32_t first_lanes(int count) { return (1U << std::clamp(count, 0, lanes)) - 1; }

  static Vector load(const Item* from, uint32_t mask, Item others) {
    if constexpr (lanes == 16) return _mm512_mask_loadu_epi32(Vector{} + others, mask, from);
    if constexpr (lanes == 8) return _mm512_mask_loadu_epi64(Vector{} + others, mask, from);
  }
  static void store(Item* to, uint32_t mask, Vector items) {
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

  template <int flipped, int... lane>
  [[gnu::always_inline]] static Vector flip(Vector items, std::integer_sequence<int, lane...>) {
    return __builtin_shufflevector(items, items, (lane ^ flipped)...);
  }
  template <int flipped, int... lane>
  [[gnu::always_inline]] static Vector pick(Vector low, Vector high, std::integer_sequence<int, lane...>) {
    return __builtin_shufflevector(low, high, (lane < (lane ^ flipped) ? lane : lanes + lane)...);
  }

  // Orders each two items whose positions differ in just the bits `flipped`.
  template <int flipped, int count>
  [[gnu::always_inline]] static void exchange(Vector (&vectors)[count]) {
    constexpr auto all = std::make_integer_sequence<int, lanes>();
#pragma unroll
    for (int index = 0; index < count; index++) {
      const int other = index ^ (flipped / lanes);
      if (other < index) continue;
      const Vector partners = flip<flipped % lanes>(vectors[other], all);
      const Vector low = __builtin_elementwise_min(vectors[index], partners);
      const Vector high = __builtin_elementwise_max(vectors[index], partners);
      if constexpr (flipped < lanes) {
        vectors[index] = pick<flipped>(low, high, all);
      } else {
        vectors[index] = low;
        vectors[other] = flip<flipped % lanes>(high, all);
      }
    }
  }

  template <int distance, int count>
  [[gnu::always_inline]] static void exchange_from(Vector (&vectors)[count]) {
    if constexpr (distance > 0) {
      exchange<distance>(vectors);
      exchange_from<distance / 2>(vectors);
    }
  }

  template <int run, int count>
  [[gnu::always_inline]] static void sort_runs(Vector (&vectors)[count]) {
    if constexpr (run > 2) sort_runs<run / 2>(vectors);
    exchange<run - 1>(vectors);
    exchange_from<run / 4>(vectors);
  }

  template <int count>
  static void sort_short(Item* items, int length) {
    if constexpr (count > 1) {
      if (length <= count * lanes / 2) return sort_short<count / 2>(items, length);
    }
    Vector vectors[count];
#pragma unroll
    for (int i = 0; i < count; i++) {
      vectors[i] = load(items + (i * lanes), first_lanes(length - (i * lanes)), std::numeric_limits<Item>::max());
    }
    sort_runs<count * lanes>(vectors);
#pragma unroll
    for (int i = 0; i < count; i++) store(items + (i * lanes), first_lanes(length - (i * lanes)), vectors[i]);
  }

  // Fills a gap from both its ends.
  struct Gap {
    Item* low;
    Item* high;

    [[gnu::always_inline]] void add(Vector items, uint32_t present, Item bound) {
      const uint32_t below = lanes_below(items, bound) & present;
      const int low_count = std::popcount(below);
      const int high_count = std::popcount(present) - low_count;
      store(low, (1U << low_count) - 1, packed(below, items));
      low += low_count;
      high -= high_count;
      store(high, (1U << high_count) - 1, packed(~below, items));
    }
  };

  // Moves what is below the bound to the front, and gives how many those are. A batch from each end is set aside, and
  // the next is always read from the end with less room, so nothing is overwritten before it is read.
  static int partition(Item* items, int length, Item bound) {
    Item aside[3 * batch];
    Item* unread = items + batch;
    Item* unread_end = items + length - batch;
    std::copy_n(items, batch, aside);
    std::copy_n(unread_end, batch, aside + batch);
    Gap gap{items, items + length};
    while (unread_end - unread >= batch) {
      const bool reads_low = unread - gap.low <= gap.high - unread_end;
      Vector vectors[batch / lanes];
      std::memcpy(vectors, reads_low ? unread : unread_end - batch, sizeof vectors);
      unread += reads_low ? batch : 0;
      unread_end -= reads_low ? 0 : batch;
#pragma unroll
      for (Vector vector : vectors) gap.add(vector, first_lanes(lanes), bound);
    }
    std::copy_n(unread, batch, aside + (2 * batch));
    const int aside_count = (2 * batch) + static_cast<int>(unread_end - unread);
    for (int i = 0; i < aside_count; i += lanes) {
      gap.add(load(aside + i, first_lanes(lanes), 0), first_lanes(aside_count - i), bound);
    }
    return static_cast<int>(gap.low - items);
  }

  static Item choose_pivot(const Item* items, int length) {
    Vector sample[1];
#pragma unroll
    for (int i = 0; i < lanes; i++) sample[0][i] = items[(length / lanes * i) + (length / lanes / 2)];
    sort_runs<lanes>(sample);
    return sample[0][lanes / 2];
  }

  static void sort(Item* items, int length, int depth_left) {
    static_assert(network_vectors * lanes >= 2 * batch);
    while (length > network_vectors * lanes) {
      // A heap sort, which unlike std::sort stays within bounds even if another thread writes to the array.
      if (depth_left-- == 0) return std::partial_sort(items, items + length, items + length);
      const Item pivot = choose_pivot(items, length);
      int low_count = partition(items, length, pivot);
      if (low_count > 0) {
        sort(items, low_count, depth_left);
      } else {
        // The pivot is the least, so its equals are done.
        low_count = pivot == std::numeric_limits<Item>::max() ? length : partition(items, length, pivot + 1);
      }
      items += low_count;
      length -= low_count;
    }
    sort_short<network_vectors>(items, length);
  }
};

template <typename Item>
int64_t sort_range(Ref<PrimitiveArray<Item>> array, int32_t low, int32_t high) {
  const int64_t length = int64_t{high} - low;
  Item* items = length > longest_range ? nullptr : slice<Item>(array, low, length);
  if (!items) return declined;
  if (std::is_sorted(items, items + length)) return 0;
  Sorter<Item>::sort(items, static_cast<int>(length), 2 * std::bit_width(static_cast<uint64_t>(length)));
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
