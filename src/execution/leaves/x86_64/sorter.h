// Sorting ints and longs: a quicksort that partitions a vector at a time, down to what a bitonic network can sort in
// registers. It is written once for both widths of vector, and takes its target from the file that includes it, which
// must have included the standard headers below before it set that.
#pragma once

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace carafe::leaves {

// What a partition has yet to fill, from both its ends.
template <typename Item>
struct Gap {
  Item* low;
  Item* high;
};

// Lanes has the type Vector, and:
//   load(from, count, others)          the first `count` lanes, as far as there are any; `others` in the rest
//   store(to, count, items)            the same lanes
//   split(gap, items, bound)           adds those below the bound to the gap's low end, and the others to its high end.
//                                      It may write a whole vector at each, so the gap has room for just one or for two
//   split_few(gap, from, count, bound) the same for less than a vector, and it writes nothing else
template <typename Item, typename Lanes>
struct Sorter {
  using Vector = Lanes::Vector;
  static constexpr int lanes = sizeof(Vector) / sizeof(Item);
  static constexpr int network_vectors = 8;
  // Partitioning reads so many vectors at once, since its choice of the side is hard to predict.
  static constexpr int batch = 4 * lanes;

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
      vectors[i] = Lanes::load(items + (i * lanes), length - (i * lanes), std::numeric_limits<Item>::max());
    }
    sort_runs<count * lanes>(vectors);
#pragma unroll
    for (int i = 0; i < count; i++) Lanes::store(items + (i * lanes), length - (i * lanes), vectors[i]);
  }

  // Moves what is below the bound to the front, and gives how many those are. A batch from each end is set aside, and
  // the next is always read from the end with less room, so nothing is overwritten before it is read.
  static int partition(Item* items, int length, Item bound) {
    Item aside[3 * batch];
    Item* unread = items + batch;
    Item* unread_end = items + length - batch;
    std::copy_n(items, batch, aside);
    std::copy_n(unread_end, batch, aside + batch);
    Gap<Item> gap{items, items + length};
    while (unread_end - unread >= batch) {
      const bool reads_low = unread - gap.low <= gap.high - unread_end;
      Vector vectors[batch / lanes];
      std::memcpy(vectors, reads_low ? unread : unread_end - batch, sizeof vectors);
      unread += reads_low ? batch : 0;
      unread_end -= reads_low ? 0 : batch;
#pragma unroll
      for (Vector vector : vectors) Lanes::split(gap, vector, bound);
    }
    std::copy_n(unread, batch, aside + (2 * batch));
    const int aside_count = (2 * batch) + static_cast<int>(unread_end - unread);
    const int whole_count = aside_count / lanes * lanes;
    Lanes::split_few(gap, aside + whole_count, aside_count - whole_count, bound);
    for (int i = 0; i < whole_count; i += lanes) Lanes::split(gap, Lanes::load(aside + i, lanes, 0), bound);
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

}  // namespace carafe::leaves
