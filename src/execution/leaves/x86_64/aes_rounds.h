// AES's rounds over vectors of any width. A file includes this within the pragma that names its instructions, after
// all other headers. `Lanes` says how wide its vectors are and has those instructions.
#pragma once

#include "execution/leaves/x86_64/aes_job.h"

namespace carafe::leaves::aes {

template <typename Lanes>
struct Rounds {
  using Vector = typename Lanes::Vector;
  // So many independent vectors hide the latency of a round.
  static constexpr int in_flight = 8;

  [[gnu::always_inline]] static Vector input(const Job& job, int index) {
    Vector vector;
    std::memcpy(&vector, job.from + (index * sizeof vector), sizeof vector);
    return vector;
  }

  // For decryption the JDK keeps the last round's key first.
  template <Direction direction, int count>
  [[gnu::always_inline]] static void transform(const Job& job, Vector (&vectors)[count]) {
    constexpr bool encrypts = direction == Direction::encrypt;
    const char* first = job.keys + (encrypts ? 0 : block_size);
    for (Vector& vector : vectors) vector ^= Lanes::key(first);
    for (int round = 1; round < job.rounds; round++) {
      const Vector key = Lanes::key(first + (round * block_size));
      for (Vector& vector : vectors) vector = encrypts ? Lanes::encrypt(vector, key) : Lanes::decrypt(vector, key);
    }
    const Vector key = Lanes::key(job.keys + (encrypts ? job.rounds * block_size : 0));
    for (Vector& vector : vectors)
      vector = encrypts ? Lanes::encrypt_last(vector, key) : Lanes::decrypt_last(vector, key);
  }

  // While there are `count` vectors. `before` makes the cipher's input from a vector of the data, and `after` makes the
  // result from that vector and the cipher's output.
  template <Direction direction, int count>
  [[gnu::always_inline]] static void run_by(Job& whole, auto before, auto after) {
    constexpr int step = count * sizeof(Vector);
    Job job = whole;  // No store through `to` can change the copy.
    for (; job.left >= step; job.left -= step, job.from += step, job.to += step) {
      Vector vectors[count];
#pragma unroll
      for (int i = 0; i < count; i++) vectors[i] = before(input(job, i));
      transform<direction>(job, vectors);
#pragma unroll
      for (int i = 0; i < count; i++) {
        const Vector result = after(input(job, i), vectors[i]);
        std::memcpy(job.to + (i * sizeof result), &result, sizeof result);
      }
    }
    whole = job;
  }

  template <Direction direction>
  [[gnu::always_inline]] static void run(Job& job, auto before, auto after) {
    run_by<direction, in_flight>(job, before, after);
    run_by<direction, 1>(job, before, after);
  }

  template <Direction direction>
  [[gnu::always_inline]] static void run_ecb(Job& job) {
    run<direction>(job, [](Vector data) { return data; }, [](Vector, Vector output) { return output; });
  }
};

}  // namespace carafe::leaves::aes
