// The compression functions of MD5 (RFC 1321), SHA-1, SHA-256 and SHA-512 (FIPS 180-4). Each takes one block, so Java's
// loop around it polls. Their constants are computed as the standards define them.

#include <immintrin.h>

#include <array>

#include "execution/leaves/functions.h"
#include "execution/leaves/x86_64/vectors.h"
#include "runtime/java_class.h"

namespace carafe::leaves {
namespace {

struct Md5 : Object {
  JAVA_CLASS("sun/security/provider/MD5");
  JAVA_FIELD(Ints, state, "state");
};

struct Sha1 : Object {
  JAVA_CLASS("sun/security/provider/SHA");
  JAVA_FIELD(Ints, state, "state");
};

struct Sha256 : Object {
  JAVA_CLASS("sun/security/provider/SHA2");
  JAVA_FIELD(Ints, state, "state");
};

struct Sha512 : Object {
  JAVA_CLASS("sun/security/provider/SHA5");
  JAVA_FIELD(Longs, state, "state");
};

// The first 32 bits of |sin 1| to |sin 64|, by turning a point on the unit circle.
constexpr auto sines = [] {
  constexpr double sin_1 = 0.8414709848078965;
  constexpr double cos_1 = 0.5403023058681398;
  std::array<uint32_t, 64> table{};
  double x = 1;
  double y = 0;
  for (uint32_t& entry : table) {
    y = (std::exchange(x, (x * cos_1) - (y * sin_1)) * sin_1) + (y * cos_1);
    entry = static_cast<uint32_t>((y < 0 ? -y : y) * 0x1p32);
  }
  return table;
}();

constexpr bool is_prime(int number) {
  for (int factor = 2; factor * factor <= number; factor++) {
    if (number % factor == 0) return false;
  }
  return true;
}

// The first bits of the fractions of the first primes' cube roots.
template <typename Word, size_t count>
constexpr auto cube_roots = [] {
  using Wide = unsigned _BitInt(256);
  constexpr int bits = 8 * sizeof(Word);
  std::array<Word, count> table{};
  int prime = 1;
  for (Word& entry : table) {
    while (!is_prime(++prime)) continue;
    Wide root = 0;
    for (Wide bit = Wide{4} << bits; bit != 0; bit >>= 1) {
      Wide guess = root | bit;
      if (guess * guess * guess <= static_cast<Wide>(prime) << (3 * bits)) root = guess;
    }
    entry = static_cast<Word>(root);
  }
  return table;
}();

// Keeps the compiler from reordering a sum whose terms are added in the order in which they are ready.
uint32_t settled(uint32_t sum) {
  asm("" : "+r"(sum));
  return sum;
}

void compress_md5(uint32_t* state, const uint8_t* block) {
  constexpr int rotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  constexpr int first_words[4] = {0, 1, 5, 0};
  constexpr int word_strides[4] = {1, 5, 3, 7};
  uint32_t a = state[0];
  uint32_t b = state[1];
  uint32_t c = state[2];
  uint32_t d = state[3];
#pragma unroll
  for (int step = 0; step < 64; step++) {
    const int round = step / 16;
    const int word = (first_words[round] + (step * word_strides[round])) % 16;
    uint32_t sum = settled(a + sines[step] + load_unaligned<uint32_t>(block + (4 * word)));
    if (round == 0) sum += d ^ (b & settled(c ^ d));
    if (round == 1) sum = settled(sum + (c & ~d)) + (b & d);
    if (round == 2) sum += b ^ settled(c ^ d);
    if (round == 3) sum += c ^ (b | ~d);
    a = std::exchange(d, std::exchange(c, std::exchange(b, b + std::rotl(sum, rotations[round][step % 4]))));
  }
  for (uint32_t word : {a, b, c, d}) *state++ += settled(word);
}

// The SHA instructions want the first word of a state in the highest lane.
constexpr int reversed_words = 0x1b;

// Twenty rounds. `before` is the state of four rounds earlier, from which the fifth word derives.
template <int stage>
[[gnu::target("sha,sse4.2"), gnu::always_inline]] inline void sha1_stage(__m128i& abcd, __m128i& before,
                                                                         __m128i (&words)[4]) {
#pragma unroll
  for (int i = 5 * stage; i < 5 * (stage + 1); i++) {
    __m128i& next = words[i % 4];
    if (i >= 4)
      next = _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(next, words[(i + 1) % 4]) ^ words[(i + 2) % 4], words[(i + 3) % 4]);
    __m128i sums = _mm_sha1nexte_epu32(std::exchange(before, abcd), next);
    abcd = _mm_sha1rnds4_epu32(abcd, sums, stage);
  }
}

[[gnu::target("sha,sse4.2")]] void compress_sha1(uint32_t* state, const uint8_t* block) {
  __m128i words[4];
  for (int i = 0; i < 4; i++) words[i] = reverse_bytes(load(block + (i * vector_size)));
  const __m128i initial = _mm_shuffle_epi32(load(state), reversed_words);
  __m128i abcd = initial;
  __m128i before = _mm_set_epi32(std::rotr(state[4], 30), 0, 0, 0);
  sha1_stage<0>(abcd, before, words);
  sha1_stage<1>(abcd, before, words);
  sha1_stage<2>(abcd, before, words);
  sha1_stage<3>(abcd, before, words);
  store(state, _mm_shuffle_epi32(_mm_add_epi32(abcd, initial), reversed_words));
  state[4] += std::rotl<uint32_t>(_mm_extract_epi32(before, 3), 30);
}

[[gnu::target("sha,sse4.2")]] void compress_sha256(uint32_t* state, const uint8_t* block) {
  using Words [[gnu::vector_size(vector_size)]] = uint32_t;
  const Words abcd = load(state);
  const Words efgh = load(state + 4);
  Words abef = __builtin_shufflevector(abcd, efgh, 5, 4, 1, 0);
  Words cdgh = __builtin_shufflevector(abcd, efgh, 7, 6, 3, 2);
  __m128i words[4];
  for (int i = 0; i < 4; i++) words[i] = reverse_bytes_of_words(load(block + (i * vector_size)));
#pragma unroll
  for (int i = 0; i < 16; i++) {
    __m128i& next = words[i % 4];
    if (i >= 4) {
      __m128i newest = words[(i + 3) % 4];
      __m128i seven_back = _mm_alignr_epi8(newest, words[(i + 2) % 4], 4);
      next = _mm_sha256msg2_epu32(_mm_add_epi32(_mm_sha256msg1_epu32(next, words[(i + 1) % 4]), seven_back), newest);
    }
    __m128i sums = _mm_add_epi32(next, load(&cube_roots<uint32_t, 64>[4 * i]));
    // Two rounds make the old first half the second, so the names are right again after four.
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, sums);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(sums, sums));
  }
  store(state, abcd + __builtin_shufflevector(abef, cdgh, 3, 2, 7, 6));
  store(state + 4, efgh + __builtin_shufflevector(abef, cdgh, 1, 0, 5, 4));
}

// The schedule goes through the vector unit, two words at a time, while the rounds keep the scalar one busy.
[[gnu::target("avx2,bmi2")]] void compress_sha512(uint64_t* state, const uint8_t* block) {
  using Pair [[gnu::vector_size(vector_size)]] = uint64_t;
  auto rotate = [](Pair pair, int count) { return (pair >> count) | (pair << (64 - count)); };
  constexpr int rounds = 80;
  uint64_t words[rounds];
  Pair pairs[8];
  for (int i = 0; i < 8; i++) {
    Pair reversed = reverse_bytes(load(block + (i * vector_size)));
    pairs[i] = Pair{reversed[1], reversed[0]};
  }
  auto [a, b, c, d, e, f, g, h] = load_unaligned<std::array<uint64_t, 8>>(state);
  for (int first = 0; first < rounds; first += 16) {
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const int round = first + (2 * i);
      store(words + round, pairs[i] + Pair(load(&cube_roots<uint64_t, rounds>[round])));
      asm("" : "+m"(words));  // Reading a word back is cheaper than extracting it.
      auto straddling = [&](int at) { return Pair{pairs[(i + at) % 8][1], pairs[(i + at + 1) % 8][0]}; };
      Pair old = straddling(0);
      Pair recent = pairs[(i + 7) % 8];
      pairs[i] += (rotate(old, 1) ^ rotate(old, 8) ^ (old >> 7)) + straddling(4) +
                  (rotate(recent, 19) ^ rotate(recent, 61) ^ (recent >> 6));
      for (uint64_t word : {words[round], words[round + 1]}) {
        uint64_t sum = h + word + (g ^ (e & (f ^ g))) + (std::rotr(e, 14) ^ std::rotr(e, 18) ^ std::rotr(e, 41));
        uint64_t mixed = (b ^ ((a ^ b) & (b ^ c))) + (std::rotr(a, 28) ^ std::rotr(a, 34) ^ std::rotr(a, 39));
        h = std::exchange(g, std::exchange(f, std::exchange(e, d + sum)));
        d = std::exchange(c, std::exchange(b, std::exchange(a, sum + mixed)));
      }
    }
  }
  for (uint64_t word : {a, b, c, d, e, f, g, h}) *state++ += word;
}

// A block is sixteen words.
template <typename Digest, int state_words, typename Word>
int64_t apply(void (*compress)(Word*, const uint8_t*), Ref<Object> digest, Bytes bytes, int32_t start) {
  auto* state = slice<Word>(digest.as<Digest>()->state(), 0, state_words);
  const auto* block = slice<uint8_t>(bytes, start, 16 * sizeof(Word));
  if (!state || !block) return declined;
  compress(state, block);
  return 0;
}

}  // namespace

int64_t md5_block(Ref<Object> digest, Bytes bytes, int32_t start) {
  return apply<Md5, 4>(compress_md5, digest, bytes, start);
}
int64_t sha1_block(Ref<Object> digest, Bytes bytes, int32_t start) {
  return apply<Sha1, 5>(compress_sha1, digest, bytes, start);
}
int64_t sha256_block(Ref<Object> digest, Bytes bytes, int32_t start) {
  return apply<Sha256, 8>(compress_sha256, digest, bytes, start);
}
int64_t sha512_block(Ref<Object> digest, Bytes bytes, int32_t start) {
  return apply<Sha512, 8>(compress_sha512, digest, bytes, start);
}

}  // namespace carafe::leaves
