// The framing of an HPROF file, written through one buffer. Numbers are big-endian, and ids have eight bytes.
//
//   file    = header, record...
//   record  = tag, time, size, content
//
// Roots, classes and objects are entries in segment records. A segment ends with the buffer, when its size is known, so
// nothing is written twice; an entry that is larger than the buffer has a segment of its own.
#pragma once

#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "base/bits.h"

struct libdeflate_compressor;

namespace carafe::hprof {

enum class Record : uint8_t { text = 1, class_name = 2, frame = 4, trace = 5, segment = 0x1c, end_of_segments = 0x2c };

inline constexpr size_t id_size = sizeof(uint64_t);

template <std::unsigned_integral T>
T big_endian(T value) {
  if constexpr (sizeof(T) == 8) return __builtin_bswap64(value);
  if constexpr (sizeof(T) == 4) return __builtin_bswap32(value);
  if constexpr (sizeof(T) == 2) return __builtin_bswap16(value);
  return value;
}

// Fills room that the stream has given out.
struct Cursor {
  template <std::unsigned_integral T>
  Cursor& put(T value) {
    value = big_endian(value);
    std::memcpy(std::exchange(place, place + sizeof value), &value, sizeof value);
    return *this;
  }
  Cursor& u1(auto value) { return put(static_cast<uint8_t>(value)); }
  Cursor& u2(auto value) { return put(static_cast<uint16_t>(value)); }
  Cursor& u4(auto value) { return put(static_cast<uint32_t>(value)); }
  Cursor& id(uint64_t value) { return put(value); }

  char* place;
};

// A cursor is good until the next call. After an error, what follows is dropped.
class Stream {
 public:
  // Small enough to stay in the cache until it is written.
  static constexpr size_t block_size = 256 * kib;
  static constexpr size_t largest_entry = UINT32_MAX;

  Stream(int file, int gzip_level);
  Stream(const Stream&) = delete;
  ~Stream();

  Cursor record(Record tag, size_t size);
  // `following` more bytes of it are then taken with more(), at most block_size at a time.
  Cursor entry(size_t size, size_t following = 0) {
    if (!segment_ || size + following > room()) [[unlikely]]
      start_segment(size + following);
    return more(size);
  }
  Cursor more(size_t size) {
    if (size > room()) [[unlikely]]
      make_room(size);
    return {std::exchange(top_, top_ + size)};
  }
  void finish();

  int error() const { return error_; }  // An errno, or zero.
  uint64_t written_size() const { return written_size_; }

 private:
  size_t room() const { return static_cast<size_t>(end_ - top_); }
  void start_segment(size_t entry_size);
  void end_segment();
  void make_room(size_t size);
  void write_compressed(std::string_view block);
  void write_out(std::string_view bytes);

  const int file_;
  libdeflate_compressor* compressor_ = nullptr;
  std::vector<char> buffer_;
  std::vector<char> compressed_;
  char* top_;
  char* end_;
  char* segment_ = nullptr;  // The content of the one that is open.
  uint64_t written_size_ = 0;
  int error_ = 0;
};

}  // namespace carafe::hprof
