// The four bytes with which every object starts.
//
//   31          10 9    8 7   4     3        2         1           0
//   | class index | hash | age | parked | locked | stayed | forwarded |
//
// Mutators change the lock bits atomically, but see contended_classes.h, and the hash bits by storing their byte, in
// which nothing else changes. The other bits change only in a pause.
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

inline constexpr int age_shift = 4;
inline constexpr uint32_t max_age = 15;
inline constexpr uint32_t age_mask = max_age << age_shift;

inline constexpr int hash_byte = 1;
// The identity hash was asked for. Without `hash_stored`, it waits in a table until the object moves.
inline constexpr uint32_t hashed = 1 << 8;
// The hash is in the first aligned four bytes after the object's data.
inline constexpr uint32_t hash_stored = 1 << 9;

inline constexpr int class_shift = 32 - class_index_bits;

inline constexpr int size = 4;

}  // namespace carafe::header
