// What the AES code for 16-byte vectors shares with that for 64-byte ones.
#pragma once

#include "execution/leaves/x86_64/vectors.h"

namespace carafe::leaves::aes {

inline constexpr int block_size = 16;

enum class Direction : uint8_t { encrypt, decrypt };

// One call's key, and the data that is left. `to` is not within the bytes that follow `from`.
struct Job {
  const uint8_t* from;
  uint8_t* to;
  int32_t left;
  const char* keys = nullptr;
  int rounds = 0;
};

// Each takes whole vectors of four blocks off the job. They need CpuFeature::wide_aes.
void wide_ecb(Job& job, Direction direction);
void wide_cbc_decrypt(Job& job, __m128i& previous);
void wide_ctr(Job& job, __uint128_t& counter);

}  // namespace carafe::leaves::aes
