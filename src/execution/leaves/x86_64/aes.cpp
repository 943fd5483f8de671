// AES (FIPS 197) and its modes ECB, CBC and CTR (SP 800-38A), with the round keys that the JDK has expanded.
//
// The JDK's modes serve every block cipher, so each leaf declines for another one. It also declines where input and
// output overlap so that the order of reading and writing would show.

#include <immintrin.h>

#include "execution/leaves/functions.h"
#include "execution/leaves/x86_64/vectors.h"
#include "runtime/java_class.h"

namespace carafe::leaves {
namespace {

struct AesCrypt : Object {
  JAVA_CLASS("com/sun/crypto/provider/AESCrypt");
  JAVA_FIELD(Ints, round_keys, "K");
};

struct FeedbackCipher : Object {
  JAVA_CLASS("com/sun/crypto/provider/FeedbackCipher");
  JAVA_FIELD(Ref<Object>, cipher, "embeddedCipher");
};

struct CipherBlockChaining : Object {
  JAVA_CLASS("com/sun/crypto/provider/CipherBlockChaining");
  JAVA_FIELD(Bytes, previous, "r");
};

struct CounterMode : Object {
  JAVA_CLASS("com/sun/crypto/provider/CounterMode");
  JAVA_FIELD(Bytes, counter, "counter");
  JAVA_FIELD(Bytes, key_stream, "encryptedCounter");
  JAVA_FIELD(int32_t, used, "used");  // Of the key stream.
};

}  // namespace

#pragma clang attribute push([[gnu::target("aes,sse4.2")]], apply_to = function)

namespace {

constexpr int block_size = 16;
// So many independent blocks hide the latency of a round.
constexpr int wide = 8;

enum class Direction : uint8_t { encrypt, decrypt };

// One call's key, and the data that is left.
struct Job {
  Job(Ref<Object> cipher, Bytes input, int32_t input_index, int32_t length, Bytes output, int32_t output_index)
      : from(slice<uint8_t>(input, input_index, length)),
        to(slice<uint8_t>(output, output_index, length)),
        left(length) {
    Ints words = AesCrypt::java_class.has_instance(cipher) ? cipher.as<AesCrypt>()->round_keys() : nullptr;
    if (!words) return;
    keys = words->raw_elements();
    rounds = (words->length() / 4) - 1;
  }

  bool is_possible() const { return from && to && rounds >= 10 && rounds <= 14 && (to <= from || to >= from + left); }
  bool is_possible_in_blocks() const { return is_possible() && left % block_size == 0; }

  __m128i key(int index) const { return reverse_bytes_of_words(load(keys + (index * block_size))); }
  __m128i input(int index) const { return load(from + (index * block_size)); }

  // For decryption the JDK keeps the last round's key first.
  template <Direction direction, int count>
  [[gnu::always_inline]] void transform(__m128i (&blocks)[count]) const {
    constexpr bool encrypts = direction == Direction::encrypt;
    constexpr int first = encrypts ? 0 : 1;
    for (__m128i& block : blocks) block ^= key(first);
    for (int round = 1; round < rounds; round++) {
      __m128i round_key = key(first + round);
      for (__m128i& block : blocks)
        block = encrypts ? _mm_aesenc_si128(block, round_key) : _mm_aesdec_si128(block, round_key);
    }
    __m128i last = key(encrypts ? rounds : 0);
    for (__m128i& block : blocks)
      block = encrypts ? _mm_aesenclast_si128(block, last) : _mm_aesdeclast_si128(block, last);
  }

  // While there are `count` blocks. `before` makes the cipher's input for the block at an index, and `after` makes
  // the result from its output.
  template <Direction direction, int count>
  [[gnu::always_inline]] void run_by(auto before, auto after) {
    constexpr int step = count * block_size;
    for (; left >= step; left -= step, from += step, to += step) {
      __m128i blocks[count];
#pragma unroll
      for (int i = 0; i < count; i++) blocks[i] = before(i);
      transform<direction>(blocks);
#pragma unroll
      for (int i = 0; i < count; i++) store(to + (i * block_size), after(i, blocks[i]));
    }
  }

  template <Direction direction>
  [[gnu::always_inline]] void run(auto before, auto after) {
    run_by<direction, wide>(before, after);
    run_by<direction, 1>(before, after);
  }

  const uint8_t* from;
  uint8_t* to;
  int32_t left;
  const char* keys = nullptr;
  int rounds = 0;
};

Ref<Object> cipher_of(Ref<Object> mode) { return mode.as<FeedbackCipher>()->cipher(); }

template <Direction direction>
[[gnu::always_inline]] inline int64_t each_block(Job job) {
  if (!job.is_possible_in_blocks()) return declined;
  int32_t length = job.left;
  job.run<direction>([&](int index) { return job.input(index); }, [](int, __m128i block) { return block; });
  return length;
}

// Uses up the key stream of a block that was begun.
void continue_key_stream(Job& job, const uint8_t* key_stream, int32_t& used) {
  for (; used < block_size && job.left > 0; job.left--) *job.to++ = *job.from++ ^ key_stream[used++];
}

}  // namespace

int64_t aes_encrypt_block(Ref<Object> cipher, Bytes from, int32_t from_index, Bytes to, int32_t to_index) {
  return each_block<Direction::encrypt>({cipher, from, from_index, block_size, to, to_index});
}

int64_t aes_decrypt_block(Ref<Object> cipher, Bytes from, int32_t from_index, Bytes to, int32_t to_index) {
  return each_block<Direction::decrypt>({cipher, from, from_index, block_size, to, to_index});
}

int64_t ecb_encrypt(Ref<Object> mode, Bytes from, int32_t from_index, int32_t length, Bytes to, int32_t to_index) {
  return each_block<Direction::encrypt>({cipher_of(mode), from, from_index, length, to, to_index});
}

int64_t ecb_decrypt(Ref<Object> mode, Bytes from, int32_t from_index, int32_t length, Bytes to, int32_t to_index) {
  return each_block<Direction::decrypt>({cipher_of(mode), from, from_index, length, to, to_index});
}

int64_t cbc_encrypt(Ref<Object> mode, Bytes from, int32_t from_index, int32_t length, Bytes to, int32_t to_index) {
  Job job(cipher_of(mode), from, from_index, length, to, to_index);
  auto* kept = slice<uint8_t>(mode.as<CipherBlockChaining>()->previous(), 0, block_size);
  if (!kept || !job.is_possible_in_blocks()) return declined;
  __m128i previous = load(kept);
  job.run_by<Direction::encrypt, 1>([&](int index) { return job.input(index) ^ previous; },
                                    [&](int, __m128i block) { return previous = block; });
  store(kept, previous);
  return length;
}

int64_t cbc_decrypt(Ref<Object> mode, Bytes from, int32_t from_index, int32_t length, Bytes to, int32_t to_index) {
  Job job(cipher_of(mode), from, from_index, length, to, to_index);
  auto* kept = slice<uint8_t>(mode.as<CipherBlockChaining>()->previous(), 0, block_size);
  if (!kept || !job.is_possible_in_blocks()) return declined;
  // The JDK reads each block again after it has written the result.
  if (job.to <= job.from && job.from < job.to + block_size) return declined;
  __m128i previous = load(kept);
  job.run<Direction::decrypt>(
      [&](int index) { return job.input(index); },
      [&](int index, __m128i block) { return block ^ std::exchange(previous, job.input(index)); });
  store(kept, previous);
  return length;
}

int64_t ctr_crypt(Ref<Object> mode, Bytes from, int32_t from_index, int32_t length, Bytes to, int32_t to_index) {
  auto state = mode.as<CounterMode>();
  Job job(cipher_of(mode), from, from_index, length, to, to_index);
  auto* kept = slice<uint8_t>(state->counter(), 0, block_size);
  auto* key_stream = slice<uint8_t>(state->key_stream(), 0, block_size);
  int32_t used = state->used();
  if (!kept || !key_stream || used < 0 || !job.is_possible()) return declined;
  auto counter = std::bit_cast<__uint128_t>(reverse_bytes(load(kept)));
  auto next_counter = [&](int) { return reverse_bytes(std::bit_cast<__m128i>(counter++)); };
  continue_key_stream(job, key_stream, used);
  job.run<Direction::encrypt>(next_counter, [&](int index, __m128i block) { return block ^ job.input(index); });
  if (job.left > 0) {
    __m128i blocks[] = {next_counter(0)};
    job.transform<Direction::encrypt>(blocks);
    store(key_stream, blocks[0]);
    used = 0;
    continue_key_stream(job, key_stream, used);
  }
  store(kept, next_counter(0));
  state->set_used(used);
  return length;
}

#pragma clang attribute pop

}  // namespace carafe::leaves
