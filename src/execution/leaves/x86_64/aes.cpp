// AES (FIPS 197) and its modes ECB, CBC and CTR (SP 800-38A), with the round keys that the JDK has expanded.
//
// The JDK's modes serve every block cipher, so each leaf declines for another one. It also declines where input and
// output overlap so that the order of reading and writing would show.

#include <immintrin.h>

#include "execution/leaves/functions.h"
#include "execution/leaves/x86_64/aes_job.h"
#include "runtime/java_class.h"

#pragma clang attribute push([[gnu::target("aes,sse4.2")]], apply_to = function)
#include "execution/leaves/x86_64/aes_rounds.h"
#pragma clang attribute pop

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

using aes::block_size;
using aes::Direction;

struct OneBlock {
  using Vector = __m128i;

  static Vector key(const char* words) { return reverse_bytes_of_words(load(words)); }
  static Vector encrypt(Vector block, Vector key) { return _mm_aesenc_si128(block, key); }
  static Vector decrypt(Vector block, Vector key) { return _mm_aesdec_si128(block, key); }
  static Vector encrypt_last(Vector block, Vector key) { return _mm_aesenclast_si128(block, key); }
  static Vector decrypt_last(Vector block, Vector key) { return _mm_aesdeclast_si128(block, key); }
};
using Narrow = aes::Rounds<OneBlock>;

struct Job : aes::Job {
  Job(Ref<Object> cipher, Bytes input, int32_t input_index, int32_t length, Bytes output, int32_t output_index)
      : aes::Job{slice<uint8_t>(input, input_index, length), slice<uint8_t>(output, output_index, length), length} {
    Ints words = AesCrypt::java_class.has_instance(cipher) ? cipher.as<AesCrypt>()->round_keys() : nullptr;
    if (!words) return;
    keys = words->raw_elements();
    rounds = (words->length() / 4) - 1;
  }

  bool is_possible() const { return from && to && rounds >= 10 && rounds <= 14 && (to <= from || to >= from + left); }
  bool is_possible_in_blocks() const { return is_possible() && left % block_size == 0; }
  bool suits_wide_vectors() const { return left >= 32 * block_size && has_cpu_feature(CpuFeature::wide_aes); }
};

Ref<Object> cipher_of(Ref<Object> mode) { return mode.as<FeedbackCipher>()->cipher(); }

template <Direction direction>
[[gnu::always_inline]] inline int64_t each_block(Job job) {
  if (!job.is_possible_in_blocks()) return declined;
  int32_t length = job.left;
  if (job.suits_wide_vectors()) aes::wide_ecb(job, direction);
  Narrow::run_ecb<direction>(job);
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
  Narrow::run_by<Direction::encrypt, 1>(
      job, [&](__m128i data) { return data ^ previous; }, [&](__m128i, __m128i output) { return previous = output; });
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
  if (job.suits_wide_vectors()) aes::wide_cbc_decrypt(job, previous);
  Narrow::run<Direction::decrypt>(
      job, [](__m128i data) { return data; },
      [&](__m128i data, __m128i output) { return output ^ std::exchange(previous, data); });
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
  auto next_counter = [&](__m128i = {}) { return reverse_bytes(std::bit_cast<__m128i>(counter++)); };
  continue_key_stream(job, key_stream, used);
  if (job.suits_wide_vectors()) aes::wide_ctr(job, counter);
  Narrow::run<Direction::encrypt>(job, next_counter, [](__m128i data, __m128i output) { return data ^ output; });
  if (job.left > 0) {
    __m128i blocks[] = {next_counter()};
    Narrow::transform<Direction::encrypt>(job, blocks);
    store(key_stream, blocks[0]);
    used = 0;
    continue_key_stream(job, key_stream, used);
  }
  store(kept, next_counter());
  state->set_used(used);
  return length;
}

#pragma clang attribute pop

}  // namespace carafe::leaves
