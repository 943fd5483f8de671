// The four bytes with which every object starts.
//
//   31          10 9    6 5    4     3        2         1           0
//   | class index | age  | hash | parked | locked | stayed | forwarded |
//
// Mutators change the lock and hash bits with atomic instructions; the other bits change only in a pause.
#pragma once

#include "object/address_space.h"

namespace carafe::header {

// The first eight bytes hold the object's new place instead.
inline constexpr uint32_t forwarded = 1 << 0;
// The object could not be evacuated.
inline constexpr uint32_t stayed = 1 << 1;

// Some thread's lock stack holds the object.
inline constexpr uint32_t locked = 1 << 2;
// Some thread may be asleep until it is unlocked.
inline constexpr uint32_t parked = 1 << 3;

// The identity hash was asked for. Until the object moves, the hash follows from its place.
inline constexpr uint32_t hashed = 1 << 4;
// The hash is in the first aligned four bytes after the object's data.
inline constexpr uint32_t hash_stored = 1 << 5;

inline constexpr int age_shift = 6;
inline constexpr uint32_t max_age = 15;
inline constexpr uint32_t age_mask = max_age << age_shift;

inline constexpr int class_shift = 32 - class_index_bits;

inline constexpr int size = 4;

}  // namespace carafe::header
